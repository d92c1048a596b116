"""Zhang and Shasha's recurrence, for all pairs of trees in a tile of the matrix.

It maximises a score in place of minimising a cost. A mapped pair of nodes scores 2, or 1 if
their labels differ, so that TED(F, G) = |F| + |G| - score(F, G). In the terms of `Subforests`,

    score(F, G) = max(score(F.pruned, G),
                      score(F, G.pruned),
                      score(F.rest, G.rest) + score(F.children, G.children) + 1 or 2)

and the score is 0 where either is empty. The third term maps the two last roots to each other.

The table has a row for each F and a column for each G. Where G ends in a leaf, G.children is
empty and G.rest is G.pruned, so all three terms are at fixed offsets: vector arithmetic. Where G
ends in an inner node, the parts of the third term lie anywhere, and are fetched one by one.
"""

import numpy as np

from udshape.compiling import compiled
from udshape.distances.lanes import (
    CHILDREN,
    COLUMN,
    LABEL,
    LANES,
    NOT_A_LEAF,
    REST,
    Columns,
    places_in,
)
from udshape.distances.subforests import Subforests
from udshape.parallel import stop_if_abandoned

# Compiled code cannot be interrupted, and two deep trees of 1,000 words have 10^10 cells.
_CELLS_AT_A_TIME = 10**8


def tree_scores(rows: Subforests, columns: Columns) -> np.ndarray:
    """The scores of whole trees: those of `rows` x those of `columns`."""
    slots, labels = _row_slots(rows), places_in(columns.vocabulary, rows.label)
    # A score is at most twice the words of a sentence, so 16 bits hold it with room to spare.
    table = np.zeros((slots.max() + 1, columns.bundles[-1]), np.int16)
    scores = np.zeros((len(rows.of_tree), len(columns.of_tree)), np.int16)
    step = max(_CELLS_AT_A_TIME // table.shape[1], 1)
    for first in range(1, len(slots), step):
        stop_if_abandoned()
        _fill_rows(
            first, min(first + step, len(slots)), rows, columns, slots, labels, table, scores
        )
    return scores


@compiled()
def _fill_rows(
    first: int,
    end: int,
    rows: Subforests,
    columns: Columns,
    slots: np.ndarray,
    labels: np.ndarray,
    table: np.ndarray,
    scores: np.ndarray,
) -> None:
    """The rows from `first` up to `end`. One that is a whole tree is copied to `scores`."""
    bundles, leaf_labels, inner = columns.bundles, columns.leaf_labels, columns.inner
    # The third term in the columns that end in an inner node, by what the row ends in.
    inner_to_inner, leaf_to_inner = np.zeros_like(table[0]), np.zeros_like(table[0])
    trees, n_done = np.argsort(rows.of_tree), np.count_nonzero(rows.of_tree < first)

    for f in range(first, end):
        row, pruned = table[slots[f]], table[slots[rows.pruned[f]]]
        rest, children = table[slots[rows.rest[f]]], table[slots[rows.children[f]]]
        label = labels[f]

        if rows.children[f]:
            to_inner, targets = inner_to_inner, columns.leaf_targets[:0]
            for i in range(len(inner)):
                parts = rest[inner[i, REST]] + children[inner[i, CHILDREN]]
                to_inner[inner[i, COLUMN]] = parts + 1 + (inner[i, LABEL] == label)
        else:
            start, stop = columns.target_offsets[label], columns.target_offsets[label + 1]
            to_inner, targets = leaf_to_inner, columns.leaf_targets[start:stop]
            for i in range(len(targets)):
                to_inner[targets[i, COLUMN]] = rest[targets[i, REST]] + 2

        for bundle in range(len(bundles) - 1):
            span = slice(bundles[bundle], bundles[bundle + 1])
            _fill(row[span], pruned[span], rest[span], to_inner[span], leaf_labels[span], label)

        # The next leaf may have another label, and so other targets.
        for i in range(len(targets)):
            to_inner[targets[i, COLUMN]] = 0

        while n_done < len(trees) and rows.of_tree[trees[n_done]] == f:
            for tree in range(len(columns.of_tree)):
                scores[trees[n_done], tree] = row[columns.of_tree[tree]]
            n_done += 1


@compiled(inline="always")
def _fill(
    row: np.ndarray,
    pruned: np.ndarray,
    rest: np.ndarray,
    to_inner: np.ndarray,
    leaf_labels: np.ndarray,
    label: np.int16,
) -> None:
    """The recurrence along one bundle of a row."""
    for g_pruned in range(len(row) - LANES):
        g = g_pruned + LANES
        # Both are read before one is chosen, as a branch would keep the loop from vectorising.
        if_inner, if_leaf = to_inner[g], np.int16(rest[g_pruned] + 1 + (leaf_labels[g] == label))
        mapped = if_inner if leaf_labels[g] == NOT_A_LEAF else if_leaf
        row[g] = max(pruned[g], row[g_pruned], mapped)


@compiled()
def _row_slots(rows: Subforests) -> np.ndarray:
    """Where in the table each subforest's row is kept. A slot is reused after its last reader."""
    n_rows = len(rows.pruned)
    never = n_rows
    free_after = np.zeros(n_rows, np.int64)
    for row in range(n_rows):
        for part in (rows.pruned[row], rows.rest[row], rows.children[row]):
            free_after[part] = row
    free_after[0] = never  # the empty subforest keeps slot 0, which is all zeros

    slots, free_slots = np.zeros(n_rows, np.int64), np.zeros(n_rows, np.int64)
    n_slots, n_free = 1, 0
    for row in range(1, n_rows):
        if n_free:
            n_free -= 1
            slots[row] = free_slots[n_free]
        else:
            slots[row] = n_slots
            n_slots += 1
        # The row itself is freed at once if no later one reads it.
        for part in (rows.pruned[row], rows.rest[row], rows.children[row], np.uint32(row)):
            if free_after[part] <= row:
                free_after[part] = never  # so that it is freed only once
                free_slots[n_free] = slots[part]
                n_free += 1
    return slots
