"""Trees in Parquet, and the version stamp of all our Parquet files. See docs/formats.md."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, atomic, check_version, damaged
from udshape.trees.forest import MAX_SENTENCE_WORDS, Forest, Rejected, offsets_of

FORMAT_VERSION = 1
_TEXT_COLUMNS = {
    "ids": "sentence_id",
    "words": "words",
    "tags": "tags",
    "relations": "relations",
    "paths": "path",
}


def stamp(kind: str, notes: dict[str, Any]) -> dict[str, str]:
    return {"udshape": json.dumps({"kind": kind, "format_version": FORMAT_VERSION, **notes})}


@contextmanager
def opened(path: PathLike, kind: str) -> Iterator[tuple[pq.ParquetFile, dict[str, Any]]]:
    if not Path(path).is_file():
        raise UdshapeError(f"Cannot read {path}: No such file")
    try:
        with pq.ParquetFile(path, page_checksum_verification=True, pre_buffer=False) as file:
            notes = json.loads((file.schema_arrow.metadata or {}).get(b"udshape", "{}"))
            if notes.get("kind") != kind:
                raise UdshapeError(f"{path} is a Parquet file, but not one of udshape's {kind}")
            check_version(path, notes["format_version"], FORMAT_VERSION)
            yield file, notes
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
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
        for name, column in _TEXT_COLUMNS.items()
    }
    columns |= {"line": forest.lines}
    columns |= {"heads": pa.LargeListArray.from_arrays(forest.offsets, forest.heads)}
    if ranks is not None:
        columns["rank"] = ranks
    rejected = [asdict(sentence) for sentence in forest.rejected]
    table = pa.table(columns, metadata=stamp("trees", {**(notes or {}), "rejected": rejected}))
    with atomic(path) as scratch:
        pq.write_table(
            table, scratch, row_group_size=50_000, compression="zstd", write_page_checksum=True
        )


def stream_trees(path: PathLike, chunk_trees: int) -> Iterator[Forest]:
    """A trees file in pieces; the first one carries the rejected sentences."""
    with opened(path, "trees") as (file, notes):
        yield Forest.from_sentences([Rejected(**sentence) for sentence in notes["rejected"]])
        for batch in file.iter_batches(chunk_trees, use_threads=False):
            heads = batch["heads"].flatten().to_numpy().astype(np.int16)
            offsets = offsets_of(batch["heads"].value_lengths().to_numpy())
            _check_trees(heads, offsets)
            texts = {
                name: batch[column].to_numpy(zero_copy_only=False)
                for name, column in _TEXT_COLUMNS.items()
            }
            yield Forest(heads, offsets, lines=batch["line"].to_numpy(), **texts)


def _check_trees(heads: np.ndarray, offsets: np.ndarray) -> None:
    """The compiled kernels trust their input, and other programs can write Parquet too."""
    lengths = np.diff(offsets)
    sound = lengths.min() > 0 and lengths.max() <= MAX_SENTENCE_WORDS and heads.min() >= 0
    sound = sound and (np.maximum.reduceat(heads, offsets[:-1]) <= lengths).all()
    if sound and (np.add.reduceat(heads == 0, offsets[:-1]) == 1).all():
        starts = np.repeat(offsets[:-1], lengths)
        above = np.where(heads == 0, np.arange(len(heads)), starts + heads - 1)
        for _ in range(MAX_SENTENCE_WORDS.bit_length()):
            above = above[above]
            if not heads[above].any():
                return
    raise ValueError("it holds heads that are no tree")


def read_ranks(path: PathLike) -> np.ndarray:
    with opened(path, "trees") as (file, _):
        return file.read(["rank"])["rank"].to_numpy()
