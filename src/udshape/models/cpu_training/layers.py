"""The layers of `transformer.py`, each of which returns its output and its backward pass.

A backward pass takes the gradient of the output. It writes the gradients of the layer's weights,
and returns the gradient of the input.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from udshape.models.checkpoints import Arrays
from udshape.models.cpu.rows import normalize
from udshape.models.cpu_training import rows

Backward = Callable[[np.ndarray], np.ndarray]
Pass = tuple[np.ndarray, Backward]


@dataclass
class Layers:
    """States are (trees * words) x H, with each tree padded to the longest."""

    weights: Arrays
    gradients: Arrays

    def linear(self, name: str, x: np.ndarray, n_outputs: int | None = None) -> Pass:
        """With `n_outputs`, the later outputs are left out."""
        weight, bias = (self.weights[f"{name}.{key}"][:n_outputs] for key in ("weight", "bias"))
        out = x @ weight.T
        rows.add_to_rows(out, bias)

        def backward(d_out: np.ndarray) -> np.ndarray:
            d_weight, d_bias = self.gradients[f"{name}.weight"], self.gradients[f"{name}.bias"]
            np.matmul(d_out.T, x, out=d_weight[:n_outputs])
            rows.sum_rows(d_out, d_bias[:n_outputs])
            if n_outputs is not None:
                d_weight[n_outputs:] = d_bias[n_outputs:] = 0
            return d_out @ weight

        return out, backward

    def norm(self, name: str, x: np.ndarray) -> tuple[np.ndarray, Callable[..., np.ndarray]]:
        """Its backward pass adds to `d_x`, the gradient that reaches x around the layer."""
        gain, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        normal, scales = normalize(x)

        def backward(d_out: np.ndarray, d_x: np.ndarray) -> np.ndarray:
            d_gain, d_shift = self.gradients[f"{name}.weight"], self.gradients[f"{name}.bias"]
            rows.norm_backward(d_out, normal, scales, gain, d_gain, d_shift, d_x)
            return d_x

        return rows.scale_and_shift(normal, gain, shift), backward

    def attention(self, layer: str, x: np.ndarray, lengths: np.ndarray, n_heads: int) -> Pass:
        normal, norm_backward = self.norm(f"{layer}.attention_norm", x)
        projected, project_backward = self.linear(f"{layer}.query_key_value", normal)
        attended, attend_backward = _attend(projected, lengths, n_heads)
        out, output_backward = self.linear(f"{layer}.attention_output", attended)
        out += x

        def backward(d_out: np.ndarray) -> np.ndarray:
            return norm_backward(project_backward(attend_backward(output_backward(d_out))), d_out)

        return out, backward

    def feedforward(self, layer: str, x: np.ndarray) -> Pass:
        normal, norm_backward = self.norm(f"{layer}.feedforward.0", x)
        inner, expand_backward = self.linear(f"{layer}.feedforward.1", normal)
        rows.relu(inner)
        out, contract_backward = self.linear(f"{layer}.feedforward.3", inner)
        out += x

        def backward(d_out: np.ndarray) -> np.ndarray:
            d_inner = contract_backward(d_out)
            rows.relu_backward(d_inner, inner)
            return norm_backward(expand_backward(d_inner), d_out)

        return out, backward


def _attend(projected: np.ndarray, lengths: np.ndarray, n_heads: int) -> Pass:
    """softmax(Q K^T / sqrt(width of a head)) V. A row of `projected` is a query, key and value."""
    n_rows, width = len(projected), projected.shape[1] // 3
    head_width = width // n_heads
    scale = np.float32(head_width**-0.5)

    def by_head(states: np.ndarray) -> np.ndarray:
        """For each H columns, a view of them as trees x heads x words x head_width."""
        shape = (len(lengths), n_rows // len(lengths), -1, n_heads, head_width)
        return states.reshape(shape).transpose(2, 0, 3, 1, 4)

    query, key, value = by_head(projected)
    weights = key @ query.swapaxes(2, 3)  # keys x queries, so that softmax runs across lanes
    rows.softmax(weights, lengths, scale)
    attended = np.empty((n_rows, width), np.float32)
    np.matmul(weights.swapaxes(2, 3), value, out=by_head(attended)[0])

    def backward(d_attended: np.ndarray) -> np.ndarray:
        d_projected = np.empty_like(projected)
        (d_out,), (d_query, d_key, d_value) = by_head(d_attended), by_head(d_projected)
        np.matmul(weights, d_out, out=d_value)
        d_scores = value @ d_out.swapaxes(2, 3)
        rows.softmax_backward(d_scores, weights, scale)
        np.matmul(d_scores, query, out=d_key)
        np.matmul(d_scores.swapaxes(2, 3), key, out=d_query)
        return d_projected

    return attended, backward
