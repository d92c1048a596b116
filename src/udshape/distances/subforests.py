"""Numbering the distinct subforests that Zhang and Shasha's recurrence visits."""

from typing import NamedTuple

import numpy as np
from numba import njit

from udshape.trees.features import (
    DEPTH,
    N_SIBLINGS,
    ORDER,
    SIBLING_RANK,
    SIDE,
    head_rows,
    node_features,
)
from udshape.trees.forest import Forest, offsets_of
from udshape.trees.phrases import subtree_sizes


class Postorder(NamedTuple):
    """Trees as their nodes in postorder. A keyroot is a root, or a child that is not first."""

    labels: np.ndarray
    sizes: np.ndarray
    is_keyroot: np.ndarray
    offsets: np.ndarray

    def work(self) -> np.ndarray:
        """For each offset, the subforests in the trees before it, repeats included."""
        return offsets_of(self.sizes * self.is_keyroot)[self.offsets]


class Subforests(NamedTuple):
    """Distinct subforests, each numbered after its parts; 0 is the empty one.

    Of a subforest's last tree, `label` is the root's label and `children` the forest below
    that root. `pruned` is the subforest without that root, and `rest` without the whole tree.
    """

    pruned: np.ndarray
    rest: np.ndarray
    children: np.ndarray
    label: np.ndarray
    of_tree: np.ndarray  # the number of each whole tree


def both_directions(forest: Forest, *, signed: bool) -> tuple[Postorder, Postorder]:
    """The trees as they are, and their mirror images."""
    features = node_features(forest)
    order, rank = features[:, ORDER], features[:, SIBLING_RANK]
    labels = (features[:, SIDE] * signed).astype(np.uint8)
    sizes = subtree_sizes(head_rows(features))
    rows = np.arange(len(features))

    forward = np.empty_like(rows)
    forward[rows + sizes - 1 - features[:, DEPTH]] = rows
    mirrored = np.repeat(forest.offsets[1:], forest.lengths) - 1 - order
    not_first = (order == 0) | (rank > 0)
    not_last = (order == 0) | (rank < features[:, N_SIBLINGS])
    return (
        Postorder(labels[forward], sizes[forward], not_first[forward], forest.offsets),
        Postorder(labels[mirrored], sizes[mirrored], not_last[mirrored], forest.offsets),
    )


def subforests(trees: Postorder, chosen: slice) -> Subforests:
    offsets = trees.offsets[chosen.start : chosen.stop + 1]
    return Subforests(*_number(trees.labels, trees.sizes, trees.is_keyroot, offsets))


@njit(cache=True, nogil=True)
def _number(
    labels: np.ndarray, sizes: np.ndarray, is_keyroot: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    start, end = offsets[0], offsets[-1]
    capacity = 1
    for node in range(start, end):
        capacity += sizes[node] * is_keyroot[node]
    parts = np.zeros((4, capacity), np.uint32)
    pruned, rest, children, label = parts[0], parts[1], parts[2], parts[3]
    # A hash table with chaining, from (rest, children, label) to a number.
    bucket, chained = np.zeros(capacity, np.uint32), np.zeros(capacity, np.uint32)
    below = np.zeros(end - start, np.uint32)  # the forest under each node
    prefix = np.zeros(end - start + 1, np.uint32)  # the current keyroot's nodes before each node
    of_tree = np.zeros(len(offsets) - 1, np.uint32)
    count, tree = 1, 0
    for keyroot in range(end - start):
        if not is_keyroot[start + keyroot]:
            continue
        first = keyroot - sizes[start + keyroot] + 1
        prefix[first] = 0
        for node in range(first, keyroot + 1):
            leftmost = node - sizes[start + node] + 1
            if leftmost == first:
                below[node] = prefix[node]
            key = prefix[leftmost], below[node], labels[start + node]
            slot = (np.int64(key[0]) * 1_000_003 + np.int64(key[1]) * 7919) % capacity
            found = bucket[slot]
            while found and (rest[found], children[found], label[found]) != key:
                found = chained[found]
            if not found:
                found = np.uint32(count)
                count += 1
                pruned[found] = prefix[node]
                rest[found], children[found], label[found] = key
                chained[found], bucket[slot] = bucket[slot], found
            prefix[node + 1] = found
        if start + keyroot + 1 == offsets[tree + 1]:
            of_tree[tree] = prefix[keyroot + 1]
            tree += 1
    return pruned[:count], rest[:count], children[:count], label[:count], of_tree
