"""Whole numbers for each sentence of a shard, which one job of a workflow leaves to another."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, atomic
from udshape.formats.parquet import opened, stamp
from udshape.trees.catalogue import Catalogue
from udshape.trees.columns import joined
from udshape.trees.heads import offsets_of
from udshape.trees.shelf import Shelf

_LENGTHS = "lengths"  # by which the counts are seen to be those of the trees


def write_counts(
    path: PathLike, sentences: Catalogue, parts: Iterable[Mapping[str, np.ndarray]]
) -> None:
    tables = (
        pa.table({**columns, _LENGTHS: sentences.lengths[trees]})
        for trees, columns in zip(sentences.parts, parts, strict=True)
    )
    first = next(tables)
    schema = first.schema.with_metadata(stamp("counts", {}))
    with (
        atomic(path) as scratch,
        scratch.open("wb") as file,
        pq.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer,
    ):
        for table in chain([first], tables):
            writer.write_table(table)


def with_counts(sentences: Catalogue, paths: Sequence[PathLike]) -> Catalogue:
    """`paths` has a file for each shard, in their order. A column counts if all have it."""
    shelf, pieces, lengths = Shelf(), [], []
    for path in paths:
        with opened(path, "counts") as (file, _):
            for group in range(file.num_row_groups):
                table = file.read_row_group(group, use_threads=False)
                columns = {name: _narrow(table[name].to_numpy()) for name in table.column_names}
                lengths.append(columns.pop(_LENGTHS))
                pieces.append({name: shelf.column(each) for name, each in columns.items()})
    if not np.array_equal(np.concatenate(lengths), sentences.lengths):
        raise UdshapeError(f"{paths[0]} and the files beside it were not counted from these trees")
    starts = offsets_of(list(map(len, lengths)))
    names = set(pieces[0]).intersection(*pieces)
    found = {name: joined([piece[name] for piece in pieces], starts) for name in names}
    return replace(sentences, index={**sentences.index, **found})


def _narrow(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
