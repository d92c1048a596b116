"""The steps of a network that go through a batch row by row. NumPy has some, but is slower."""

import math

import numpy as np

from udshape.compiling import compiled
from udshape.models.cpu.attention import exp_of_negative

_EPSILON = np.float32(1e-5)  # as in torch's LayerNorm

_kernel = compiled(fastmath={"contract"}, error_model="numpy")
# Only loops that store nothing may reorder a sum. One that stores has a second, scalar version
# for arrays that lie close together, so its rounding would depend on their addresses.
_reduction = compiled(fastmath={"reassoc", "contract"}, error_model="numpy")


@_reduction
def _total(values: np.ndarray, stop: int) -> np.float32:
    total = np.float32(0)
    for i in range(stop):
        total += values[i]
    return total


@_reduction
def _mean_and_scale(states: np.ndarray, row: int) -> tuple[np.float32, np.float32]:
    """LayerNorm turns x into (x - mean) * scale, before its gain and shift."""
    width, total, squares = states.shape[1], np.float32(0), np.float32(0)
    for i in range(width):
        total += states[row, i]
    mean = total / np.float32(width)
    for i in range(width):
        squares += (states[row, i] - mean) * (states[row, i] - mean)
    return mean, np.float32(1) / np.sqrt(squares / np.float32(width) + _EPSILON)


@_kernel
def normalize(states: np.ndarray, gain: np.ndarray, shift: np.ndarray) -> np.ndarray:
    out = np.empty(states.shape, np.float32)
    for row in range(len(states)):
        mean, scale = _mean_and_scale(states, row)
        for i in range(len(gain)):
            out[row, i] = (states[row, i] - mean) * scale * gain[i] + shift[i]
    return out


@_reduction
def _level_and_slope(
    d_out: np.ndarray, row: int, gain: np.ndarray, normal: np.ndarray
) -> tuple[np.float32, np.float32]:
    """The line that a row's gradient follows over its normalised values. LayerNorm removes it."""
    level = slope = np.float32(0)
    for i in range(len(gain)):
        level += d_out[row, i] * gain[i]
        slope += d_out[row, i] * gain[i] * normal[i]
    return level / np.float32(len(gain)), slope / np.float32(len(gain))


@_kernel
def normalize_backward(
    d_out: np.ndarray,
    states: np.ndarray,
    gain: np.ndarray,
    d_gain: np.ndarray,
    d_shift: np.ndarray,
    d_states: np.ndarray,
) -> None:
    """Set the gradients of the gain and shift, and add that of the input to `d_states`."""
    width, normal = len(gain), np.empty_like(gain)
    d_gain[:] = d_shift[:] = 0
    for row in range(len(states)):
        mean, scale = _mean_and_scale(states, row)
        for i in range(width):
            normal[i] = (states[row, i] - mean) * scale
        level, slope = _level_and_slope(d_out, row, gain, normal)
        for i in range(width):
            d_states[row, i] += scale * (d_out[row, i] * gain[i] - level - normal[i] * slope)
        for i in range(width):
            d_gain[i] += d_out[row, i] * normal[i]
            d_shift[i] += d_out[row, i]


@_kernel
def scale_like(rows: np.ndarray, states: np.ndarray, bias: np.ndarray) -> None:
    """Scale each row as LayerNorm scales that row of `states`, and add `bias`."""
    for row in range(len(rows)):
        _, scale = _mean_and_scale(states, row)
        for i in range(len(bias)):
            rows[row, i] = rows[row, i] * scale + bias[i]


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


@_kernel
def add_to_tables(
    d_tables: np.ndarray, first: int, stop: int, values: np.ndarray, d_states: np.ndarray
) -> None:
    """The backward pass of `look_up`, for the features from `first` to `stop`."""
    for word in range(len(values)):
        for feature in range(first, stop):
            row = d_tables[feature, values[word, feature]]
            for i in range(len(row)):
                row[i] += d_states[word, i]


@compiled()
def relu(x: np.ndarray) -> None:
    flat = x.ravel()
    for i in range(len(flat)):
        flat[i] = max(flat[i], np.float32(0))


@_kernel
def relu_backward(d_out: np.ndarray, out: np.ndarray) -> None:
    d_flat, flat = d_out.ravel(), out.ravel()
    for i in range(len(flat)):
        d_flat[i] *= np.float32(flat[i] > 0)


@_kernel
def sum_rows(rows: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = 0
    for row in range(len(rows)):
        for i in range(len(out)):
            out[i] += rows[row, i]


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


@_kernel
def cross_entropy(
    logits: np.ndarray, n_choices: np.ndarray, targets: np.ndarray, weight: float
) -> tuple[float, int]:
    """`weight` times the rows' summed loss, and how many are right. `logits` become its gradient.

    Row i chooses among its first n_choices[i] columns.
    """
    loss, n_right = 0.0, 0
    for row in range(len(logits)):
        scores, best = logits[row], 0
        for i in range(n_choices[row]):
            if scores[i] > scores[best]:
                best = i
        n_right += best == targets[row]
        highest, wanted = scores[best], scores[targets[row]]
        for i in range(n_choices[row]):
            scores[i] = exp_of_negative(scores[i] - highest)
        total = _total(scores, n_choices[row])
        loss += np.log(total) + (highest - wanted)
        share = np.float32(weight / total)
        for i in range(len(scores)):
            scores[i] = scores[i] * share if i < n_choices[row] else np.float32(0)
        scores[targets[row]] -= weight
    return weight * loss, n_right
