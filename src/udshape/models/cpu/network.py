"""What `PaperNetwork` and `TedNetwork` compute with a Transformer, from their stored weights."""

from typing import NamedTuple

import numpy as np

from udshape.models.checkpoints import Arrays
from udshape.models.cpu.attention import attend
from udshape.models.cpu.products import Linear
from udshape.models.cpu.rows import (
    gelu,
    look_up,
    normalize,
    relu,
    scale_rows,
    sum_by_tree,
    with_ted_features,
)
from udshape.models.recipe import Recipe


class _Layer(NamedTuple):
    query_key_value: Linear
    attention_output: Linear
    expand: Linear
    contract: Linear


class CpuNetwork:
    def __init__(self, recipe: Recipe, weights: Arrays) -> None:
        self._recipe, width = recipe, recipe.H

        def stored(name: str) -> tuple[np.ndarray, np.ndarray]:
            return weights[f"{name}.weight"], weights[f"{name}.bias"]

        def after_norm(norm: str, linear: str) -> tuple[np.ndarray, np.ndarray]:
            """A linear layer, with the weight and bias of the LayerNorm before it folded in."""
            (gain, shift), (weight, bias) = stored(norm), stored(linear)
            return weight * gain, bias + (weight * shift).sum(axis=1)

        names = [f"encoder.layers.{i}" for i in range(recipe.layers.n_layers)]
        self._layers = [
            _Layer(
                Linear(*after_norm(f"{name}.attention_norm", f"{name}.query_key_value")),
                Linear(*stored(f"{name}.attention_output")),
                Linear(*after_norm(f"{name}.feedforward.0", f"{name}.feedforward.1")),
                Linear(*stored(f"{name}.feedforward.3")),
            )
            for name in names
        ]
        self._gain, self._shift = stored("encoder.norm")

        # The first layer's input is a sum of table rows, and LayerNorm only centres and scales it.
        # Projecting the centred tables once therefore replaces that layer's largest product.
        table, n_values = weights["features.weight"], recipe.max_words + 2
        weight, self._first_bias = after_norm(
            f"{names[0]}.attention_norm", f"{names[0]}.query_key_value"
        )
        projected = Linear(weight)(table - table.mean(axis=1, keepdims=True))
        self._tables = table.reshape(-1, n_values, width)
        self._projected_tables = projected.reshape(-1, n_values, 3 * width)

        if recipe.objective == "ted":
            self._projection = Linear(weights["projection.weight"] / width**0.5)
            self._expand = Linear(*after_norm("correction.0", "correction.1"))
            self._contract = Linear(*stored("correction.3"))

    def __call__(self, features: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """From words x features to trees x H. Tree i starts at the row offsets[i]."""
        if self._recipe.objective == "ted":
            features = with_ted_features(features)
        lengths = np.diff(offsets).astype(np.float32)[:, None]
        normal, _ = normalize(self._encode(features, offsets))
        total = sum_by_tree(normal, offsets) * self._gain + lengths * self._shift
        if self._recipe.objective == "paper":
            return total / lengths
        normal, _ = normalize(total)
        return self._projection(total) + self._contract(gelu(self._expand(normal)))

    def _encode(self, features: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The node states before the last LayerNorm, words x H."""
        states = look_up(self._tables, features)
        for number, layer in enumerate(self._layers):
            normal, scales = normalize(states)
            if number == 0:
                projected = look_up(self._projected_tables, features)
                scale_rows(projected, scales, self._first_bias)
            else:
                projected = layer.query_key_value(normal)
            states += layer.attention_output(
                attend(projected, offsets, self._recipe.layers.n_heads)
            )
            normal, _ = normalize(states)
            inner = layer.expand(normal)
            relu(inner)
            states += layer.contract(inner)
        return states
