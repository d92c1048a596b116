"""The layers of `transformer.py`, each of which returns its output and its backward pass.

A backward pass takes the gradient of the output. It writes the gradients of the layer's weights,
and returns the gradient of the input.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from udshape.models.checkpoints import Arrays
from udshape.models.cpu.attention import attend
from udshape.models.cpu.products import Linear
from udshape.models.cpu.rows import normalize, relu
from udshape.models.cpu_training import rows
from udshape.models.cpu_training.attention import attend_backward

Backward = Callable[[np.ndarray], np.ndarray]
Pass = tuple[np.ndarray, Backward]


class Products:
    """The linear layers of the encoder, laid out for fast products in both directions."""

    def __init__(self, weights: Arrays) -> None:
        self.forward, self.backward = {}, {}
        for key, weight in weights.items():
            if key.startswith("encoder.") and weight.ndim == 2:
                name = key.removesuffix(".weight")
                self.forward[name] = Linear(weight, weights[f"{name}.bias"])
                self.backward[name] = Linear(weight.T)

    def all(self) -> list[Linear]:
        return [*self.forward.values(), *self.backward.values()]


@dataclass
class Layers:
    """States are words x H, with no padding."""

    weights: Arrays
    products: Products
    gradients: Arrays

    def linear(self, name: str, x: np.ndarray) -> Pass:
        def backward(d_out: np.ndarray) -> np.ndarray:
            np.matmul(d_out.T, x, out=self.gradients[f"{name}.weight"])
            rows.sum_rows(d_out, self.gradients[f"{name}.bias"])
            return self.products.backward[name](d_out)

        return self.products.forward[name](x), backward

    def head(self, name: str, x: np.ndarray, n_outputs: int) -> Pass:
        """The first outputs of a linear layer."""
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

        def backward(d_out: np.ndarray) -> np.ndarray:
            d_weight, d_bias = self.gradients[f"{name}.weight"], self.gradients[f"{name}.bias"]
            np.matmul(d_out.T, x, out=d_weight[:n_outputs])
            rows.sum_rows(d_out, d_bias[:n_outputs])
            d_weight[n_outputs:] = d_bias[n_outputs:] = 0
            return d_out @ weight[:n_outputs]

        return x @ weight[:n_outputs].T + bias[:n_outputs], backward

    def norm(self, name: str, x: np.ndarray) -> tuple[np.ndarray, Callable[..., np.ndarray]]:
        """Its backward pass adds to `d_x`, the gradient that reaches x around the layer."""
        gain, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        normal, scales = normalize(x)

        def backward(d_out: np.ndarray, d_x: np.ndarray) -> np.ndarray:
            d_gain, d_shift = self.gradients[f"{name}.weight"], self.gradients[f"{name}.bias"]
            rows.norm_backward(d_out, normal, scales, gain, d_gain, d_shift, d_x)
            return d_x

        return rows.scale_and_shift(normal, gain, shift), backward

    def attention(self, layer: str, x: np.ndarray, offsets: np.ndarray, n_heads: int) -> Pass:
        normal, norm_backward = self.norm(f"{layer}.attention_norm", x)
        projected, project_backward = self.linear(f"{layer}.query_key_value", normal)
        attended = attend(projected, offsets, n_heads)
        out, output_backward = self.linear(f"{layer}.attention_output", attended)
        out += x

        def backward(d_out: np.ndarray) -> np.ndarray:
            d_projected = attend_backward(output_backward(d_out), projected, offsets, n_heads)
            return norm_backward(project_backward(d_projected), d_out)

        return out, backward

    def feedforward(self, layer: str, x: np.ndarray) -> Pass:
        normal, norm_backward = self.norm(f"{layer}.feedforward.0", x)
        inner, expand_backward = self.linear(f"{layer}.feedforward.1", normal)
        relu(inner)
        out, contract_backward = self.linear(f"{layer}.feedforward.3", inner)
        out += x

        def backward(d_out: np.ndarray) -> np.ndarray:
            d_inner = contract_backward(d_out)
            rows.relu_backward(d_inner, inner)
            return norm_backward(expand_backward(d_inner), d_out)

        return out, backward
