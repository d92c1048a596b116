"""Trees as CoNLL-U.

A multiword token is kept on its first word, in the word columns `multiword_length`,
`multiword_form` and `multiword_misc`.
"""

import unicodedata
from collections.abc import Iterable, Iterator

from xopen import xopen

from udshape.formats.files import PathLike
from udshape.formats.writing import atomic
from udshape.trees.forest import Forest

_COLUMNS = ("lemma", "upos", "xpos", "feats", "deprel", "deps", "misc")
_MULTIWORD_COLUMNS = ("multiword_length", "multiword_form", "multiword_misc")


def write_conllu(path: PathLike, trees: Forest | Iterable[Forest]) -> None:
    """Write a forest, or the pieces of a stream as they come. Compressed if `path` ends so."""
    with atomic(path) as scratch, xopen(scratch, "wb", threads=0) as file:
        for sentence in conllu_sentences(trees):
            file.write(sentence.encode())


def conllu_sentences(trees: Forest | Iterable[Forest]) -> Iterator[str]:
    """Each with its closing blank line, and with composed accents, as CoNLL-U demands."""
    document = ""
    for forest in [trees] if isinstance(trees, Forest) else trees:
        for tree, word_lines in enumerate(_word_lines(forest)):
            lines = []
            if forest.documents[tree] != document:
                document = forest.documents[tree]
                lines.append(f"# newdoc id = {document}" if document else "# newdoc")
            comments = {key: values[tree] for key, values in forest.comments.items()}
            comments |= {"sent_id": forest.ids[tree], "text": comments.pop("text", "")}
            lines += [f"# {key} = {value}" for key, value in comments.items() if value]
            yield unicodedata.normalize("NFC", "\n".join([*lines, *word_lines, "\n"]))


def _word_lines(forest: Forest) -> Iterator[list[str]]:
    columns = [forest.column(name).renamed(lambda label: label or "_") for name in _COLUMNS]
    columns += map(forest.column, _MULTIWORD_COLUMNS)
    rows = zip(*(column.to_list() for column in columns), strict=True)
    for words, heads in zip(forest.words, forest.to_lists(), strict=True):
        forms, lines = words.split("\t") if words else "_" * len(heads), []
        for number, (form, head) in enumerate(zip(forms, heads, strict=True), 1):
            lemma, upos, xpos, feats, deprel, deps, misc, length, token, token_misc = next(rows)
            if length:
                span = f"{number}-{number + int(length) - 1}"
                lines.append("\t".join([span, token, *"_" * 7, token_misc or "_"]))
            cells = (
                str(number),
                form or "_",
                lemma,
                upos,
                xpos,
                feats,
                str(head),
                deprel,
                deps,
                misc,
            )
            lines.append("\t".join(cells))
        yield lines
