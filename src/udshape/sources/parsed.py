"""A parser's trees for documents: named, and packed into forests."""

import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from udshape.errors import UdshapeError
from udshape.formats.word_rows import labels_of
from udshape.progress import log, track
from udshape.sources.markup import is_finished
from udshape.sources.parser_models import ParserModel
from udshape.sources.parser_pool import Analysis, ParserPool
from udshape.sources.parser_records import KEY
from udshape.sources.parsers import Parse, Token
from udshape.sources.passages import fit_for_conllu
from udshape.sources.texts import Document, Texts
from udshape.sources.treebank_words import parsed_columns
from udshape.trees.forest import Forest
from udshape.trees.sentences import Rejected
from udshape.wording import counted

_SENTENCES_AT_A_TIME = 200
_TOKEN_COLUMNS = ("misc", "multiword_length", "multiword_form", "multiword_misc")
LONGEST_COMMENT = 10_000  # characters
_KEYS_OF_CONLLU = re.compile(r"text$|parser$|sent_id|newdoc|newpar|global\.")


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


@dataclass
class Collector:
    """Names the trees of one corpus, and keeps count of what gave none."""

    model: ParserModel
    rejected: list[Rejected] = field(default_factory=list)
    strict: bool = False
    n_cut_off: int = 0
    _document_ids: _Ids = field(default_factory=_Ids)
    _sentence_ids: _Ids = field(default_factory=_Ids)

    def sentences(
        self, document: Document, results: Iterator[list[Analysis]]
    ) -> Iterator[ParsedSentence]:
        """Takes one of `results` for each of the document's passages."""
        name, opening, number = self._document_ids.like(document.id), document.comments, 0
        for passage, analyses in zip(document.passages, results, strict=False):
            if passage.may_be_cut_off and analyses and not is_finished(passage.text):
                self.n_cut_off += 1
                analyses = analyses[:-1]
            for tokens, parse in analyses:
                number += 1
                if isinstance(parse, str):
                    self.rejected.append(Rejected(document.path, passage.line, parse))
                    if self.strict:
                        raise UdshapeError(str(self.rejected[-1]))
                    continue
                id_ = self._sentence_ids.like(passage.id or f"{name}-{number}")
                text = "".join(token.text + " " * token.space_after for token in tokens).strip()
                record = self.model.record._replace(words_given=bool(passage.tokens))
                comments = _comments(opening) | _comments(passage.comments)
                comments |= {KEY: str(record), "text": text}
                yield ParsedSentence(
                    id_, name, document.path, passage.line, comments, tokens, parse
                )
                opening = {}


def parse_in_pieces(
    texts: Texts, pool: ParserPool, *, strict: bool
) -> Generator[Forest, None, None]:
    """The trees in order, a few at a time. A sentence without one is added to `texts.rejected`."""
    if strict and texts.rejected:
        raise UdshapeError(str(texts.rejected[0]))
    pool.check_language(by_file(texts.documents))
    passages = [passage for document in texts.documents for passage in document.passages]
    collector, n_trees = Collector(pool.model, texts.rejected, strict), 0
    with (
        closing(pool.analyses(passages)) as analysed,
        closing(track(analysed, "Passages parsed", len(passages))) as results,
    ):
        sentences = (s for each in texts.documents for s in collector.sentences(each, results))
        while piece := list(islice(sentences, _SENTENCES_AT_A_TIME)):
            n_trees += len(piece)
            yield forest_of(piece)
        next(results, None)  # lets the workers finish in good order
    if n_cut_off := collector.n_cut_off:
        log.warning(f"Left out {counted(n_cut_off, 'sentence')} that a token limit cut off")
    if not n_trees:
        cause = f": {texts.rejected[0]}" if texts.rejected else ""
        raise UdshapeError(f"No sentences are trees{cause}")


def by_file(documents: Sequence[Document]) -> Iterator[tuple[str, list[str]]]:
    for path, own in groupby(documents, lambda document: document.path):
        yield path, [passage.spelling for document in own for passage in document.passages]


def parse_texts(texts: Texts, pool: ParserPool, *, strict: bool = False) -> Forest:
    return Forest.concatenate(list(parsed_stream(texts, pool, strict=strict)))


def parsed_stream(texts: Texts, pool: ParserPool, *, strict: bool = False) -> Iterator[Forest]:
    """The last piece carries the rejected sentences."""
    yield from parse_in_pieces(texts, pool, strict=strict)
    yield replace(Forest.from_heads([]), rejected=texts.rejected)


def _comments(fields: Mapping[str, str]) -> dict[str, str]:
    """A field must not pass for one of CoNLL-U's own comments, nor run over its line."""
    comments = {}
    for name, value in fields.items():
        key = fit_for_conllu(name.replace("=", "_")).lstrip("# ")[:100]
        if key and (text := fit_for_conllu(value[:LONGEST_COMMENT])):
            comments[f"source_{key}" if _KEYS_OF_CONLLU.match(key) else key] = text
    return comments


def forest_of(parsed: Sequence[ParsedSentence]) -> Forest:
    def by_sentence(values: Iterable[str]) -> np.ndarray:
        return np.array(list(values), object)

    trees = Forest.from_heads(each.parse.heads for each in parsed)
    keys = dict.fromkeys(key for each in parsed for key in each.comments)
    comments = {key: by_sentence(each.comments.get(key, "") for each in parsed) for key in keys}
    rows = [row for each in parsed for row in _token_cells(each.tokens)]
    of_tokens = zip(_TOKEN_COLUMNS, zip(*rows, strict=True), strict=False)
    return replace(trees, comments=comments).with_columns(
        ids=by_sentence(each.id for each in parsed),
        words=by_sentence("\t".join(each.parse.words) for each in parsed),
        documents=by_sentence(each.document for each in parsed),
        paths=by_sentence(each.path for each in parsed),
        lines=np.array([each.line for each in parsed], np.int64),
        **parsed_columns([each.parse for each in parsed]),
        **{name: labels_of(pa.array(cells)) for name, cells in of_tokens},
    )


def _token_cells(tokens: Sequence[Token]) -> Iterator[tuple[str, str, str, str]]:
    """What spells a sentence's text, in `_TOKEN_COLUMNS`. Its last token counts as spaced."""
    for number, (text, words, space_after) in enumerate(tokens, 1):
        misc = "" if space_after or number == len(tokens) else "SpaceAfter=No"
        yield (misc, "", "", "") if len(words) == 1 else ("", str(len(words)), text, misc)
        yield from [("", "", "", "")] * (len(words) - 1)
