"""A parser's trees for documents: named, and then kept as CoNLL-U or used as a forest."""

import re
import unicodedata
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import repeat
from typing import NamedTuple

import numpy as np
from xopen import xopen

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike
from udshape.formats.word_rows import Sentence, pack_sentences
from udshape.formats.writing import atomic
from udshape.progress import console, track
from udshape.sources.markdown import is_finished
from udshape.sources.paragraphs import fit_for_conllu
from udshape.sources.parser_pool import ParserPool
from udshape.sources.parsers import Parse, Token
from udshape.sources.texts import Texts
from udshape.trees.forest import Forest, Rejected
from udshape.wording import counted

LONGEST_COMMENT = 10_000  # characters
_KEYS_OF_CONLLU = re.compile(r"text$|sent_id|newdoc|newpar|global\.")


class ParsedSentence(NamedTuple):
    id: str
    document: str
    path: str
    line: int
    comments: Mapping[str, str]  # a document's stand on its first sentence
    tokens: list[Token]
    parse: Parse


class _Ids:
    """Hands out ids that CoNLL-U allows, each once."""

    def __init__(self) -> None:
        self._uses = Counter[str]()

    def like(self, wish: str) -> str:
        id_ = wish = re.sub("[ /]", "_", fit_for_conllu(wish)) or "_"
        while self._uses[id_]:
            self._uses[wish] += 1
            id_ = f"{wish}_{self._uses[wish]}"
        self._uses[id_] = 1
        return id_


def parsed_sentences(
    texts: Texts, pool: ParserPool, *, strict: bool
) -> Generator[ParsedSentence, None, None]:
    """The trees in order. A sentence without one is added to `texts.rejected`."""
    passages = [passage for document in texts.documents for passage in document.passages]
    document_ids, sentence_ids, n_trees, n_cut_off = _Ids(), _Ids(), 0, 0
    if strict and texts.rejected:
        raise UdshapeError(str(texts.rejected[0]))
    with (
        closing(pool.analyses(passages)) as analysed,
        closing(track(analysed, "Passages parsed", len(passages))) as results,
    ):
        for document in texts.documents:
            name, opening, number = document_ids.like(document.id), document.comments, 0
            for passage, analyses in zip(document.passages, results, strict=False):
                if passage.may_be_cut_off and analyses and not is_finished(passage.text):
                    n_cut_off += 1
                    analyses = analyses[:-1]
                for tokens, parse in analyses:
                    number += 1
                    if isinstance(parse, str):
                        texts.rejected.append(Rejected(document.path, passage.line, parse))
                        if strict:
                            raise UdshapeError(str(texts.rejected[-1]))
                        continue
                    id_ = sentence_ids.like(passage.id or f"{name}-{number}")
                    comments = _comments(opening) | _comments(passage.comments)
                    yield ParsedSentence(
                        id_, name, document.path, passage.line, comments, tokens, parse
                    )
                    n_trees, opening = n_trees + 1, {}
        next(results, None)  # lets the workers finish in good order
    if n_cut_off:
        console.print(f"Left out {counted(n_cut_off, 'sentence')} that a token limit cut off")
    if not n_trees:
        cause = f": {texts.rejected[0]}" if texts.rejected else ""
        raise UdshapeError(f"No sentences are trees{cause}")


def _comments(fields: Mapping[str, str]) -> dict[str, str]:
    """A field must not pass for one of CoNLL-U's own comments, nor run over its line."""
    comments = {}
    for name, value in fields.items():
        key = fit_for_conllu(name.replace("=", "_")).lstrip("# ")[:100]
        if key and (text := fit_for_conllu(value[:LONGEST_COMMENT])):
            comments[f"source_{key}" if _KEYS_OF_CONLLU.match(key) else key] = text
    return comments


def forest_of(parsed: Iterable[ParsedSentence]) -> Forest:
    sentences, comments = [], []
    for id_, document, path, line, its_comments, _, parse in parsed:
        labels = parse.words, parse.tags, _relations(parse)
        sentences.append(Sentence(parse.heads, id_, *labels, path, line, document))
        comments.append(its_comments)
    keys = dict.fromkeys(key for each in comments for key in each)
    columns = {key: np.array([each.get(key, "") for each in comments], object) for key in keys}
    return pack_sentences(sentences, columns)


def write_parsed(path: PathLike, parsed: Iterable[ParsedSentence]) -> tuple[int, int]:
    """Write CoNLL-U, compressed if `path` ends so. Returns the numbers of trees and documents."""
    n_trees, n_documents, document = 0, 0, None
    with atomic(path) as scratch, xopen(scratch, "wb", threads=0) as file:
        for sentence in parsed:
            lines = list(_conllu_lines(sentence))
            if sentence.document != document:
                document, n_documents = sentence.document, n_documents + 1
                lines.insert(0, f"# newdoc id = {document}")
            file.write(unicodedata.normalize("NFC", "\n".join(lines) + "\n\n").encode())
            n_trees += 1
    return n_trees, n_documents


def _relations(parse: Parse) -> list[str]:
    """spaCy's ROOT is UD's root."""
    return ["root" if relation == "ROOT" else relation for relation in parse.relations]


def _conllu_lines(sentence: ParsedSentence) -> Iterator[str]:
    parse = sentence.parse
    tokens = [*sentence.tokens[:-1], sentence.tokens[-1]._replace(space_after=True)]
    yield from (f"# {key} = {value}" for key, value in sentence.comments.items())
    yield f"# sent_id = {sentence.id}"
    yield "# text = " + "".join(token.text + " " * token.space_after for token in tokens).strip()

    heads = [str(head) for head in parse.heads]
    columns = (
        parse.words,
        parse.lemmas,
        parse.tags,
        parse.xpos,
        parse.features,
        heads,
        _relations(parse),
    )
    rows = enumerate(zip(*(column or repeat("") for column in columns), strict=False), 1)
    n_words = 0
    for token in tokens:
        misc = "_" if token.space_after else "SpaceAfter=No"
        if len(token.words) > 1:
            yield "\t".join(
                [f"{n_words + 1}-{n_words + len(token.words)}", token.text, *"_" * 7, misc]
            )
            misc = "_"
        for _ in token.words:
            n_words, cells = next(rows)
            yield "\t".join([str(n_words), *(cell.strip() or "_" for cell in cells), "_", misc])
