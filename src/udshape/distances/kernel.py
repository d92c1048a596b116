"""Collins and Duffy's subset tree kernel, and the distance that it induces.

K(a, b) sums D(m, n) over all pairs of nodes. D is 0 unless m and n have the same production,
and then DECAY * prod(1 + D(child of m, child of n)). A production is a node's label with its
children's labels; a leaf, like a terminal, has none.
"""

import numpy as np
from numba import njit

from udshape.trees.features import ARITY, BEFORE, SIBLING_RANK, SIDE, head_rows, node_features
from udshape.trees.forest import MAX_SENTENCE_WORDS, Forest, offsets_of

DECAY = 0.4


def kernel_matrix(a: Forest, b: Forest) -> np.ndarray:
    return _all_pairs(*_inner_nodes(a), *_inner_nodes(b))


def kernel_distances(a: Forest, b: Forest) -> np.ndarray:
    """sqrt(K(x, x) + K(y, y) - 2 K(x, y)) for each x in `a` and y in `b`."""
    ours, theirs = _inner_nodes(a), _inner_nodes(b)
    squared = _own(*ours)[:, None] + _own(*theirs) - 2 * _all_pairs(*ours, *theirs)
    return np.sqrt(np.maximum(squared, 0))


def _inner_nodes(forest: Forest) -> tuple[np.ndarray, np.ndarray]:
    """Rows of (production, head within the tree's rows, rank among siblings), and offsets."""
    features = node_features(forest).astype(np.int64)
    heads, is_inner = head_rows(features), features[:, ARITY] > 0
    # Dependents before a head come first, so two counts give the children's labels.
    n_before = np.bincount(heads[features[:, SIDE] == BEFORE], minlength=len(features))
    production = (n_before * MAX_SENTENCE_WORDS + features[:, ARITY]) * 3 + features[:, SIDE]
    number = offsets_of(is_inner)
    offsets = number[forest.offsets]
    head = number[heads] - np.repeat(offsets[:-1], forest.lengths)
    return np.column_stack([production, head, features[:, SIBLING_RANK]])[is_inner], offsets


@njit(cache=True, nogil=True)
def _kernel(x: np.ndarray, y: np.ndarray, products: np.ndarray) -> float:
    """Children come before heads here, and multiply their 1 + D into the heads' `products`."""
    products[: len(x), : len(y)] = 1
    total = 0.0
    for m in range(len(x) - 1, -1, -1):
        for n in range(len(y) - 1, -1, -1):
            if x[m, 0] == y[n, 0]:
                common = DECAY * products[m, n]
                total += common
                if m and x[m, 2] == y[n, 2]:
                    products[x[m, 1], y[n, 1]] *= 1 + common
    return total


@njit(cache=True, nogil=True)
def _all_pairs(a: np.ndarray, a_at: np.ndarray, b: np.ndarray, b_at: np.ndarray) -> np.ndarray:
    products = np.empty((MAX_SENTENCE_WORDS, MAX_SENTENCE_WORDS))
    kernels = np.empty((len(a_at) - 1, len(b_at) - 1))
    for i, j in np.ndindex(kernels.shape):
        kernels[i, j] = _kernel(a[a_at[i] : a_at[i + 1]], b[b_at[j] : b_at[j + 1]], products)
    return kernels


@njit(cache=True, nogil=True)
def _own(a: np.ndarray, at: np.ndarray) -> np.ndarray:
    products = np.empty((MAX_SENTENCE_WORDS, MAX_SENTENCE_WORDS))
    kernels = np.empty(len(at) - 1)
    for i in range(len(kernels)):
        kernels[i] = _kernel(a[at[i] : at[i + 1]], a[at[i] : at[i + 1]], products)
    return kernels
