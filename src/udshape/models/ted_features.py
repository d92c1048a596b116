"""Five more node features, which help to align two trees from their ends as from their starts."""

import numpy as np

from udshape.trees.features import (
    DEPTH,
    LENGTH,
    N_FEATURES,
    N_SIBLINGS,
    ORDER,
    SIBLING_RANK,
    head_rows,
)
from udshape.trees.phrases import subtree_sizes

N_TED_FEATURES = N_FEATURES + 5


def with_ted_features(features: np.ndarray) -> np.ndarray:
    """After a word's node features: the size of its subtree, the words from it on and those after
    its subtree (in depth-first order), its later siblings, and its place in post-order.
    """
    depth, length, order = features[:, DEPTH], features[:, LENGTH], features[:, ORDER]
    size = subtree_sizes(head_rows(features)).astype(features.dtype)
    end = order + size
    later_siblings = features[:, N_SIBLINGS] - features[:, SIBLING_RANK]
    more = [size, length - order, length - end, later_siblings, end - depth]
    return np.column_stack([features, *more])
