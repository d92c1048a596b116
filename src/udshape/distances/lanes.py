"""The columns of the edit distance table, arranged for vector instructions.

A row of the table holds score(F, G) for one subforest F and every subforest G. Each score needs
that of `G.pruned` in the same row, so columns in their natural order must be filled one by one.

Pruning a subforest again and again gives a *chain* down to the empty one. Here `LANES` chains of
similar length form a *bundle*, and are interleaved from their empty ends. With two lanes:

    column      0      1      2    3    4     5
    subforest   empty  empty  a    x    a b   x y

So `G.pruned` is always `LANES` columns to the left of `G`, and any `LANES` adjacent columns can
be filled at once.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from udshape.distances.subforests import Subforests

# Compiled into scores.py: clear __pycache__ after a change, as Numba watches one file at a time.
LANES = 32
NOT_A_LEAF = -1


class Columns(NamedTuple):
    """Subforests as columns. A column *ends in* the root of its subforest's last tree.

    Labels here are places in `vocabulary`. A tile has too few nodes for those to outgrow 16 bits,
    however many labels the corpus has.
    """

    bundles: np.ndarray  # the column at which each bundle starts, then the number of columns
    vocabulary: np.ndarray  # the label codes that occur, sorted
    leaf_labels: np.ndarray  # for each column, the label of the leaf it ends in, or NOT_A_LEAF
    # For each column that ends in an inner node: (column, that of rest, that of children, label).
    inner: np.ndarray
    # The inner nodes that a leaf may best be mapped to, as (column, that of rest), by label.
    # Those with the label `x` are leaf_targets[target_offsets[x]:target_offsets[x + 1]].
    leaf_targets: np.ndarray
    target_offsets: np.ndarray
    of_tree: np.ndarray  # the column of each whole tree


def lay_out(subforests: Subforests) -> Columns:
    sizes = _sizes(subforests.pruned)
    # A chain starts at each subforest that is not another's `pruned`. The longest come first.
    chains = np.flatnonzero(np.bincount(subforests.pruned, minlength=len(sizes)) == 0)
    chains = chains[np.argsort(-sizes[chains], kind="stable")]
    bundles = np.concatenate([[0], np.cumsum((sizes[chains[::LANES]] + 1) * LANES)])
    in_column = _interleave(chains, subforests.pruned, sizes, bundles)

    # Chains overlap, so a subforest may have several columns; any of them serves.
    column_of = np.zeros(len(sizes), np.uint32)
    column_of[in_column] = np.arange(len(in_column))
    column_of[0] = 0

    vocabulary = np.unique(subforests.label)
    labels = np.searchsorted(vocabulary, subforests.label).astype(np.int16)
    leaf_labels = np.where(subforests.children > 0, np.int16(NOT_A_LEAF), labels)[in_column]
    columns = np.flatnonzero(leaf_labels == NOT_A_LEAF)
    held = in_column[columns]
    rest, children = column_of[subforests.rest[held]], column_of[subforests.children[held]]
    inner = np.column_stack([columns, rest, children, labels[held]]).astype(np.uint32)

    # A leaf scores as well with a node under an inner one, unless only the inner has its label.
    targets = np.flatnonzero(~_label_recurs_below(subforests)[held])
    targets = targets[np.argsort(labels[held[targets]], kind="stable")]
    # One label more, without targets, stands for all those that no column has.
    target_offsets = np.searchsorted(labels[held[targets]], np.arange(len(vocabulary) + 2))
    return Columns(
        bundles=bundles,
        vocabulary=vocabulary,
        leaf_labels=leaf_labels,
        inner=inner,
        leaf_targets=inner[targets, :2],
        target_offsets=target_offsets,
        of_tree=column_of[subforests.of_tree],
    )


@njit(cache=True, nogil=True)
def _sizes(pruned: np.ndarray) -> np.ndarray:
    """Each subforest's number of nodes."""
    sizes = np.zeros(len(pruned), np.int64)
    for subforest in range(1, len(pruned)):
        sizes[subforest] = sizes[pruned[subforest]] + 1
    return sizes


@njit(cache=True, nogil=True)
def _label_recurs_below(subforests: Subforests) -> np.ndarray:
    """For each subforest, whether its last root has a descendant with the same label."""
    pruned, label = subforests.pruned, subforests.label
    recurs = np.zeros(len(pruned), np.bool_)
    for subforest, below in enumerate(subforests.children):
        while below and label[below] != label[subforest]:
            below = pruned[below]
        recurs[subforest] = below > 0
    return recurs


@njit(cache=True, nogil=True)
def _interleave(
    chains: np.ndarray, pruned: np.ndarray, sizes: np.ndarray, bundles: np.ndarray
) -> np.ndarray:
    """The subforest in each column. Columns past the end of a chain get 0, and are never read."""
    in_column = np.zeros(bundles[-1], np.int64)
    for chain, subforest in enumerate(chains):
        first_column = bundles[chain // LANES] + chain % LANES
        while subforest:
            in_column[first_column + sizes[subforest] * LANES] = subforest
            subforest = np.int64(pruned[subforest])
    return in_column
