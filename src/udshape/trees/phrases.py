"""Subtrees as trees of their own."""

import numpy as np

from udshape.compiling import compiled
from udshape.trees.features import ORDER, POSITION, head_rows, node_features
from udshape.trees.forest import Forest
from udshape.trees.heads import offsets_of


@compiled()
def subtree_sizes(heads: np.ndarray) -> np.ndarray:
    """The number of words in each node's subtree. `heads` is as `head_rows` gives it."""
    sizes = np.ones(len(heads), np.int32)
    for row in range(len(heads) - 1, -1, -1):
        if heads[row] != row:
            sizes[heads[row]] += sizes[row]
    return sizes


def phrases(forest: Forest, min_words: int) -> Forest:
    """Every subtree of `min_words` or more, other than the whole sentences."""
    features = node_features(forest)
    heads = head_rows(features)
    sizes = subtree_sizes(heads)
    tops = np.flatnonzero((sizes >= min_words) & (features[:, ORDER] > 0))
    offsets = offsets_of(sizes[tops])
    # In depth-first order a subtree is a run of rows, starting at its top.
    starts = np.repeat(offsets[:-1], sizes[tops])
    top = np.repeat(tops, sizes[tops])
    rows = top + np.arange(offsets[-1]) - starts
    in_word_order = np.lexsort((features[rows, POSITION], starts))
    number = np.argsort(in_word_order) - starts + 1  # of each word in its phrase
    new_heads = np.where(rows == top, 0, number[starts + np.maximum(heads[rows] - top, 0)])
    return Forest.from_arrays(new_heads[in_word_order].astype(np.int16), offsets, "phrase")
