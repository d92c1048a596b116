"""Trees in Parquet, and the version stamp of all our Parquet files. See docs/formats.md."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from udshape.errors import NoTreebank, UdshapeError
from udshape.formats.files import PathLike, check_version, damaged
from udshape.formats.word_rows import labels_of, texts
from udshape.formats.writing import atomic
from udshape.trees.forest import Forest, Rejected
from udshape.trees.groups import blanks
from udshape.trees.heads import are_trees, offsets_of
from udshape.trees.labels import Labels

FORMAT_VERSIONS = {"trees": 2, "embeddings": 1}
FAULTS = (pa.ArrowException, OSError, ValueError, KeyError)  # what a damaged file raises
_COMMENT = "# "  # starts the name of each comment's column
_TEXT_COLUMNS = {
    "sentence_id": "ids",
    "words": "words",
    "tags": "tags",
    "relations": "relations",
    "path": "paths",
    "document": "documents",
}


def stamp(kind: str, notes: dict[str, Any]) -> dict[str, str]:
    return {"udshape": json.dumps({"kind": kind, "format_version": FORMAT_VERSIONS[kind], **notes})}


def open_parquet(content: IO[bytes]) -> pq.ParquetFile:
    return pq.ParquetFile(content, page_checksum_verification=True, pre_buffer=False)


def notes_of(file: pq.ParquetFile, path: PathLike, kind: str) -> dict[str, Any]:
    notes = json.loads((file.schema_arrow.metadata or {}).get(b"udshape", "{}"))
    if notes.get("kind") != kind:
        raise NoTreebank(f"{path} is a Parquet file, but not one of udshape's {kind}")
    check_version(path, notes["format_version"], FORMAT_VERSIONS[kind])
    return notes


@contextmanager
def opened(path: PathLike, kind: str) -> Iterator[tuple[pq.ParquetFile, dict[str, Any]]]:
    if not Path(path).is_file():
        raise UdshapeError(f"Cannot read {path}: No such file")
    try:
        # Arrow itself cannot open a file whose name is not UTF-8.
        with Path(path).open("rb") as content, open_parquet(content) as file:
            yield file, notes_of(file, path, kind)
    except FAULTS as error:
        raise damaged(path, f"a Parquet file of {kind}", error) from None


def read_notes(path: PathLike, kind: str = "trees") -> dict[str, Any]:
    """What the writer recorded about a file."""
    with opened(path, kind) as (_, notes):
        return notes


def write_trees(
    path: PathLike,
    forest: Forest,
    *,
    ranks: np.ndarray | None = None,
    notes: dict[str, Any] | None = None,
) -> None:
    columns = {
        column: pa.array(getattr(forest, name), pa.string())
        for column, name in _TEXT_COLUMNS.items()
    }
    for key, values in forest.comments.items():
        columns[_COMMENT + key] = pa.array(values, pa.string())
    columns |= {"line": forest.lines}
    columns |= {"heads": pa.LargeListArray.from_arrays(forest.offsets, forest.heads)}
    if ranks is not None:
        columns["rank"] = ranks
    rejected = [{"path": r.path, "line": r.line, "reason": r.reason} for r in forest.rejected]
    table = pa.table(columns, metadata=stamp("trees", {**(notes or {}), "rejected": rejected}))
    with atomic(path) as scratch:
        pq.write_table(
            table, scratch, row_group_size=50_000, compression="zstd", write_page_checksum=True
        )


def stream_trees(file: pq.ParquetFile, notes: dict[str, Any], chunk_trees: int) -> Iterator[Forest]:
    """A trees file in pieces; the first one carries the rejected sentences."""
    rejected = [Rejected(**sentence) for sentence in notes["rejected"]]
    yield replace(Forest.from_heads([]), rejected=rejected)
    yield from map(_forest, file.iter_batches(chunk_trees, use_threads=False))


def _forest(batch: pa.RecordBatch) -> Forest:
    heads = batch["heads"].flatten().to_numpy()
    offsets = offsets_of(batch["heads"].value_lengths().to_numpy())
    # The compiled kernels trust their input, and other programs can write Parquet too.
    if not are_trees(heads, offsets).all():
        raise ValueError("it holds heads that are no tree")
    names = batch.schema.names
    return Forest(
        heads=heads.astype(np.int16),
        offsets=offsets,
        word_columns={
            "upos": _labels(batch["tags"], np.diff(offsets)),
            "deprel": _labels(batch["relations"], np.diff(offsets)),
        },
        sentence_columns={
            "ids": texts(batch["sentence_id"]),
            "words": texts(batch["words"]),
            "documents": texts(batch["document"]) if "document" in names else blanks(len(batch)),
            "paths": texts(batch["path"]),
            "lines": batch["line"].to_numpy(),
        },
        comments={
            name.removeprefix(_COMMENT): texts(batch[name])
            for name in names
            if name.startswith(_COMMENT)
        },
    )


def _labels(joined: pa.Array, lengths: np.ndarray) -> Labels:
    all_blank = pc.binary_repeat("\t", pa.array(lengths - 1))
    cells = pc.split_pattern(pc.if_else(pc.equal(joined, ""), all_blank, joined), "\t")
    if not np.array_equal(cells.value_lengths().to_numpy(), lengths):
        raise ValueError("its labels do not match its heads")
    return labels_of(cells.flatten())


def read_ranks(path: PathLike) -> np.ndarray:
    with opened(path, "trees") as (file, _):
        return file.read(["rank"])["rank"].to_numpy()
