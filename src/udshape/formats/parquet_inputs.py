"""A Parquet file that a user names: our own trees, or another program's table."""

import json
from collections.abc import Iterator
from contextlib import suppress

import pyarrow as pa

from udshape.errors import UdshapeError
from udshape.formats.files import damaged
from udshape.formats.opening import Source
from udshape.formats.parquet import FAULTS, notes_of, open_parquet, stream_trees
from udshape.formats.word_rows import pack
from udshape.formats.word_tables.by_sentence import list_columns
from udshape.formats.word_tables.column_names import key_columns, roles_of
from udshape.formats.word_tables.frames import PIECE_ROWS, table_rows
from udshape.trees.forest import Forest

CHUNK_TREES = 20_000


def read_parquet(source: Source, *, join_roots: bool) -> Iterator[Forest]:
    is_foreign = False
    try:
        with open_parquet(source.whole()) as file:
            schema = file.schema_arrow
            if b"udshape" in (schema.metadata or {}):
                yield from stream_trees(
                    file, notes_of(file, source.name, "trees"), CHUNK_TREES, source.wants
                )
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
                yield pack(rows, join_roots=join_roots, wants=source.wants)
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
