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

from udshape.compiling import compiled
from udshape.distances.subforests import Subforests

LANES = 32
NOT_A_LEAF = -1
COLUMN, REST, CHILDREN, LABEL = range(4)  # the fields of `Columns.inner`


class Columns(NamedTuple):
    """Subforests as columns. A column *ends in* the root of its subforest's last tree.

    Labels here are places in `vocabulary`. A tile has too few nodes for those to outgrow 16 bits,
    however many labels the corpus has.
    """

    bundles: np.ndarray  # the column at which each bundle starts, then the number of columns
    vocabulary: np.ndarray  # the label codes that occur, sorted
    leaf_labels: np.ndarray  # for each column, the label of the leaf it ends in, or NOT_A_LEAF
    # A row for each column that ends in an inner node: that column, its two parts', and the label.
    inner: np.ndarray
    # The rows of `inner` that a leaf may best be mapped to, in order of label.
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
    labels = places_in(vocabulary, subforests.label)
    leaf_labels, inner = _last_roots(subforests, labels, in_column, column_of)

    # A leaf scores as well with a node under an inner one, unless only the inner has its label.
    targets = inner.compress(~_label_recurs_below(subforests)[in_column[inner[:, COLUMN]]], axis=0)
    targets = targets.take(np.argsort(targets[:, LABEL].astype(np.int16), kind="stable"), axis=0)
    # One label more, without targets, stands for all those that no column has.
    target_offsets = np.searchsorted(targets[:, LABEL], np.arange(len(vocabulary) + 2))
    return Columns(
        bundles=bundles,
        vocabulary=vocabulary,
        leaf_labels=leaf_labels,
        inner=inner,
        leaf_targets=targets,
        target_offsets=target_offsets,
        of_tree=column_of[subforests.of_tree],
    )


@compiled()
def places_in(vocabulary: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each code's place in the sorted `vocabulary`, or `len(vocabulary)` if it is not there."""
    place_of = np.full(max(vocabulary[-1], codes.max()) + 1, len(vocabulary), np.int16)
    for place, code in enumerate(vocabulary):
        place_of[code] = place
    return place_of[codes]


@compiled()
def _last_roots(
    subforests: Subforests, labels: np.ndarray, in_column: np.ndarray, column_of: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`leaf_labels` and `inner` of `Columns`."""
    leaf_labels = np.full(len(in_column), NOT_A_LEAF, np.int16)
    inner, n_inner = np.empty((len(in_column), 4), np.uint32), 0
    for column, subforest in enumerate(in_column):
        if subforests.children[subforest]:
            inner[n_inner, COLUMN] = column
            inner[n_inner, REST] = column_of[subforests.rest[subforest]]
            inner[n_inner, CHILDREN] = column_of[subforests.children[subforest]]
            inner[n_inner, LABEL] = labels[subforest]
            n_inner += 1
        else:
            leaf_labels[column] = labels[subforest]
    return leaf_labels, inner[:n_inner]


@compiled()
def _sizes(pruned: np.ndarray) -> np.ndarray:
    """Each subforest's number of nodes."""
    sizes = np.zeros(len(pruned), np.int64)
    for subforest in range(1, len(pruned)):
        sizes[subforest] = sizes[pruned[subforest]] + 1
    return sizes


@compiled()
def _label_recurs_below(subforests: Subforests) -> np.ndarray:
    """For each subforest, whether its last root has a descendant with the same label."""
    pruned, label = subforests.pruned, subforests.label
    recurs = np.zeros(len(pruned), np.bool_)
    for subforest, below in enumerate(subforests.children):
        while below and label[below] != label[subforest]:
            below = pruned[below]
        recurs[subforest] = below > 0
    return recurs


@compiled()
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
