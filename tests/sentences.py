"""Forests from sentences that a test spells out."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from udshape.formats.word_rows import WordRows, pack
from udshape.trees.forest import Forest
from udshape.trees.groups import blanks
from udshape.trees.heads import offsets_of


class Sentence(NamedTuple):
    heads: Sequence[int]
    id: str
    words: Sequence[str] = ()
    tags: Sequence[str] = ()
    relations: Sequence[str] = ()
    path: str = ""
    line: int = 0
    document: str = ""


def pack_sentences(
    sentences: Sequence[Sentence], comments: Mapping[str, np.ndarray] | None = None
) -> Forest:
    def by_word(cells: Iterable[Iterable[object]]) -> pa.Array:
        return pa.array(list(map(str, chain.from_iterable(cells))), pa.string())

    def by_sentence(values: Iterable[str]) -> np.ndarray:
        return np.array(list(values), object)

    rows = WordRows(
        offsets=offsets_of([len(s.heads) for s in sentences]),
        word_columns={
            "id": by_word(range(1, len(s.heads) + 1) for s in sentences),
            "form": by_word(s.words or blanks(len(s.heads)) for s in sentences),
            "upos": by_word(s.tags or blanks(len(s.heads)) for s in sentences),
            "head": by_word(s.heads for s in sentences),
            "deprel": by_word(s.relations or blanks(len(s.heads)) for s in sentences),
        },
        ids=by_sentence(s.id for s in sentences),
        documents=by_sentence(s.document for s in sentences),
        paths=by_sentence(s.path for s in sentences),
        lines=np.array([s.line for s in sentences], np.int64),
        comments=comments or {},
    )
    return pack(rows)
