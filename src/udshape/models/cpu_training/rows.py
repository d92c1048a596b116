"""The row-by-row steps of a training pass. A name that starts with `d_` holds a gradient."""

import numpy as np

from udshape.compiling import compiled
from udshape.models.cpu.attention import exp_of_negative

_kernel = compiled(fastmath={"reassoc", "contract"}, error_model="numpy")


@_kernel
def scale_and_shift(normal: np.ndarray, gain: np.ndarray, shift: np.ndarray) -> np.ndarray:
    out = np.empty(normal.shape, np.float32)
    for row in range(len(normal)):
        for i in range(len(gain)):
            out[row, i] = normal[row, i] * gain[i] + shift[i]
    return out


@_kernel
def norm_backward(
    d_out: np.ndarray,
    normal: np.ndarray,
    scales: np.ndarray,
    gain: np.ndarray,
    d_gain: np.ndarray,
    d_shift: np.ndarray,
    d_in: np.ndarray,
) -> None:
    """Set the gradients of a LayerNorm's gain and shift, and add that of its input to `d_in`."""
    width = len(gain)
    for i in range(width):
        d_gain[i] = d_shift[i] = 0
    for row in range(len(normal)):
        mean = slope = np.float32(0)
        for i in range(width):
            mean += d_out[row, i] * gain[i]
            slope += d_out[row, i] * gain[i] * normal[row, i]
        mean, slope, scale = mean / np.float32(width), slope / np.float32(width), scales[row]
        for i in range(width):
            d_in[row, i] += scale * (d_out[row, i] * gain[i] - mean - normal[row, i] * slope)
        for i in range(width):
            d_gain[i] += d_out[row, i] * normal[row, i]
            d_shift[i] += d_out[row, i]


@_kernel
def sum_rows(rows: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = 0
    for row in range(len(rows)):
        for i in range(len(out)):
            out[i] += rows[row, i]


@_kernel
def relu_backward(d_out: np.ndarray, out: np.ndarray) -> None:
    d_flat, flat = d_out.ravel(), out.ravel()
    for i in range(len(flat)):
        d_flat[i] *= np.float32(flat[i] > 0)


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
        highest, wanted, total = scores[best], scores[targets[row]], np.float32(0)
        for i in range(n_choices[row]):
            scores[i] = exp_of_negative(scores[i] - highest)
            total += scores[i]
        loss += np.log(total) + (highest - wanted)
        share = np.float32(weight / total)
        for i in range(len(scores)):
            scores[i] = scores[i] * share if i < n_choices[row] else np.float32(0)
        scores[targets[row]] -= weight
    return weight * loss, n_right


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
