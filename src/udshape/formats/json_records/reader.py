"""JSON values as the pieces of a table."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from udshape.errors import NoTreebank, UdshapeError, require
from udshape.formats.json_records.records import FAULT, Record, Records, head_of, word_keys
from udshape.formats.opening import Source
from udshape.trees.rows import WordRows
from udshape.trees.tables.columns import (
    SENTENCE_ROLES,
    Piece,
    key_columns,
    roles_of,
    text_of_values,
)
from udshape.trees.tables.frames import text_lists
from udshape.trees.tables.sentences import list_columns, sentence_rows
from udshape.trees.tables.words import word_rows

MAX_VALUE_CHARACTERS = 250_000_000  # Python holds ten times as many bytes
PIECE_SENTENCES, PIECE_WORDS = 2000, 30_000
_MOST_VALUES_BEFORE_TREES = 100
# What may stand between values: also a remark, or the fence of a block of code.
FILLER = re.compile(r"(?:[\s\x1a]|(?://|```).*)*+")

Columns = dict[str, pa.Array]


class _Broken(NamedTuple):
    reason: str


def read_json(source: Source) -> Iterator[WordRows]:
    try:
        yield from _rows(_values(source), source.name)
    except RecursionError:
        raise UdshapeError(f"{source.name} is JSON that is nested too deeply") from None


def read_docbin(source: Source) -> Iterator[WordRows]:
    """Only spaCy can turn the hashes that it stores back into words."""
    require("spacy", f"Reading {source.name}, a DocBin of spaCy's,")
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    def documents(content: bytes) -> Iterator[tuple[int, Any]]:
        try:
            for document in DocBin().from_bytes(content).get_docs(Vocab()):
                yield 0, document.to_json() | {"_": dict(_user_fields(document.user_data))}
        except Exception as error:  # from zlib, msgpack, NumPy or spaCy itself
            raise UdshapeError(
                f"{source.name} is damaged, or is no DocBin of spaCy's ({error})"
            ) from None

    return _rows(documents(source.whole().read()), source.name)


def _user_fields(data: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        match key:
            case str(name) | ("._.", str(name), None, None):  # the second is doc._.NAME
                yield name, value


def _values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each with its line if the file is JSON Lines, and else with 0."""
    file = source.text()

    def limited(text: str) -> str:
        if len(text) > MAX_VALUE_CHARACTERS:
            raise UdshapeError(
                f"{source.name} has a JSON value of over the limit of {MAX_VALUE_CHARACTERS:,} "
                "characters. Save it as JSON Lines, with a document or a sentence on each line."
            )
        return text.lstrip("\ufeff")

    lines = map(limited, iter(lambda: file.readline(MAX_VALUE_CHARACTERS + 1), ""))
    filled = ((n, line) for n, line in enumerate(lines, 1) if not FILLER.fullmatch(line))
    first = list(islice(filled, 2))
    values = [(number, _parsed(line)) for number, line in first]
    if not isinstance(values[0][1], _Broken):
        yield from values if len(values) > 1 else [(0, values[0][1])]
        yield from ((number, _parsed(line)) for number, line in filled)
        return
    above = first[-1][0] - len(first)
    text = "".join(["\n" * above, *(line for _, line in first), file.read(MAX_VALUE_CHARACTERS)])
    yield from ((0, value) for value in _one_after_another(limited(text), source.name))


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError as error:
        return _Broken(f"not JSON: {getattr(error, 'msg', error)}")


def _one_after_another(text: str, path: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(), 0
    while (start := FILLER.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = decoder.raw_decode(text, start)
        except ValueError as error:
            raise UdshapeError(f"{path} is damaged or cut off, or is not JSON: {error}") from None
        yield value


def _rows(values: Iterable[tuple[int, Any]], path: str) -> Iterator[WordRows]:
    records = _records(values, path)
    leading = []
    for line, record in records:
        leading.append((line, record))
        if FAULT not in record:
            break
    records = chain(leading, records)
    if isinstance(head_of(leading[-1][1]), list):
        return sentence_rows(_pieces(records, PIECE_SENTENCES, _sentence_columns), path)
    return word_rows(_pieces(records, PIECE_WORDS, _word_columns), path)


def _records(values: Iterable[tuple[int, Any]], path: str) -> Iterator[tuple[int, Record]]:
    """Each with its line or, where lines say nothing, its place among the records."""
    found, n_records, has_trees, is_nested = Records(), 0, False, False
    for n_values, (line, value) in enumerate(values, 1):
        records = found.of(value, {}, is_one_of_many=bool(line))
        n_before = n_records
        for record in records:
            has_trees, is_nested, n_records = True, record is not value, n_records + 1
            yield line or n_records, record
        if n_records == n_before and not _is_empty(value):
            n_records += 1
            fault = {FAULT: value.reason if isinstance(value, _Broken) else "it has no heads"}
            if isinstance(value, dict) and "id" in word_keys(tuple(value)) and has_trees:
                fault = value  # a multiword token, which is a word's record without a head
            # Among single words, it costs its sentence. Among larger things, it is one itself.
            elif is_nested or not has_trees:
                fault["sent_id"] = f"line {line}"
            yield line or n_records, fault
        if not has_trees and n_values >= _MOST_VALUES_BEFORE_TREES:
            break
    if not has_trees:
        raise NoTreebank(
            f"{path} is JSON without trees. Expected sentences with lists such as `tokens`, `head` "
            "and `deprel`, words with an `id` and a `head`, or parsed documents of Stanza's or "
            "spaCy's. If it holds plain text, parse it first."
        )


def _is_empty(value: Any) -> bool:
    """An empty text has no sentences, and so has lost none."""
    return value == [] or (
        isinstance(value, dict) and [] in map(value.get, ("tokens", "sentences"))
    )


def _pieces(
    records: Iterator[tuple[int, Record]], size: int, columns_of: Callable[[list[Record]], Columns]
) -> Iterator[Piece]:
    while batch := list(islice(records, size)):
        rows = [record for _, record in batch]
        faults = {row: str(record[FAULT]) for row, record in enumerate(rows) if FAULT in record}
        yield Piece(pa.table(columns_of(rows)), np.array([line for line, _ in batch]), faults)


def _word_columns(rows: list[Record]) -> Columns:
    keys = _keys(rows)
    columns = {role: _cells(rows, key) for role, key in word_keys(keys).items()}
    columns = dict.fromkeys(["id", "head"], pa.repeat("", len(rows))) | columns
    return columns | _field_columns(rows, keys)


def _sentence_columns(rows: list[Record]) -> Columns:
    keys = _keys(rows)
    with_lists = tuple(key for key in keys if any(isinstance(row.get(key), list) for row in rows))

    def lists(key: str) -> pa.Array:
        return text_lists([cell if isinstance(cell := row.get(key), list) else () for row in rows])

    wanted = {"head": "head"} | word_keys(with_lists)
    if "deps" in with_lists:  # spaCy's name for the relations, where CoNLL-U's DEPREL is not there
        wanted.setdefault("relation", "deps")
    wanted |= {"comments": "comments"} if "comments" in with_lists else {}
    columns = {name: lists(key) for name, key in wanted.items()}
    if not list_columns(pa.table(columns).schema):
        columns["form"] = text_lists([[""] * len(heads) for heads in columns["head"]])
    named = {key: _cells(rows, key) for key in ("id", "text") if key in {*keys} - {*with_lists}}
    return named | _field_columns(rows, keys) | columns


def _keys(rows: list[Record]) -> tuple[str, ...]:
    return tuple(key for key in dict.fromkeys(chain.from_iterable(rows)) if key != FAULT)


def _field_columns(rows: list[Record], keys: tuple[str, ...]) -> Columns:
    places = sorted({*key_columns(keys).values(), *roles_of(keys, SENTENCE_ROLES).values()})
    return {
        keys[place]: _cells(rows, keys[place])
        for place in places
        if not isinstance(next(row[keys[place]] for row in rows if keys[place] in row), list | dict)
    }


def _cells(rows: list[Record], key: str) -> pa.Array:
    return text_of_values([row.get(key) for row in rows])
