"""The steps of a network that go through a batch row by row."""

import math

import numpy as np

from udshape.compiling import compiled
from udshape.interrupts import interruptible
from udshape.trees.features import DEPTH, LENGTH, N_SIBLINGS, ORDER, SIBLING_RANK

_EPSILON = np.float32(1e-5)  # as in torch's LayerNorm


@interruptible
@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def normalize(states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """LayerNorm without its weight and bias, and the factor that scaled each centred row."""
    n_rows, width = states.shape
    normal, scales = np.empty((n_rows, width), np.float32), np.empty(n_rows, np.float32)
    for row in range(n_rows):
        total = squares = np.float32(0)
        for i in range(width):
            total += states[row, i]
        mean = total / np.float32(width)
        for i in range(width):
            squares += (states[row, i] - mean) * (states[row, i] - mean)
        scales[row] = scale = np.float32(1) / np.sqrt(squares / np.float32(width) + _EPSILON)
        for i in range(width):
            normal[row, i] = (states[row, i] - mean) * scale
    return normal, scales


@compiled()
def look_up(tables: np.ndarray, features: np.ndarray) -> np.ndarray:
    """For each word, the sum over its features f of tables[f, value of f]."""
    sums = np.empty((len(features), tables.shape[2]), np.float32)
    for word in range(len(features)):
        for i in range(tables.shape[2]):
            sums[word, i] = 0
        # Models have 10 or 15 features. Adding five rows at once spares most loads and stores.
        for f in range(0, len(tables), 5):
            a, b, c, d, e = features[word, f : f + 5]
            for i in range(tables.shape[2]):
                first = tables[f, a, i] + tables[f + 1, b, i]
                rest = tables[f + 2, c, i] + tables[f + 3, d, i] + tables[f + 4, e, i]
                sums[word, i] += first + rest
    return sums


@compiled(fastmath={"contract"})
def scale_rows(rows: np.ndarray, scales: np.ndarray, bias: np.ndarray) -> None:
    """Multiply each row by its scale, and add `bias`."""
    for row in range(len(rows)):
        scale = scales[row]
        for i in range(len(bias)):
            rows[row, i] = rows[row, i] * scale + bias[i]


@compiled()
def relu(x: np.ndarray) -> None:
    flat = x.ravel()
    for i in range(len(flat)):
        flat[i] = max(flat[i], np.float32(0))


@compiled()
def sum_by_tree(states: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(offsets) - 1, states.shape[1]), np.float32)
    for tree in range(len(sums)):
        for row in states[offsets[tree] : offsets[tree + 1]]:
            for i in range(len(row)):
                sums[tree, i] += row[i]
    return sums


@compiled()
def gelu(x: np.ndarray) -> np.ndarray:
    out = np.empty(x.shape, np.float32)
    for row in range(len(x)):
        for i in range(x.shape[1]):
            out[row, i] = x[row, i] * (1 + math.erf(x[row, i] * np.float32(0.5**0.5))) / 2
    return out


def with_ted_features(features: np.ndarray) -> np.ndarray:
    """The node features, followed by the five that `TedNetwork` adds."""
    depth, length, order = features[:, DEPTH], features[:, LENGTH], features[:, ORDER]
    size = _subtree_sizes(depth)
    end = order + size
    later_siblings = features[:, N_SIBLINGS] - features[:, SIBLING_RANK]
    more = [size, length - order, length - end, later_siblings, end - depth]
    return np.column_stack([features, *more])


@compiled()
def _subtree_sizes(depths: np.ndarray) -> np.ndarray:
    """In depth-first order, a subtree ends before the next word that is no deeper than its top."""
    sizes = np.empty(len(depths), np.int16)
    for word in range(len(depths) - 1, -1, -1):
        end = word + 1
        while end < len(depths) and depths[end] > depths[word]:
            end += sizes[end]
        sizes[word] = end - word
    return sizes
