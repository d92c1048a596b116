"""Exact tree edit distance between all pairs of trees, with unit costs.

This is Zhang and Shasha's recurrence, with two changes.

It maximises a score in place of minimising a cost. A mapped pair of nodes scores 2, or 1 if
their labels differ, so that TED(F, G) = |F| + |G| - score(F, G). In the terms of `Subforests`,

    score(F, G) = max(score(F.pruned, G),
                      score(F, G.pruned),
                      score(F.rest, G.rest) + score(F.children, G.children) + 1 or 2)

And it runs once for many trees, not once a pair. Corpora repeat themselves, so one table of
scores between distinct subforests serves a whole tile of the matrix. The table is filled row by
row, and `lanes.py` arranges its columns so that most of a row is vector arithmetic.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Literal

import numpy as np
from numba import njit

from udshape.distances.lanes import INNER, LANES, Columns, lay_out
from udshape.distances.subforests import Postorder, Subforests, both_directions, subforests
from udshape.errors import UdshapeError, unknown
from udshape.trees.forest import Forest

# Tile sizes, in subforests with repeats. Larger tiles share more, but outgrow the cache.
_ROWS_A_TILE = 100_000
_COLUMNS_A_TILE = 8000


def ted_matrix(
    a: Forest, b: Forest, labels: Literal["signed", "none"] = "signed", threads: int = 1
) -> np.ndarray:
    """The int32 matrix of edit distances between the trees of `a` and of `b`.

    Children are in sentence order. Under `labels="signed"` a node's label says whether it is
    the root, precedes its head or follows it; under `"none"` all labels are equal.
    """
    if labels not in ("signed", "none"):
        raise UdshapeError(unknown("labels", labels, ["signed", "none"]))
    if threads < 1:
        raise UdshapeError(f"threads must be 1 or more, not {threads}")
    distances = np.empty((len(a), len(b)), np.int32)
    if not distances.size:
        return distances
    # The inner loop and the threads both run over columns, so the larger side goes there.
    a, b, target = (a, b, distances) if len(a) <= len(b) else (b, a, distances.T)

    # Mirroring both sides keeps every distance, and can save most of the subforests.
    rows, columns = min(
        zip(*(both_directions(side, signed=labels == "signed") for side in (a, b)), strict=True),
        key=lambda sides: int(sides[0].work()[-1]) * int(sides[1].work()[-1]),
    )
    row_tiles = [(down, subforests(rows, down)) for down in _tiles(rows, _ROWS_A_TILE, 1)]

    column_tiles = iter(_tiles(columns, _COLUMNS_A_TILE, threads))

    def fill() -> None:
        for across in column_tiles:
            theirs = lay_out(subforests(columns, across))
            for down, ours in row_tiles:
                sizes = a.lengths[down, None] + b.lengths[across]
                target[down, across] = sizes - _tree_scores(ours, theirs)

    # The caller takes tiles too. If it only waited, new threads would often start on one core.
    with ThreadPoolExecutor(threads) as pool:
        helpers = [pool.submit(fill) for _ in range(threads - 1)]
        try:
            fill()
        finally:
            list(column_tiles)  # after an interrupt, leave the others nothing to start
        for helper in helpers:
            helper.result()
    return distances


def _tiles(trees: Postorder, size: int, multiple: int) -> list[slice]:
    """Runs of trees with about equal work, at most `size` each, in a multiple of `multiple`."""
    work = trees.work()
    n_tiles = -(-work[-1] // (size * multiple)) * multiple
    edges = np.unique(np.searchsorted(work, np.linspace(0, work[-1], n_tiles + 1)))
    return [slice(start, stop) for start, stop in pairwise(edges.tolist())]


@njit(cache=True, nogil=True)
def _row_slots(ours: Subforests) -> np.ndarray:
    """A place in the table for each subforest's row. A row that is not needed again is reused."""
    count = len(ours.pruned)
    last_use = np.zeros(count, np.int64)
    for row in range(count):
        last_use[ours.pruned[row]] = last_use[ours.rest[row]] = last_use[ours.children[row]] = row
    last_use[0] = count
    slots, free = np.zeros(count, np.int64), np.zeros(count, np.int64)
    n_slots, n_free = 1, 0
    for row in range(1, count):
        if n_free:
            n_free -= 1
            slots[row] = free[n_free]
        else:
            slots[row] = n_slots
            n_slots += 1
        for part in (ours.pruned[row], ours.rest[row], ours.children[row], np.uint32(row)):
            if last_use[part] <= row:
                last_use[part] = count
                free[n_free] = slots[part]
                n_free += 1
    return slots


@njit(cache=True, nogil=True)
def _tree_scores(ours: Subforests, theirs: Columns) -> np.ndarray:
    # A score is at most twice the words of a sentence, so 16 bits hold it with room to spare.
    slots, width = _row_slots(ours), theirs.bundles[-1]
    table = np.zeros((slots.max() + 1, width), np.int16)
    gathered = np.zeros((INNER + 1, width), np.int16)
    scores = np.zeros((len(ours.of_tree), len(theirs.of_tree)), np.int16)
    trees, done = np.argsort(ours.of_tree), 0
    for f in range(1, len(slots)):
        row, pruned = table[slots[f]], table[slots[ours.pruned[f]]]
        rest, children = table[slots[ours.rest[f]]], table[slots[ours.children[f]]]
        label = ours.label[f]

        # The third term, where G ends in an inner node: its parts lie anywhere in the row.
        kind = INNER if ours.children[f] else label
        matched = gathered[kind]
        gathers = theirs.gathers[theirs.kinds[kind] : theirs.kinds[kind + 1]]
        for i in range(len(gathers)):
            g, g_rest, g_children, g_label = (
                gathers[i, 0],
                gathers[i, 1],
                gathers[i, 2],
                gathers[i, 3],
            )
            matched[g] = rest[g_rest] + children[g_children] + 1 + (g_label == label)

        for bundle in range(len(theirs.bundles) - 1):
            span = slice(theirs.bundles[bundle], theirs.bundles[bundle + 1])
            _fill(
                row[span], pruned[span], rest[span], theirs.leaf_scores[label][span], matched[span]
            )

        while done < len(trees) and ours.of_tree[trees[done]] == f:
            for tree in range(len(theirs.of_tree)):
                scores[trees[done], tree] = row[theirs.of_tree[tree]]
            done += 1
    return scores


@njit(cache=True, nogil=True, inline="always")
def _fill(
    row: np.ndarray, pruned: np.ndarray, rest: np.ndarray, leaf: np.ndarray, matched: np.ndarray
) -> None:
    """The recurrence along one bundle. Where G ends in a leaf, G.rest is G.pruned."""
    for g_pruned in range(len(row) - LANES):
        g = g_pruned + LANES
        row[g] = max(pruned[g], row[g_pruned], np.int16(rest[g_pruned] + leaf[g]), matched[g])
