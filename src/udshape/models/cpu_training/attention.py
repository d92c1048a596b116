"""The backward pass of `cpu/attention.py`."""

import numpy as np

# Compiled into this file: clear __pycache__ after a change, as Numba watches one file at a time.
from udshape.models.cpu.attention import dot_products, kernel, mix, new_scores, new_scratch, softmax


@kernel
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
        weights, d_scores = new_scores(n_words), new_scores(n_words)
        scratch, means = new_scratch(n_words, head_width), np.empty_like(weights[0])
        for query in range(0, width, head_width):
            key, value = width + query, 2 * width + query
            dot_products(weights, words[:, key : key + head_width], words, query, scratch)
            softmax(weights, scale)
            dot_products(d_scores, words[:, value : value + head_width], d_out, query, scratch)
            _softmax_backward(d_scores, weights, scale, means)
            mix(d_words, value, weights[:, :n_words], d_out, query, head_width, scratch)
            mix(d_words, key, d_scores[:, :n_words], words, query, head_width, scratch)
            mix(d_words, query, d_scores.T[:n_words], words, key, head_width, scratch)
    return d_projected


@kernel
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
