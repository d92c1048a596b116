"""The ten node features of the paper's Supplement B."""

import numpy as np

from udshape.compiling import compiled
from udshape.trees.forest import Forest

N_FEATURES = 10
(
    ORDER,  # place in depth-first order
    POSITION,  # place in the sentence
    PARENT,  # the head's place in depth-first order; the root points at itself
    DEPTH,
    SIDE,  # ROOT, BEFORE or AFTER its head
    ARITY,  # number of dependents
    N_SIBLINGS,
    SIBLING_RANK,  # place among the head's dependents
    LENGTH,  # of the sentence
    ROOT_POSITION,
) = range(N_FEATURES)
ROOT, BEFORE, AFTER = range(3)


def node_features(forest: Forest) -> np.ndarray:
    """One int16 row a word, counted from 0. Each tree's rows are in depth-first order."""
    return _features(forest.heads, forest.offsets)


def head_rows(features: np.ndarray) -> np.ndarray:
    """For each row of `features`, the row of its head."""
    return np.arange(len(features)) - features[:, ORDER] + features[:, PARENT]


@compiled()
def _features(heads: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    features = np.zeros((len(heads), N_FEATURES), np.int16)
    for tree in range(len(offsets) - 1):
        start = offsets[tree]
        length = offsets[tree + 1] - start
        # Indexed by word number, with 0 above the root.
        scratch = np.zeros((5, length + 1), np.int64)
        first_child, next_sibling, arity = scratch[0], scratch[1], scratch[2]
        order, visited = scratch[3], scratch[4]
        for word in range(length, 0, -1):
            head = heads[start + word - 1]
            next_sibling[word] = first_child[head]
            first_child[head] = word
            arity[head] += 1

        word = first_child[0]
        for step in range(length):
            head = heads[start + word - 1]
            order[word] = step
            row = features[start + step]
            row[ORDER] = step
            row[POSITION] = word - 1
            row[ARITY] = arity[word]
            row[N_SIBLINGS] = arity[head] - 1
            row[SIBLING_RANK] = visited[head]
            row[LENGTH] = length
            row[ROOT_POSITION] = first_child[0] - 1
            if head:
                row[PARENT] = order[head]
                row[DEPTH] = features[start + order[head], DEPTH] + 1
                row[SIDE] = BEFORE if word < head else AFTER
            visited[head] += 1

            # Go down if possible, and otherwise up to the nearest word with a later sibling.
            if first_child[word]:
                word = first_child[word]
            else:
                while word and not next_sibling[word]:
                    word = heads[start + word - 1]
                word = next_sibling[word]
    return features
