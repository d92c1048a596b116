"""The context-free dependency grammars of the paper's Supplement D."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numba import njit

from udshape.errors import UdshapeError
from udshape.trees.forest import Forest, offsets_of
from udshape.trees.random import linearise

# Each symbol has four distributions. The roots' distribution comes after all of them.
_TABLES = ("n_before", "n_after", "before", "after")
_MAX_REDRAWS_A_TREE = 100


class Urns(NamedTuple):
    """Urn `i` holds `outcomes[offsets[i]:offsets[i + 1]]`, one entry for each observation."""

    outcomes: np.ndarray
    offsets: np.ndarray


@dataclass(frozen=True)
class Grammar:
    """For each symbol and side: how many dependents it takes, and which ones."""

    symbols: list[str]
    urns: Urns

    @classmethod
    def from_forest(cls, forest: Forest, level: Literal["form", "upos"] = "form") -> Grammar:
        column = forest.words if level == "form" else forest.tags
        if not len(forest) or not all(column):
            raise UdshapeError(f"A grammar needs a corpus with {level.upper()} on every word")
        index: dict[str, int] = {}
        symbol = np.array(
            [index.setdefault(word, len(index)) for text in column for word in text.split("\t")]
        )
        dependent = np.flatnonzero(forest.heads)
        head = (np.repeat(forest.offsets[:-1], forest.lengths) + forest.heads - 1)[dependent]
        after = dependent > head
        roots = symbol[forest.heads == 0]
        observed = [
            (4 * symbol, np.bincount(head[~after], minlength=len(symbol))),
            (4 * symbol + 1, np.bincount(head[after], minlength=len(symbol))),
            (4 * symbol[head] + 2 + after, symbol[dependent]),
            (np.full(len(roots), 4 * len(index)), roots),
        ]
        urn, outcomes = map(np.concatenate, zip(*observed, strict=True))
        urns = Urns(outcomes[np.lexsort((outcomes, urn))], offsets_of(np.bincount(urn)))
        return cls(list(index), urns)

    def to_counts(self) -> dict[str, Any]:
        """The count tables, ready for JSON."""

        def counts(urn: int, of_symbols: bool) -> dict[str, int]:
            held = self.urns.outcomes[self.urns.offsets[urn] : self.urns.offsets[urn + 1]]
            pairs = zip(*np.unique(held, return_counts=True), strict=True)
            return {self.symbols[value] if of_symbols else str(value): int(n) for value, n in pairs}

        heads = {
            symbol: {table: counts(4 * i + j, j >= 2) for j, table in enumerate(_TABLES)}
            for i, symbol in enumerate(self.symbols)
        }
        return {"roots": counts(4 * len(self.symbols), True), "heads": heads}

    @classmethod
    def from_counts(cls, counts: dict[str, Any]) -> Grammar:
        index = {symbol: number for number, symbol in enumerate(counts["heads"])}

        def urn(table: dict[str, int], of_symbols: bool) -> np.ndarray:
            values = [index[value] if of_symbols else int(value) for value in table]
            return np.repeat(np.array(values, np.int64), list(table.values()))

        urns = [
            urn(tables[table], j >= 2)
            for tables in counts["heads"].values()
            for j, table in enumerate(_TABLES)
        ] + [urn(counts["roots"], True)]
        return cls(list(index), Urns(np.concatenate(urns), offsets_of(list(map(len, urns)))))

    def sample(
        self, n_trees: int, rng: np.random.Generator, *, name: str, max_words: int
    ) -> tuple[Forest, int]:
        """Trees whose words are symbols, and how many were redrawn for exceeding `max_words`."""
        nodes, offsets, redrawn = _grow(*self.urns, n_trees, max_words, rng)
        if offsets[-1] == 0:
            raise UdshapeError(f"{name}: almost every tree outgrows max_words ({max_words})")
        symbols, parents, n_before = np.ascontiguousarray(nodes.T, np.int64)
        heads, places = linearise(parents, n_before, offsets)
        words = np.empty(len(heads), dtype=object)
        words[places] = np.array(self.symbols, dtype=object)[symbols]
        texts = np.array(["\t".join(words[a:b]) for a, b in pairwise(offsets)], dtype=object)
        return replace(Forest.from_arrays(heads, offsets, name), words=texts), redrawn


@njit(cache=True)
def _grow(
    outcomes: np.ndarray, urns: np.ndarray, n_trees: int, max_words: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, int]:
    """Rows of (symbol, parent, dependents before), in order of creation."""

    def draw(urn: int) -> int:
        return outcomes[urns[urn] + int(rng.random() * (urns[urn + 1] - urns[urn]))]

    nodes = np.zeros((max_words, 3), np.int32)
    offsets = np.zeros(n_trees + 1, np.int64)
    tree = redrawn = 0
    while tree < n_trees and redrawn < _MAX_REDRAWS_A_TREE * (tree + 10):
        start = offsets[tree]
        if start + max_words > len(nodes):
            nodes = np.concatenate((nodes, np.zeros_like(nodes)))
        nodes[start, 0] = draw(len(urns) - 2)
        node, length = 0, 1
        while node < length:
            urn = 4 * nodes[start + node, 0]
            before, after = draw(urn), draw(urn + 1)
            if length + before + after > max_words:
                break
            nodes[start + node, 2] = before
            for child in range(before + after):
                nodes[start + length, 0] = draw(urn + 2 + (child >= before))
                nodes[start + length, 1] = node
                length += 1
            node += 1
        if node < length:
            redrawn += 1
        else:
            tree += 1
            offsets[tree] = start + length
    return nodes[: offsets[-1]], offsets, redrawn
