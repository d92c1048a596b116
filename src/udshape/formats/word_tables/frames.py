"""Tables whose columns have types, as trees: a frame in memory, or a Parquet file."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from udshape.errors import UdshapeError
from udshape.formats.files import damaged
from udshape.formats.opening import Source
from udshape.formats.parquet import FAULTS, StoredTrees, open_parquet
from udshape.formats.word_rows import WordRows, pack
from udshape.formats.word_tables.by_sentence import list_columns, sentence_rows
from udshape.formats.word_tables.by_word import word_rows
from udshape.formats.word_tables.column_names import (
    Piece,
    key_columns,
    roles_of,
    text_of_values,
    word_table_roles,
)
from udshape.trees.forest import Forest
from udshape.trees.heads import offsets_of

PIECE_ROWS = 100_000
CHUNK_TREES = 20_000


def table_rows(
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    path: str,
    classes: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[WordRows]:
    """A table of either kind. A sentence's `line` is its first row's number."""

    def pieces() -> Iterator[Piece]:
        n_rows = 0
        for batch in batches:
            batch.validate(full=True)
            yield Piece(pa.Table.from_batches([batch]), n_rows + 1 + np.arange(len(batch)))
            n_rows += len(batch)

    if list_columns(schema):
        return sentence_rows(pieces(), path, classes)
    word_table_roles(schema.names, path)
    return word_rows(pieces(), path)


def frame_rows(frame: Any, path: str) -> Iterator[WordRows]:
    if isinstance(frame, pd.DataFrame):
        levels = [name for name in frame.index.names if name and name not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
        table = pa.table([_cells(column) for _, column in frame.items()], [*map(str, frame)])
    elif hasattr(frame, "__arrow_c_stream__"):
        table = pa.table(frame)
    else:
        raise UdshapeError(
            f"Expected a pandas DataFrame or an Arrow table, not {type(frame).__name__}. "
            "For a file, use read_trees."
        )
    return table_rows(table.schema, table.to_batches(PIECE_ROWS), path)


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype != object:
        return pa.array(column)
    values = column.tolist()
    if all(isinstance(value, list | tuple | np.ndarray) for value in column.dropna()):
        return text_lists([v if isinstance(v, list | tuple | np.ndarray) else () for v in values])
    return text_of_values(values)


def text_lists(lists: Sequence[Any]) -> pa.Array:
    offsets = offsets_of([len(values) for values in lists]).astype(np.int64)
    return pa.LargeListArray.from_arrays(offsets, text_of_values([*chain.from_iterable(lists)]))


def read_parquet(source: Source, *, join_roots: bool) -> Iterator[Callable[[], Forest]]:
    is_foreign = False
    try:
        with open_parquet(content := source.whole()) as file:
            schema = file.schema_arrow
            if b"udshape" in (schema.metadata or {}):
                yield from StoredTrees(file, source, content).parts()
                return
            is_foreign, lists = True, list_columns(schema)
            needed = {*lists.values(), *roles_of(schema.names).values()}
            needed |= {*key_columns(schema.names).values()}
            batches = file.iter_batches(
                CHUNK_TREES if lists else PIECE_ROWS,
                columns=[
                    name
                    for place, name in enumerate(schema.names)
                    if place in needed or name in ("id", "text")
                ],
                use_threads=False,
            )
            for rows in table_rows(schema, batches, source.name, _classes(schema)):
                yield partial(pack, rows, join_roots=join_roots, wants=source.wants)
    except FAULTS as error:
        if is_foreign:
            raise UdshapeError(f"{source.name} is damaged ({error}). Copy it again.") from None
        raise damaged(source.name, "a Parquet file of trees", error) from None


def _classes(schema: pa.Schema) -> dict[str, list[str]]:
    """The names of the labels that a Hugging Face dataset stores as numbers."""
    classes = {}
    for column in schema.names:
        with suppress(LookupError, TypeError, ValueError):
            lists = json.loads(schema.metadata[b"huggingface"])["info"]["features"][column]
            labels = lists[0] if isinstance(lists, list) else lists["feature"]
            classes[column] = list(map(str, labels["names"]))
    return classes
