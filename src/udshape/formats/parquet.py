"""Trees and embeddings in Parquet. The layouts are in docs/formats.md."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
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


def _stamp(kind: str, notes: dict[str, Any]) -> dict[str, str]:
    return {"udshape": json.dumps({"kind": kind, "format_version": FORMAT_VERSION, **notes})}


@contextmanager
def _opened(path: PathLike, kind: str) -> Iterator[tuple[pq.ParquetFile, dict[str, Any]]]:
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
    with _opened(path, kind) as (_, notes):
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
    table = pa.table(columns, metadata=_stamp("trees", {**(notes or {}), "rejected": rejected}))
    with atomic(path) as scratch:
        pq.write_table(
            table, scratch, row_group_size=50_000, compression="zstd", write_page_checksum=True
        )


def stream_trees(path: PathLike, chunk_trees: int) -> Iterator[Forest]:
    """A trees file in pieces; the first one carries the rejected sentences."""
    with _opened(path, "trees") as (file, notes):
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
    with _opened(path, "trees") as (file, _):
        return file.read(["rank"])["rank"].to_numpy()


@dataclass(frozen=True)
class Embeddings:
    vectors: np.ndarray
    lengths: np.ndarray
    keys: np.ndarray
    held_out: np.ndarray
    model: str


@contextmanager
def embeddings_writer(
    path: PathLike, *, model: str, width: int
) -> Iterator[Callable[[str, Forest, np.ndarray, np.ndarray | None], None]]:
    """Yield `append(corpus, forest, vectors, splits)`; `model` is the model's hash."""
    labels = {"corpus": pa.string(), "sentence_id": pa.string(), "length": pa.int16()}
    labels |= {"split": pa.string(), "sentence_key": pa.int64()}
    schema = pa.schema(
        labels | {"vector": pa.list_(pa.float32(), width)},
        metadata=_stamp("embeddings", {"model": model}),
    )
    # Floats neither compress nor repeat, so trying would only cost time.
    options = {"compression": "none", "use_dictionary": ["corpus", "length", "split"]}
    options |= {"write_statistics": list(labels)}
    with (
        atomic(path) as scratch,
        pq.ParquetWriter(scratch, schema, write_page_checksum=True, **options) as writer,
    ):

        def append(
            corpus: str, forest: Forest, vectors: np.ndarray, splits: np.ndarray | None
        ) -> None:
            columns = [
                pa.repeat(corpus, len(forest)),
                forest.ids,
                forest.lengths,
                pa.nulls(len(forest), pa.string()) if splits is None else splits,
                forest.sentence_keys(),
                pa.FixedSizeListArray.from_arrays(vectors.ravel(), width),
            ]
            writer.write_table(pa.table(columns, schema=schema), row_group_size=20_000)

        yield append


def read_embeddings(path: PathLike) -> Embeddings:
    with _opened(path, "embeddings") as (file, notes):
        labels = file.read(["length", "sentence_key", "split"])
        width = file.schema_arrow.field("vector").type.list_size
        vectors, done = np.empty((len(labels), width), np.float32), 0
        for batch in file.iter_batches(20_000, columns=["vector"], use_threads=False):
            vectors[done : done + len(batch)] = batch[0].flatten().to_numpy().reshape(-1, width)
            done += len(batch)
        lengths, keys, splits = (column.to_numpy() for column in labels.columns)
        return Embeddings(
            vectors, lengths.astype(np.int64), keys, splits != "train", notes["model"]
        )
