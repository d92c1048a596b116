"""Attention within each tree of a batch whose words follow each other without padding."""

import numpy as np
from numba import njit

# Compiled into this file: clear __pycache__ after a change, as Numba watches one file at a time.
from udshape.models.cpu.products import TILE_COLUMNS, fill_columns

# A polynomial for 2**x on [-1/2, 1/2], highest power first. It errs by float32's rounding.
_POWER_OF_TWO = tuple(
    np.polynomial.Chebyshev.interpolate(np.exp2, 6, domain=[-0.5, 0.5])
    .convert(kind=np.polynomial.Polynomial)
    .coef[::-1]
    .astype(np.float32)
)
_LOG2_E = np.float32(np.log2(np.e))
# Smaller weights change no sum, and their products would be subnormal numbers, which are slow.
_LEAST_EXPONENT = np.float32(-60)


@njit(inline="always")
def exp_of_negative(x: np.float32) -> np.float32:
    """e**x for x <= 0. Unlike a call to the C library, a loop over this is vectorised."""
    exponent = max(x * _LOG2_E, _LEAST_EXPONENT)
    whole = np.rint(exponent)
    power = np.float32(0)
    for coefficient in _POWER_OF_TWO:
        power = power * (exponent - whole) + coefficient
    two_to_the_whole = np.int32((np.int32(whole) + 127) << 23).view(np.float32)  # by its bits
    return power * two_to_the_whole


@njit(cache=True, nogil=True, fastmath={"contract", "nnan", "nsz"}, error_model="numpy")
def attend(projected: np.ndarray, offsets: np.ndarray, n_heads: int) -> np.ndarray:
    """softmax(Q K^T) V for each tree and head, as words x H.

    A row of `projected` is a word's query (already scaled), key and value. Tree i has the rows
    from offsets[i] to offsets[i + 1].
    """
    width = projected.shape[1] // 3
    head_width = width // n_heads
    attended = np.empty((len(projected), width), np.float32)
    queries = np.zeros((head_width + 1, TILE_COLUMNS), np.float32)  # a panel, with no bias
    mixed = np.empty((TILE_COLUMNS, TILE_COLUMNS), np.float32)  # queries x part of a value
    highest, totals = np.empty(TILE_COLUMNS, np.float32), np.empty(TILE_COLUMNS, np.float32)
    n_panels = -(-head_width // TILE_COLUMNS)

    for tree in range(len(offsets) - 1):
        words = projected[offsets[tree] : offsets[tree + 1]]
        weights = np.empty((len(words), TILE_COLUMNS), np.float32)  # keys x queries
        values = np.zeros((n_panels, len(words) + 1, TILE_COLUMNS), np.float32)
        for start in range(0, width, head_width):
            keys = words[:, width + start : width + start + head_width]
            for panel in range(n_panels):  # this head's values, as panels
                done = panel * TILE_COLUMNS
                for word in range(len(words)):
                    value = words[word, 2 * width + start + done :]
                    for i in range(min(TILE_COLUMNS, head_width - done)):
                        values[panel, word, i] = value[i]

            # A tile's width of queries at a time, as columns, so that softmax runs across lanes.
            for first in range(0, len(words), TILE_COLUMNS):
                n_queries = min(TILE_COLUMNS, len(words) - first)
                for query in range(n_queries):
                    row = words[first + query, start:]
                    for i in range(head_width):
                        queries[i, query] = row[i]
                fill_columns(weights, keys, queries, 0)
                _exponentiate(weights, highest, totals)
                for panel in range(n_panels):
                    done = panel * TILE_COLUMNS
                    fill_columns(mixed, weights.T[:n_queries], values[panel], 0)
                    for query in range(n_queries):
                        row = attended[offsets[tree] + first + query, start + done :]
                        scale = np.float32(1) / totals[query]
                        for i in range(min(TILE_COLUMNS, head_width - done)):
                            row[i] = mixed[query, i] * scale
    return attended


@njit(cache=True, nogil=True, fastmath={"contract", "nnan", "nsz"})
def _exponentiate(scores: np.ndarray, highest: np.ndarray, totals: np.ndarray) -> None:
    """Turn each column into the numerators of its softmax, and put their sum in `totals`."""
    n_keys, n_queries = scores.shape
    for query in range(n_queries):
        highest[query], totals[query] = scores[0, query], 0
    for key in range(n_keys):
        for query in range(n_queries):
            highest[query] = max(highest[query], scores[key, query])
    for key in range(n_keys):
        for query in range(n_queries):
            scores[key, query] = exp_of_negative(scores[key, query] - highest[query])
            totals[query] += scores[key, query]
