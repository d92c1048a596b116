"""Counting constructions: connected fragments of two or three words, with labels and order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from udshape.trees.catalogue import Catalogue
from udshape.trees.forest import Forest
from udshape.trees.heads import head_places, offsets_of, runs
from udshape.trees.sums import Cells, Sums

# One dependency; two dependents of one head; a dependent with a dependent of its own.
PAIR, FORK, CHAIN = range(3)
Keys = TypeVar("Keys", int, np.ndarray)
T = TypeVar("T")
_EDGE_BITS = 30
_OCCURRENCES_AT_A_TIME = 1_000_000


class Edge(NamedTuple):
    """A dependency, by the tags at its ends. A label is "" where the trees have none."""

    head: str
    relation: str
    dependent: str
    before: bool  # whether the dependent precedes its head


class Construction(NamedTuple):
    """A fork's edges are in sentence order, and a chain's from the top down."""

    kind: int
    edges: tuple[Edge, ...]


class Occurrences(NamedTuple):
    """For each occurrence: its construction's key, its tree, and its words, from 1 as in CoNLL-U.

    The edges lead to `first` and `second`, which are the same in a pair. `head` heads the first.
    """

    keys: np.ndarray
    trees: np.ndarray
    head: np.ndarray
    first: np.ndarray
    second: np.ndarray


@dataclass(frozen=True)
class Counts:
    """`table` is units x constructions. Column `c` counts the construction with `keys[c]`."""

    table: csr_array
    keys: np.ndarray


class Inventory:
    """The constructions of a corpus. A key packs a construction's kind and its edges' numbers."""

    def __init__(self, trees: Forest | Catalogue, size: int) -> None:
        self.sentences, self.size = Catalogue.of(trees), size
        self._is_known = list(map(self.sentences.known, (self.sentences.tag_column, "deprel")))
        edges = set[Edge]()
        for found in self.sentences.map(lambda part, _: self._edges(part)[0], "Dependencies"):
            edges.update(found)
        self.edges = sorted(edges)  # so that no key depends on where the parts were cut
        self._numbers = {edge: number for number, edge in enumerate(self.edges)}

    def construction(self, key: int) -> Construction:
        kind, first, second = unpacked(key)
        edges = (self.edges[first],) if kind == PAIR else (self.edges[first], self.edges[second])
        return Construction(kind, edges)

    def count(self, units: np.ndarray, n_units: int) -> Counts:
        """`units` has each tree's row of the table."""
        sums = Sums(n_units)
        for cells in self.summaries(lambda found: Cells.of(units[found.trees], found.keys)):
            sums.add(cells)
        table, keys = sums.table()
        return Counts(table, keys.astype(np.int64))

    def summaries(self, summarise: Callable[[Occurrences], T]) -> Iterator[T]:
        """Of all the occurrences, which are found and summarised part by part, on all cores."""

        def of_part(part: Forest, trees: slice) -> list[T]:
            edges, places = self._edges(part)
            numbers = np.array([*map(self._numbers.__getitem__, edges), -1])[places]
            found = (self._occurrences(part, *run, numbers) for run in self._runs(part))
            return [summarise(each._replace(trees=each.trees + trees.start)) for each in found]

        return chain.from_iterable(self.sentences.map(of_part, "Constructions"))

    def _runs(self, part: Forest) -> list[tuple[int, int]]:
        """Trees with a bounded number of occurrences: n dependents make n(n - 1)/2 forks."""
        if self.size == 2:
            return [(0, len(part))]
        heads = head_places(part.heads, part.offsets)[part.heads > 0]
        arity = np.bincount(heads, minlength=len(part.heads))
        work = offsets_of(2 + arity * (arity - 1) // 2)[part.offsets]
        return runs(work, _OCCURRENCES_AT_A_TIME) or [(0, 0)]

    def _edges(self, part: Forest) -> tuple[list[Edge], np.ndarray]:
        """The distinct edges, and for each word the place of the one to it; -1 if it has none."""
        tags, relations = part.tag_labels, part.relation_labels
        head = head_places(part.heads, part.offsets)
        # A gap among the labels is no construction.
        tag_gap, relation_gap = (
            labels.is_blank & is_known
            for labels, is_known in zip((tags, relations), self._is_known, strict=True)
        )
        words = np.flatnonzero((part.heads > 0) & ~(tag_gap | tag_gap[head] | relation_gap))
        codes = (
            tags.codes[head[words]],
            relations.codes[words],
            tags.codes[words],
            words < head[words],
        )
        names = tags.names, relations.names, tags.names, (False, True)
        places, shape = np.full(len(head), -1), list(map(len, names))
        places[words], distinct = pd.factorize(np.ravel_multi_index(codes, shape))
        columns = zip(names, np.unravel_index(distinct, shape), strict=True)
        return list(map(Edge, *(np.array(own, object)[at] for own, at in columns))), places

    def _occurrences(self, part: Forest, start: int, end: int, edges: np.ndarray) -> Occurrences:
        own = slice(part.offsets[start], part.offsets[end])
        heads, edge, offsets = (
            part.heads[own],
            edges[own],
            part.offsets[start : end + 1] - own.start,
        )
        head, is_edge = head_places(heads, offsets), edge >= 0
        dependents = np.flatnonzero(is_edge)
        found = [(PAIR, dependents, dependents)]
        if self.size == 3:
            lower = dependents[is_edge[head[dependents]]]
            found += [(FORK, *_sibling_pairs(dependents, head)), (CHAIN, head[lower], lower)]
        keys = np.concatenate([packed(kind, edge[a], edge[b]) for kind, a, b in found])
        first, second = (np.concatenate([each[i] for each in found]) for i in (1, 2))
        trees = np.repeat(np.arange(end - start), np.diff(offsets))[first]
        before = offsets[trees] - 1
        return Occurrences(keys, trees + start, heads[first], first - before, second - before)


def packed(kind: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (kind << 2 * _EDGE_BITS) | (first << _EDGE_BITS) | second


def unpacked(keys: Keys) -> tuple[Keys, Keys, Keys]:
    """The kind, and the numbers of the first and the second edge."""
    mask = (1 << _EDGE_BITS) - 1
    return keys >> 2 * _EDGE_BITS, (keys >> _EDGE_BITS) & mask, keys & mask


def _sibling_pairs(dependents: np.ndarray, head: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every two dependents of one head, the earlier one first."""
    by_head = dependents[np.argsort(head[dependents], kind="stable")]
    eldest = offsets_of(np.bincount(head[by_head]))[head[by_head]]
    n_elder = np.arange(len(by_head)) - eldest
    starts = offsets_of(n_elder)
    elder = np.repeat(eldest - starts[:-1], n_elder) + np.arange(starts[-1])
    return by_head[elder], np.repeat(by_head, n_elder)
