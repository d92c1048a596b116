"""An atlas: for each treebank, what is known of it and its counts of two-word constructions."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from udshape.corpora.blocks import N_BLOCKS, bundles
from udshape.corpora.contrasts import FEWEST_SENTENCES, own_side
from udshape.corpora.corpus import Corpus
from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, atomic, given_path, name_of
from udshape.formats.parquet import opened, stamp
from udshape.trees.annotation import Annotation
from udshape.trees.construction_counts import Edge, Inventory, unpacked
from udshape.trees.forest import Forest, has_words
from udshape.trees.labels import main_relation
from udshape.wording import counted

# In the file, a treebank's row has a list for each of these, with an item for each count.
_CELLS = {
    **{"head": pa.string(), "relation": pa.string(), "dependent": pa.string()},
    **{"before": pa.bool_(), "part": pa.int8(), "count": pa.int32()},
}
_SHORTEST_FINGERPRINTED, _ONE_IN = 8, 8
SHIPPED = Path(__file__).parents[2] / "data" / "atlas.parquet"


@dataclass(frozen=True)
class Atlas:
    """`counts` is treebanks x parts x `edges`. A part is a run of whole units, or empty."""

    treebanks: pd.DataFrame
    edges: list[Edge]
    counts: np.ndarray
    fingerprints: list[np.ndarray]

    @classmethod
    def of_corpus(cls, corpus: Corpus) -> Self:
        _require_countable(name := corpus.name, corpus)
        unit, side = own_side(corpus)
        if len(side) < FEWEST_SENTENCES:
            raise UdshapeError(
                f"{name} has {counted(len(side), 'sentence')} without copies, and the atlas needs "
                f"{FEWEST_SENTENCES}"
            )
        as_read = replace(side, units=bundles(side.units, N_BLOCKS)).as_read()
        inventory = Inventory(as_read.sentences(), size=2)
        found = inventory.count(as_read.units, N_BLOCKS)
        facts = {"treebank": name, "sentences": len(side), "words": int(side.lengths.sum())}
        return cls(
            pd.DataFrame([facts | {"unit": unit, "units": side.n_units}]),
            [inventory.edges[number] for number in unpacked(found.keys)[1]],
            found.table.toarray()[None].astype(np.int32),
            [np.unique(corpus.sentences.for_each(_fingerprints))],
        )

    @classmethod
    def read(cls, paths: Sequence[PathLike] = ()) -> Self:
        """All these files as one atlas. With none, it is the package's."""
        if not paths:
            return _shipped()
        tables = []
        for path in paths:
            with opened(given_path(path), "atlas") as (file, _):
                tables.append(file.read())
        table = pa.concat_tables(tables, promote_options="permissive").combine_chunks()
        cells = {name: table[name].chunk(0).flatten() for name in _CELLS}
        labels = [cells[name].dictionary_encode() for name in Edge._fields]
        shape = [len(each.dictionary) for each in labels]
        numbers, codes = pd.factorize(np.ravel_multi_index([e.indices for e in labels], shape))
        columns = zip(labels, np.unravel_index(codes, shape), strict=True)
        edges = list(map(Edge, *(each.dictionary.take(at).to_pylist() for each, at in columns)))
        counts = np.zeros((len(table), N_BLOCKS, len(edges)), np.int32)
        rows = table["count"].chunk(0).value_parent_indices()
        counts[rows, cells["part"], numbers] = cells["count"]
        treebanks = table.drop_columns([*_CELLS, "fingerprints"]).to_pandas()
        return cls(treebanks, edges, counts, list(table["fingerprints"].to_numpy()))

    @classmethod
    def named(cls, path: PathLike | None) -> Self:
        """The whole atlas that a user names, or else the package's."""
        if path is None:
            return cls.read()
        if (
            given_path(path).suffix != ".parquet"
            or "x" not in (found := cls.read([path])).treebanks
        ):
            raise UdshapeError(
                f"{name_of(path)} is no atlas. The workflow's target `atlas` makes "
                "atlas/atlas.parquet."
            )
        return found

    def write(self, path: PathLike) -> None:
        rows, numbers, parts = np.nonzero(self.counts.transpose(0, 2, 1))
        cells: dict[str, Any] = {
            name: np.array([getattr(edge, name) for edge in self.edges], object)[numbers]
            for name in Edge._fields
        }
        cells |= {"part": parts, "count": self.counts[rows, parts, numbers]}
        offsets = pa.array(np.searchsorted(rows, np.arange(len(self) + 1)), pa.int32())
        columns = {name: pa.array(values) for name, values in self.treebanks.items()}
        columns |= {
            name: pa.ListArray.from_arrays(offsets, pa.array(cells[name], kind))
            for name, kind in _CELLS.items()
        }
        columns["fingerprints"] = pa.array(self.fingerprints, pa.list_(pa.uint32()))
        table = pa.table(columns, metadata=stamp("atlas", {}))
        with atomic(path) as scratch, scratch.open("wb") as file:
            pq.write_table(table, file, compression="zstd", write_page_checksum=True)

    def __len__(self) -> int:
        return len(self.treebanks)

    def __getitem__(self, chosen: np.ndarray) -> Self:
        rows = np.arange(len(self))[chosen]
        return type(self)(
            self.treebanks.iloc[rows].reset_index(drop=True),
            self.edges,
            self.counts[rows],
            [self.fingerprints[row] for row in rows],
        )

    @cached_property
    def totals(self) -> np.ndarray:
        """Treebanks x edges."""
        return self.counts.sum(axis=1)

    def where(self, holds: Callable[[Edge], bool]) -> np.ndarray:
        return np.array([holds(edge) for edge in self.edges], bool)

    def with_edges(self, edges: Sequence[Edge]) -> Self:
        """These columns alone, in this order. Their relations have no subtypes, so those merge."""
        place = {edge: number for number, edge in enumerate(edges)}
        counts = np.zeros((len(edges), len(self), N_BLOCKS), np.int32)
        for edge, column in zip(self.edges, self.counts.transpose(2, 0, 1), strict=True):
            if (number := place.get(without_subtype(edge))) is not None:
                counts[number] += column
        return replace(self, edges=list(edges), counts=counts.transpose(1, 2, 0))


@cache
def _shipped() -> Any:
    return Atlas.read([SHIPPED])


@cache
def without_subtype(edge: Edge) -> Edge:
    return edge._replace(relation=main_relation(edge.relation))


def main_edges(*atlases: Atlas) -> list[Edge]:
    return sorted({without_subtype(edge) for atlas in atlases for edge in atlas.edges})


def _require_countable(name: str, corpus: Corpus) -> None:
    annotation = Annotation(corpus.sentences)
    for column in ("upos", "deprel"):
        reason = annotation.lacks_column(column) or annotation.lacks_ud(column)
        if not (reason or corpus.measured.known(column)):
            reason = f"has words without {column.upper()}"
        if reason:
            raise UdshapeError(
                f"{name} {reason}. The atlas counts the labels of Universal Dependencies 2, so "
                "any difference would be one of annotation."
            )
    if not corpus.measured.has_dependencies:
        raise UdshapeError(f"{name} has no sentence of two words or more")


def _fingerprints(forest: Forest) -> np.ndarray:
    """Checksums of an eighth of the longer sentences, by which a part of a treebank is known."""
    found = set()
    for tree in np.flatnonzero(forest.lengths >= _SHORTEST_FINGERPRINTED):
        words = forest.words[tree]
        text = "".join(words.casefold().split()) if has_words(words) else forest.relations[tree]
        found.add(zlib.crc32(text.encode()))
    return np.array(sorted(each for each in found if each % _ONE_IN == 0), np.uint32)
