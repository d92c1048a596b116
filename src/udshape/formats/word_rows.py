"""Rows of words, which every input becomes, and the one function that checks and packs them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.trees.forest import Forest, Rejected
from udshape.trees.groups import blanks
from udshape.trees.heads import (
    MAX_SENTENCE_WORDS,
    TOO_LONG,
    are_trees,
    offsets_of,
    why_no_tree,
    with_one_root,
)
from udshape.trees.labels import Labels

MAX_SENTENCE_LINES = 100_000
MAX_COMMENT_KEYS = 100  # each is a column, and remarks with an equals sign look like keys
NO_NUMBER = -(2**31)
MISSING = {"", "_", "NA", "None", "nan", "NaN", "<NA>", "null", "NULL"}
_NUMBER = re.compile(r"-?[0-9]{1,9}([.,]0+)?|[0-9](\.[0-9]+)?[eE]\+?0?[0-8]")  # 2, 2.0, 2.00E+00
# 2-3 and 8.1, Python's (2, 3), and what spreadsheets make: 2-Mar, Feb-03, 02/03/2024, 8,1.
_RANGE_OR_EMPTY_NODE = re.compile(r"[(\[]?'?\d+'?[-\u2013./,].+|\w{3,4}[- ]\d+")


@dataclass(frozen=True)
class WordRows:
    """Sentences as an input gives them, unchecked. Sentence `i` has the rows from `offsets[i]`."""

    offsets: np.ndarray
    # Text, one cell a row, under CoNLL-U's names in lower case; "" where the input has none.
    # It has id, head and form, and each further column becomes one of the forest's.
    word_columns: Mapping[str, pa.Array]
    # One value a sentence, as in `Forest`.
    ids: np.ndarray
    documents: np.ndarray
    paths: np.ndarray
    lines: np.ndarray
    comments: Mapping[str, np.ndarray] = field(default_factory=dict)
    # For the sentences that the format's own reader found broken, the reason.
    faults: Mapping[int, str] = field(default_factory=dict)
    more_sentence_columns: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __getitem__(self, name: str) -> pa.Array:
        return self.word_columns[name]

    def with_columns(self, **columns: pa.Array) -> Self:
        return replace(self, word_columns={**self.word_columns, **columns})


def pack(rows: WordRows, *, join_roots: bool = False) -> Forest:
    """The sentences that are trees, with the others in `rejected`."""
    rows = words_only(rows)
    lengths = np.diff(rows.offsets)
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    word_ids, heads = whole_numbers(rows["id"]), whole_numbers(rows["head"])
    if join_roots:
        heads = with_one_root(heads, rows.offsets)
    is_tree = are_trees(heads, rows.offsets)
    is_tree[sentence[word_ids != np.arange(len(heads)) - rows.offsets[sentence] + 1]] = False
    is_tree[list(rows.faults)] = False

    forms = pa.ListArray.from_arrays(rows.offsets.astype(np.int32), rows["form"])
    words = pc.binary_join(forms, "\t")
    everything = Forest(
        heads=heads.astype(np.int16),
        offsets=rows.offsets,
        word_columns={
            name: labels_of(cells)
            for name, cells in rows.word_columns.items()
            if name not in ("id", "head", "form")
        },
        sentence_columns={
            "ids": rows.ids,
            "words": texts(pc.if_else(pc.equal(pc.utf8_trim(words, "\t"), ""), "", words)),
            "documents": rows.documents,
            "paths": rows.paths,
            "lines": rows.lines,
            **rows.more_sentence_columns,
        },
        comments=rows.comments,
    )
    if is_tree.all():
        return everything
    rejected = [
        Rejected(
            rows.paths[number],
            int(rows.lines[number]),
            rows.faults.get(number) or _fault(rows, number, word_ids, heads),
            rows.documents[number],
            {key: values[number] for key, values in rows.comments.items() if values[number]},
        )
        for number in np.flatnonzero(~is_tree).tolist()
    ]
    return replace(everything[is_tree], rejected=rejected)


def are_words(word_ids: pa.Array, heads: pa.Array) -> np.ndarray:
    """False for multiword ranges and empty nodes."""

    def is_range_or_empty_node(cell: str) -> bool:
        return bool(_RANGE_OR_EMPTY_NODE.fullmatch(cell)) and whole_number(cell) == NO_NUMBER

    is_word = ~for_each_cell(word_ids, is_range_or_empty_node)
    if len(suspects := np.flatnonzero(~is_word)):
        has_no_head = for_each_cell(heads.take(suspects), MISSING.__contains__)
        is_range = for_each_cell(word_ids.take(suspects), lambda cell: "-" in cell)
        is_word[suspects] = ~(has_no_head | is_range)
    return is_word


def words_only(rows: WordRows) -> WordRows:
    return with_rows(rows, are_words(rows["id"], rows["head"]))


def with_rows(rows: WordRows, is_kept: np.ndarray) -> WordRows:
    if is_kept.all():
        return rows
    kept = pa.array(is_kept)
    return replace(
        rows,
        offsets=offsets_of(is_kept)[rows.offsets],
        word_columns={name: cells.filter(kept) for name, cells in rows.word_columns.items()},
    )


def _fault(rows: WordRows, number: int, word_ids: np.ndarray, heads: np.ndarray) -> str:
    start, end = rows.offsets[number : number + 2].tolist()

    def unreadable(name: str, cells: pa.Array, numbers: np.ndarray) -> str | None:
        for row in np.flatnonzero(numbers[start:end] == NO_NUMBER):
            return f"{name} is not a number: {cells[start + row].as_py().strip()[:30]!r}"
        return None

    if end - start > MAX_SENTENCE_WORDS:
        restarts = np.count_nonzero(word_ids[start:end] == 1) > 1
        return f"{TOO_LONG} (are the blank lines missing?)" if restarts else TOO_LONG
    if reason := unreadable("ID", rows["id"], word_ids):
        return reason
    if word_ids[start:end].tolist() != list(range(1, end - start + 1)):
        return "word IDs out of sequence (is a word or a blank line missing?)"
    return unreadable("HEAD", rows["head"], heads) or str(why_no_tree(heads[start:end].tolist()))


def for_each_cell(cells: pa.Array, read: Callable[[str], object]) -> np.ndarray:
    """`read` of each cell, less quotes and spaces. It is called once for each distinct one."""
    encoded = cells.dictionary_encode()
    values = [read(cell.strip().strip('"')) for cell in encoded.dictionary.to_pylist()]
    return np.array(values or [read("")])[encoded.indices.to_numpy()]


@lru_cache(maxsize=2048)  # each block of a file has the same few numbers
def whole_number(cell: str) -> int:
    """A cell's number, or `NO_NUMBER`."""
    if _NUMBER.fullmatch(cell) and (number := float(cell.replace(",", "."))).is_integer():
        return int(number)
    return NO_NUMBER


def whole_numbers(cells: pa.Array) -> np.ndarray:
    return for_each_cell(cells, whole_number)


def labels_of(cells: pa.Array) -> Labels:
    encoded = cells.dictionary_encode()
    names = [" ".join(name.split()) for name in encoded.dictionary.to_pylist()]
    names = [unicodedata.normalize("NFC", name) for name in names]
    return Labels.of(encoded.indices.to_numpy(), names)


def texts(cells: pa.Array) -> np.ndarray:
    return cells.to_numpy(zero_copy_only=False)


def flags(answers: pa.Array) -> np.ndarray:
    return answers.to_numpy(zero_copy_only=False)


class Sentence(NamedTuple):
    """One sentence from a parser or a caller. A parser that failed gives a `fault` instead."""

    heads: Sequence[int]
    id: str
    words: Sequence[str] = ()
    tags: Sequence[str] = ()
    relations: Sequence[str] = ()
    path: str = ""
    line: int = 0
    document: str = ""
    fault: str = ""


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
        faults={number: s.fault for number, s in enumerate(sentences) if s.fault},
    )
    return pack(rows)
