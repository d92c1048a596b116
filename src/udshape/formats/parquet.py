"""Trees in Parquet, and the version stamp of all our Parquet files. See docs/formats.md."""

import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from udshape.errors import NoTreebank, UdshapeError
from udshape.formats.files import PathLike, atomic, check_version, damaged, name_of, reading_errors
from udshape.formats.opening import Source
from udshape.formats.word_rows import MULTIWORD_COLUMNS, text_and_bounds, texts
from udshape.trees.catalogue import INDEX, Catalogue
from udshape.trees.columns import Unread
from udshape.trees.forest import Forest
from udshape.trees.groups import blanks
from udshape.trees.heads import are_trees, offsets_of
from udshape.trees.labels import Labels
from udshape.trees.sentences import Rejected, Texts
from udshape.trees.units import as_columns, units_of, with_hashes

FORMAT_VERSIONS = {"trees": 3, "embeddings": 1, "atlas": 1, "counts": 1}
INDEX_VERSION = 1  # rises when the hashes or the rules for units change
T = TypeVar("T")
_HEADS = "heads.list.element"
FAULTS = (pa.ArrowException, OSError, ValueError, KeyError)  # what a damaged file raises
_COMMENT = "# "  # starts the name of each comment's column
# The file's name for each of a forest's columns. A tree's words are joined by tabs.
_OF_SENTENCES = {
    **{"ids": "sentence_id", "words": "words", "paths": "path", "documents": "document"},
    **{"newdocs": "newdoc", "paragraphs": "paragraph"},
    **{name: name for name in ("comment_lines", "empty_nodes")},
}
_OF_WORDS = {
    **{"upos": "tags", "deprel": "relations", "lemma": "lemmas", "feats": "features"},
    **{name: name for name in ("xpos", "deps", "misc", *MULTIWORD_COLUMNS)},
}
_SELDOM_REPEATED = ("sentence_id", "words", "comment_lines", _COMMENT + "text")
_ALWAYS_READ = ("ids", "words", "paths", "documents", "newdocs", "paragraphs")


def stamp(kind: str, notes: dict[str, Any]) -> dict[str, str]:
    return {"udshape": json.dumps({"kind": kind, "format_version": FORMAT_VERSIONS[kind], **notes})}


def open_parquet(content: IO[bytes], metadata: pq.FileMetaData | None = None) -> pq.ParquetFile:
    return pq.ParquetFile(
        content, metadata=metadata, page_checksum_verification=True, pre_buffer=False
    )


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


def write_parquet(
    path: PathLike,
    trees: Forest | Catalogue,
    *,
    ranks: np.ndarray | None = None,
    notes: dict[str, Any] | None = None,
    is_shard: bool = False,
) -> None:
    """A row group for each part. A file of several has an index, so that reading it is quick.

    A shard is only a part of a corpus, so its units and comments cannot be settled yet.
    """
    sentences = Catalogue.of(trees)
    index = _index(sentences, is_shard) if len(sentences.parts) > 1 else {}
    fields = ["path", "line", "reason", *(["document", "comments"] if is_shard else [])]
    rejected = [{name: getattr(lost, name) for name in fields} for lost in sentences.rejected]
    notes = {**(notes or {}), "rejected": rejected}
    if index:
        notes["index"] = _seal([each.stop - each.start for each in sentences.parts])

    def table_of(part: Forest, rows: slice) -> pa.Table:
        columns = _columns(part) | {name: each(rows) for name, each in index.items()}
        return pa.table(columns if ranks is None else columns | {"rank": ranks[rows]})

    tables = sentences.map(table_of, f"Writing {name_of(path)}")
    first = next(tables)
    schema = first.schema.with_metadata(stamp("trees", notes))
    repeated = [name for name in schema.names if name not in (*_SELDOM_REPEATED, *index)]
    options = {"compression": "zstd", "write_page_checksum": True, "write_statistics": False}
    with (
        atomic(path) as scratch,
        scratch.open("wb") as file,
        pq.ParquetWriter(file, schema, use_dictionary=[*repeated, _HEADS], **options) as writer,
    ):
        for table in chain([first], tables):
            writer.write_table(table)


def _index(sentences: Catalogue, is_shard: bool) -> dict[str, Texts]:
    found = dict(with_hashes(sentences).index)
    units = {} if is_shard else as_columns(units_of(sentences), len(sentences))
    return found | {name: values.__getitem__ for name, values in units.items()}


def _seal(sizes: list[int]) -> str:
    """A program that edits the file divides its rows anew, so that the index is no longer used."""
    return f"{INDEX_VERSION}-{zlib.crc32(str(sizes).encode()):08x}"


def _columns(forest: Forest) -> dict[str, Any]:
    columns = {
        stored: pa.array(forest.sentence_columns[name], pa.string())
        for name, stored in _OF_SENTENCES.items()
        if name in forest.sentence_columns
    }
    for name, stored in _OF_WORDS.items():
        if name in ("upos", "deprel", *forest.word_columns):
            columns[stored] = _joined(forest.column(name), forest.offsets)
    for key, values in forest.comments.items():
        columns[_COMMENT + key] = pa.array(values, pa.string())
    heads = pa.LargeListArray.from_arrays(forest.offsets, forest.heads)
    return columns | {"line": forest.lines, "heads": heads}


def _joined(labels: Labels, offsets: np.ndarray) -> pa.Array:
    """Empty for a tree that has none."""
    cells = pa.array(labels.names, pa.large_string()).take(labels.codes)
    joined = pc.binary_join(
        pa.LargeListArray.from_arrays(offsets, cells), pa.scalar("\t", pa.large_string())
    )
    return pc.if_else(np.logical_or.reduceat(labels.codes > 0, offsets[:-1]), joined, "")


class StoredTrees:
    """A file of trees, whose columns are read when they are first needed, a row group at a time."""

    def __init__(self, file: pq.ParquetFile, source: Source, content: IO[bytes]) -> None:
        self._name, self._metadata = source.name, file.metadata
        self._notes = notes_of(file, source.name, "trees")
        if source.path:
            self._open: Callable[[], Any] = partial(
                _unchanged, source.path, _state(content), source.name
            )
        else:
            content.seek(0)
            self._open = partial(pa.BufferReader, content.read())
        self._sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
        names = file.schema_arrow.names
        self._of_words = {n: s for n, s in _OF_WORDS.items() if s in names and source.wants(n)}
        self._of_sentences = {"lines": "line"} | {
            name: stored
            for name, stored in _OF_SENTENCES.items()
            if stored in names and (source.wants(name) or name in _ALWAYS_READ)
        }
        if INDEX in (source.columns or ()) and self._notes.get("index") == _seal(self._sizes):
            self._of_sentences |= {name: name for name in names if name.startswith(INDEX)}
        self._of_comments = {n.removeprefix(_COMMENT): n for n in names if n.startswith(_COMMENT)}

    def parts(self) -> Iterator[Callable[[], Forest]]:
        """The first one carries the rejected sentences."""
        rejected = [Rejected(**sentence) for sentence in self._notes["rejected"]]
        yield partial(replace, Forest.from_heads([]), rejected=rejected)
        yield from (partial(self._forest, group) for group, n in enumerate(self._sizes) if n)

    def _read(self, group: int, name: str, decode: Callable[[pa.Array], T]) -> T:
        try:
            with self._open() as content, open_parquet(content, self._metadata) as file:
                table = file.read_row_group(group, [name], use_threads=False)
                return decode(table[name].combine_chunks())
        except FAULTS as error:
            raise damaged(self._name, "a Parquet file of trees", error) from None

    def _forest(self, group: int) -> Forest:
        heads, offsets = self._read(group, "heads", _heads)
        lengths, read = np.diff(offsets).astype(np.int16), partial(self._read, group)
        of_labels = partial(_labels, lengths=lengths)

        def lazy(stored: dict[str, str], decode: Callable[[pa.Array], Any] | None = None) -> dict:
            return {
                name: partial(
                    read, each, decode or (texts if each in _SELDOM_REPEATED else _values)
                )
                for name, each in stored.items()
            }

        # The first format had no documents.
        of_sentences = {"documents": partial(blanks, len(lengths))} | lazy(self._of_sentences)
        columns = lazy(self._of_words, of_labels), of_sentences, lazy(self._of_comments)
        return Forest(heads, offsets, *map(Unread, columns))  # type: ignore[arg-type]


def _state(file: IO[bytes]) -> tuple[int, int]:
    found = os.fstat(file.fileno())
    return found.st_size, found.st_mtime_ns


@contextmanager
def _unchanged(path: Path, state: tuple[int, int], name: str) -> Iterator[IO[bytes]]:
    with reading_errors(name, "utf-8"):
        file = path.open("rb")
    with file:
        if _state(file) != state:
            raise UdshapeError(f"{name} has changed since it was read. Ask the question again.")
        yield file


def _heads(lists: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    heads, offsets = lists.flatten().to_numpy(), offsets_of(lists.value_lengths().to_numpy())
    # The compiled kernels trust their input, and other programs can write Parquet too.
    if not are_trees(heads, offsets).all():
        raise ValueError("it holds heads that are no tree")
    return heads.astype(np.int16), offsets


def _values(cells: pa.Array) -> np.ndarray:
    """Sentences that have one text, such as their document's name, share one copy of it."""
    if pa.types.is_integer(cells.type):
        return cells.to_numpy()
    encoded = cells.dictionary_encode(null_encoding="encode")
    return texts(encoded.dictionary)[encoded.indices.to_numpy()]


def _labels(joined: pa.Array, lengths: np.ndarray) -> Labels:
    is_filled = pc.binary_length(joined).to_numpy() > 0
    if not is_filled.any():
        return Labels.absent(lengths.sum())
    # With a tab before each, the labels are texts without gaps, and need not be copied apart.
    tabbed = pc.binary_join_element_wise("", joined.filter(is_filled).cast(pa.string()), "\t")
    text, bounds = text_and_bounds(tabbed)
    starts = np.append(np.flatnonzero(text == ord("\t")), len(text)).astype(np.int32)
    firsts = offsets_of(lengths[is_filled])
    if len(starts) != firsts[-1] + 1 or not np.array_equal(starts[firsts], bounds):
        raise ValueError("its labels do not match its heads")
    cells = pa.StringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(text))
    encoded = cells.dictionary_encode()
    names = pc.utf8_ltrim(encoded.dictionary, "\t").to_pylist()
    filled = Labels.of(encoded.indices.to_numpy(), names)
    if is_filled.all():
        return filled
    codes = np.zeros(lengths.sum(), filled.codes.dtype)
    codes[np.repeat(is_filled, lengths)] = filled.codes
    return Labels(codes, filled.names)


def read_ranks(path: PathLike) -> np.ndarray:
    with opened(path, "trees") as (file, _):
        return file.read(["rank"])["rank"].to_numpy()
