"""The columns of the edit distance table, arranged for vector instructions.

Pruning a subforest again and again gives a chain down to the empty one. Chains of similar
length are interleaved in bundles of `LANES`, each from its empty end, so that `G.pruned` is
always `LANES` columns to the left of `G`, and the columns between do not depend on each other.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from udshape.distances.subforests import Subforests

# Compiled into ted.py: clear __pycache__ after a change, as Numba watches one file at a time.
LANES = 32
N_LABELS = 3
INNER = N_LABELS  # the kind of a row that ends in an inner node; a leaf's kind is its label
_NEVER = -10_000  # stays negative whatever score is added


class Columns(NamedTuple):
    bundles: np.ndarray  # the column at which each bundle starts, then the width
    leaf_scores: np.ndarray  # [label, column]: for mapping that label to the column's last leaf
    gathers: np.ndarray  # rows of (column, column of rest, column of children, label)
    kinds: np.ndarray  # rows of kind k need gathers[kinds[k]:kinds[k + 1]]
    of_tree: np.ndarray  # the column of each whole tree


def lay_out(numbered: Subforests) -> Columns:
    sizes, labels_held = _sizes_and_labels(numbered.pruned, numbered.label)
    chains = np.flatnonzero(np.bincount(numbered.pruned, minlength=len(sizes)) == 0)
    chains = chains[np.argsort(-sizes[chains], kind="stable")]
    bundles = np.concatenate([[0], np.cumsum((sizes[chains[::LANES]] + 1) * LANES)])
    held = _interleave(chains, numbered.pruned, sizes, bundles)

    # Chains overlap, so a subforest may have several columns; any of them serves.
    column_of = np.zeros(len(sizes), np.uint32)
    column_of[held] = np.arange(len(held))
    column_of[0] = 0
    rest, children, label = numbered.rest[held], numbered.children[held], numbered.label[held]
    is_inner = children > 0
    same = label == np.arange(N_LABELS)[:, None]
    leaf_scores = np.where(is_inner, _NEVER, 1 + same).astype(np.int16)

    # A leaf does as well with a node under an inner one, unless only the inner one has its label.
    only_here = is_inner & ((labels_held[children] >> label) & 1 == 0)
    needed = [np.flatnonzero(mask) for mask in (*(same & only_here), is_inner)]
    g = np.concatenate(needed)
    gathers = np.column_stack([g, column_of[rest[g]], column_of[children[g]], label[g]])
    kinds = np.cumsum([0, *map(len, needed)])
    return Columns(
        bundles, leaf_scores, gathers.astype(np.uint32), kinds, column_of[numbered.of_tree]
    )


@njit(cache=True, nogil=True)
def _sizes_and_labels(pruned: np.ndarray, label: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each subforest's number of nodes, and the labels in it as a bit set."""
    sizes, labels = np.zeros(len(pruned), np.int64), np.zeros(len(pruned), np.int64)
    for f in range(1, len(pruned)):
        sizes[f] = sizes[pruned[f]] + 1
        labels[f] = labels[pruned[f]] | (1 << label[f])
    return sizes, labels


@njit(cache=True, nogil=True)
def _interleave(
    chains: np.ndarray, pruned: np.ndarray, sizes: np.ndarray, bundles: np.ndarray
) -> np.ndarray:
    """The subforest in each column. What is computed past the end of a chain is never read."""
    held = np.zeros(bundles[-1], np.int64)
    for chain, f in enumerate(chains):
        while f:
            held[bundles[chain // LANES] + sizes[f] * LANES + chain % LANES] = f
            f = np.int64(pruned[f])
    return held
