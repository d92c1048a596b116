"""Summing partial gradients, and AdamW with torch's defaults, on flat arrays."""

import numpy as np

from udshape.compiling import compiled

_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8
# The moments of a table row that is seldom used decay into subnormal numbers, which are many
# times slower. Beside epsilon, moments this small move no weight.
_NEGLIGIBLE = np.float32(1e-30)


@compiled()
def sum_parts(parts: np.ndarray, start: int, out: np.ndarray) -> None:
    """Set `out` to the sum of the rows of `parts`, from the column `start` on."""
    for first in range(0, len(out), 2048):  # a block of sums stays in the nearest cache
        block = out[first : first + 2048]
        for i in range(len(block)):
            block[i] = 0
        for part in range(len(parts)):
            terms = parts[part, start + first :]
            for i in range(len(block)):
                block[i] += terms[i]


@compiled(fastmath={"contract"}, error_model="numpy")
def adamw(
    weights: np.ndarray,
    gradient: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    clipping: float,
    rate: float,
    decay: float,
    step: int,
) -> None:
    """Take step number `step`, counted from 1, along `clipping` times `gradient`."""
    shrink = np.float32(1 - rate * decay)
    step_size = np.float32(rate / (1 - _BETA1**step))
    unbias, zero = np.float32((1 - _BETA2**step) ** -0.5), np.float32(0)
    for i in range(len(weights)):
        slope = gradient[i] * np.float32(clipping)
        mean = np.float32(_BETA1) * means[i] + np.float32(1 - _BETA1) * slope
        square = np.float32(_BETA2) * squares[i] + np.float32(1 - _BETA2) * slope * slope
        means[i] = zero if abs(mean) < _NEGLIGIBLE else mean
        squares[i] = zero if square < _NEGLIGIBLE else square
        move = step_size * mean / (np.sqrt(square) * unbias + np.float32(_EPSILON))
        weights[i] = weights[i] * shrink - move
