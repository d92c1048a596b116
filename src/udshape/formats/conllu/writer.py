"""Trees as CoNLL-U. What was read from CoNLL-U is written as it was."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from udshape.formats.files import PathLike, atomic
from udshape.formats.word_rows import MULTIWORD_COLUMNS
from udshape.trees.catalogue import Catalogue
from udshape.trees.forest import Forest, key_of
from udshape.trees.groups import blanks
from udshape.trees.labels import Labels

Pieces = Catalogue | Iterable[Forest]
_NEWDOC = re.compile(r"#\s*newdoc(?:[ _]id)?\b\s*+=?\s*+(.*\S|)\s*")
_UNNAMED = re.compile(r"newdoc at (line|sentence) \d+")


def write_conllu(path: PathLike, trees: Forest | Pieces) -> None:
    """Write a corpus, or the pieces of a stream as they come. Compressed if `path` ends so."""
    with atomic(path) as scratch, xopen(scratch, "wb", threads=0) as file:
        for sentence in conllu_sentences(trees):
            file.write(sentence.encode())


def conllu_sentences(trees: Forest | Pieces) -> Iterator[str]:
    """Each with its closing blank line."""
    comments = _Comments()
    for whole in map(Catalogue.of, [trees] if isinstance(trees, Forest | Catalogue) else trees):
        documents = whole.keys.get("newdoc", blanks(len(whole)))
        opened = _opened(whole, documents)
        for part, place, words in whole.map(lambda *own: (*own, _word_lines(own[0])), "Writing"):
            for above, lines in zip(
                comments.of(part, documents[place], opened), words, strict=True
            ):
                yield "\n".join([*above, lines, "\n"])


def _opened(sentences: Catalogue, documents: np.ndarray) -> set[str]:
    """The documents whose marks stay where they stand, even in a file that was shuffled."""
    is_as_read = ((np.diff(sentences.lines) > 0) | (np.diff(sentences.files) != 0)).all()
    if not is_as_read or not (written := sentences.of_sentences.get("comment_lines")):
        return set()
    pairs = (zip(documents[trees], written(trees), strict=True) for trees in sentences.parts)
    return {document for document, lines in chain.from_iterable(pairs) if "newdoc" in lines}


class _Comments:
    """A part of a corpus may lack the sentence that opened a document, and gets its own mark."""

    def __init__(self) -> None:
        self._document, self._paragraph = "", ""

    def of(self, forest: Forest, documents: np.ndarray, opened: set[str]) -> Iterator[list[str]]:
        columns, nothing = forest.sentence_columns, blanks(len(forest))
        written, paragraphs = (
            columns.get(name, nothing) for name in ("comment_lines", "paragraphs")
        )
        for tree, (document, paragraph) in enumerate(zip(documents, paragraphs, strict=True)):
            lines = written[tree].split("\n")[:-1] if written[tree] != "\n" else []
            marks = [
                found for line in lines if "newdoc" in line and (found := _NEWDOC.fullmatch(line))
            ]
            opens = document != self._document
            is_sound = not opens or document in opened
            if marks:
                is_sound = marks[-1][1] == document or (not marks[-1][1] and opens)
            if not written[tree]:
                lines = self._made(forest, tree, paragraph)
            if not (is_sound and (written[tree] or not opens)):
                lines = [line for line in lines if not _NEWDOC.fullmatch(line)]
                if opens:
                    lines = [_mark(document), *self._inherited(forest, tree, lines), *lines]
            self._document, self._paragraph = document, paragraph
            yield lines

    def _made(self, forest: Forest, tree: int, paragraph: str) -> list[str]:
        comments = {
            key: values[tree]
            for key, values in forest.comments.items()
            if not key.startswith("newpar")
        }
        comments |= {"sent_id": forest.ids[tree], "text": comments.pop("text", "")}
        opening = ["# newpar"] if paragraph not in ("", self._paragraph) else []
        return opening + [f"# {key} = {value}" for key, value in comments.items() if value]

    @staticmethod
    def _inherited(forest: Forest, tree: int, lines: list[str]) -> list[str]:
        own = set(map(key_of, lines))
        return [
            f"# {key} = {values[tree]}"
            for key, values in forest.comments.items()
            if values[tree] and key not in own and not key.startswith("newpar")
        ]


def _mark(document: str) -> str:
    return (
        f"# newdoc id = {document}" if document and not _UNNAMED.fullmatch(document) else "# newdoc"
    )


def _word_lines(forest: Forest) -> list[str]:
    """For each tree, the lines of its words, multiword tokens and empty nodes."""

    def cells(labels: Labels) -> pa.Array:
        return pa.array([name or "_" for name in labels.names], pa.string()).take(labels.codes)

    def written(numbers: np.ndarray) -> pa.Array:
        return pa.array(numbers).cast(pa.string())

    numbers = np.arange(len(forest.heads)) - forest.offsets[forest.tree_of_word()] + 1
    before, after = (
        [cells(forest.column(name)) for name in names]
        for names in (("lemma", "upos", "xpos", "feats"), ("deprel", "deps", "misc"))
    )
    columns = written(numbers), cells(forest.forms), *before, written(forest.heads), *after
    lines = pc.binary_join_element_wise(*columns, "\t")
    if (opens := forest.token_lengths > 1).any():
        form, feats, misc = (cells(forest.column(name)[opens]) for name in MULTIWORD_COLUMNS[1:])
        ends = numbers[opens], (numbers + forest.token_lengths - 1)[opens]
        spans = pc.binary_join_element_wise(*map(written, ends), "-")
        tokens = pc.binary_join_element_wise(spans, form, *"___", feats, *"___", misc, "\t")
        both = pc.binary_join_element_wise(tokens, lines.filter(opens), "\n")
        lines = pc.replace_with_mask(lines, pa.array(opens), both)
    trees = pa.ListArray.from_arrays(forest.offsets.astype(np.int32), lines)
    found = pc.binary_join(trees, "\n").to_pylist()
    empty_nodes = forest.sentence_columns.get("empty_nodes", blanks(0))
    for tree in np.flatnonzero(empty_nodes != "").tolist():
        own = trees[tree].as_py()
        for line in reversed(empty_nodes[tree].split("\n")):
            own.insert(int(line.partition(".")[0]), line)
        found[tree] = "\n".join(own)
    return found
