"""Attention within each tree of a batch whose words follow each other without padding."""

import numpy as np

from udshape.compiling import compiled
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


@compiled(inline="always")
def exp_of_negative(x: np.float32) -> np.float32:
    """e**x for x <= 0. Unlike a call to the C library, a loop over this is vectorised."""
    exponent = max(x * _LOG2_E, _LEAST_EXPONENT)
    whole = np.rint(exponent)
    power = np.float32(0)
    for coefficient in _POWER_OF_TWO:
        power = power * (exponent - whole) + coefficient
    two_to_the_whole = np.int32((np.int32(whole) + 127) << 23).view(np.float32)  # by its bits
    return power * two_to_the_whole


_kernel = compiled(fastmath={"contract", "nnan", "nsz"}, error_model="numpy")


@_kernel
def attend(projected: np.ndarray, offsets: np.ndarray, n_heads: int) -> np.ndarray:
    """softmax(Q K^T / sqrt(width of a head)) V for each tree and head, as words x H.

    A row of `projected` is a word's query, key and value. Tree i has the rows from offsets[i] to
    offsets[i + 1].
    """
    width = projected.shape[1] // 3
    head_width = width // n_heads
    attended = np.empty((len(projected), width), np.float32)
    for tree in range(len(offsets) - 1):
        words = projected[offsets[tree] : offsets[tree + 1]]
        out = attended[offsets[tree] : offsets[tree + 1]]
        weights, scratch = _new_scores(len(words)), _new_scratch(len(words), head_width)
        for query in range(0, width, head_width):  # the first of a head's columns
            key, value = width + query, 2 * width + query
            _dot_products(weights, words[:, key : key + head_width], words, query, scratch)
            _softmax(weights, np.float32(head_width**-0.5))
            _mix(out, query, weights.T[: len(words)], words, value, head_width, scratch)
    return attended


@_kernel
def _new_scores(n_words: int) -> np.ndarray:
    """Keys x queries, so that softmax runs across lanes. The columns fill whole tiles."""
    return np.empty((n_words, -(-n_words // TILE_COLUMNS) * TILE_COLUMNS), np.float32)


@_kernel
def _new_scratch(n_words: int, head_width: int) -> np.ndarray:
    """Room for a panel, and for a tile's width of results."""
    return np.zeros((2, max(n_words, head_width) + 1, TILE_COLUMNS), np.float32)


@_kernel
def _dot_products(
    out: np.ndarray, left: np.ndarray, words: np.ndarray, column: int, scratch: np.ndarray
) -> None:
    """Set `out` to left @ words[:, column : column + left.shape[1]].T."""
    n_terms, panel = left.shape[1], scratch[0]
    for i in range(TILE_COLUMNS):
        panel[n_terms, i] = 0  # no bias
    for first in range(0, len(words), TILE_COLUMNS):
        for word in range(min(TILE_COLUMNS, len(words) - first)):
            for i in range(n_terms):
                panel[i, word] = words[_from(first) + word, _from(column) + i]
        fill_columns(out, left, panel, first)


@_kernel
def _mix(
    out: np.ndarray,
    out_column: int,
    weights: np.ndarray,
    words: np.ndarray,
    column: int,
    width: int,
    scratch: np.ndarray,
) -> None:
    """Set `width` columns of `out` to `weights` times as many columns of `words`."""
    panel, mixed = scratch[0], scratch[1]
    for i in range(TILE_COLUMNS):
        panel[len(words), i] = 0  # no bias
    for done in range(0, width, TILE_COLUMNS):
        n_columns = min(TILE_COLUMNS, width - done)
        source, target = _from(column + done), _from(out_column + done)
        for word in range(len(words)):
            for i in range(n_columns):
                panel[word, i] = words[word, source + i]
        fill_columns(mixed, weights, panel, 0)
        for word in range(len(words)):
            for i in range(n_columns):
                out[word, target + i] = mixed[word, i]


@compiled(inline="always")
def _from(column: int) -> int:
    """Numba allows for a negative index unless it can rule one out, and that is slow."""
    return max(column, 0)


@_kernel
def _softmax(scores: np.ndarray, scale: np.float32) -> None:
    """Turn each column into the softmax of `scale` times it."""
    n_keys, n_queries = scores.shape
    highest, totals = scores[0].copy(), np.zeros(n_queries, np.float32)
    for key in range(n_keys):
        for query in range(n_queries):
            highest[query] = max(highest[query], scores[key, query])
    for key in range(n_keys):
        for query in range(n_queries):
            scores[key, query] = exp_of_negative((scores[key, query] - highest[query]) * scale)
            totals[query] += scores[key, query]
    for query in range(n_queries):
        totals[query] = np.float32(1) / totals[query]
    for key in range(n_keys):
        for query in range(n_queries):
            scores[key, query] *= totals[query]


@_kernel
def attend_backward(
    d_attended: np.ndarray, projected: np.ndarray, offsets: np.ndarray, n_heads: int
) -> np.ndarray:
    """The gradient of `projected`. The attention weights are computed again, and not stored."""
    width = projected.shape[1] // 3
    head_width = width // n_heads
    scale = np.float32(head_width**-0.5)
    d_projected = np.empty(projected.shape, np.float32)
    for tree in range(len(offsets) - 1):
        start, stop = offsets[tree], offsets[tree + 1]
        words, d_words = projected[start:stop], d_projected[start:stop]
        d_out, n_words = d_attended[start:stop], stop - start
        weights, d_scores = _new_scores(n_words), _new_scores(n_words)
        scratch, means = _new_scratch(n_words, head_width), np.empty_like(weights[0])
        for query in range(0, width, head_width):
            key, value = width + query, 2 * width + query
            _dot_products(weights, words[:, key : key + head_width], words, query, scratch)
            _softmax(weights, scale)
            _dot_products(d_scores, words[:, value : value + head_width], d_out, query, scratch)
            _softmax_backward(d_scores, weights, scale, means)
            _mix(d_words, value, weights[:, :n_words], d_out, query, head_width, scratch)
            _mix(d_words, key, d_scores[:, :n_words], words, query, head_width, scratch)
            _mix(d_words, query, d_scores.T[:n_words], words, key, head_width, scratch)
    return d_projected


@_kernel
def _softmax_backward(
    d_weights: np.ndarray, weights: np.ndarray, scale: np.float32, means: np.ndarray
) -> None:
    """Turn the gradient of softmax's result into that of its scores."""
    for query in range(len(means)):
        means[query] = 0
    for key in range(len(weights)):
        for query in range(len(means)):
            means[query] += d_weights[key, query] * weights[key, query]
    for key in range(len(weights)):
        for query in range(len(means)):
            centred = d_weights[key, query] - means[query]
            d_weights[key, query] = centred * weights[key, query] * scale
