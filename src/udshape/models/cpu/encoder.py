"""The encoder of `transformer.py` and its backward pass. States are words x H, with no padding."""

import numpy as np

from udshape.models.checkpoints import Arrays
from udshape.models.cpu import rows
from udshape.models.cpu.attention import attend, attend_backward
from udshape.models.cpu.products import Linear
from udshape.models.recipe import Recipe


class Encoder:
    """The steps are named after their weights. Tree i has the words from offsets[i] on."""

    def __init__(self, recipe: Recipe, weights: Arrays, trainable: bool = False) -> None:
        self.recipe, self.weights = recipe, weights
        self.tables = weights["features.weight"].reshape(-1, recipe.max_words + 2, recipe.H)
        self._layers = [f"encoder.layers.{i}" for i in range(recipe.layers.n_layers)]
        self._products, self._transposed = {}, {}
        for key, weight in weights.items():
            if key.startswith("encoder.") and weight.ndim == 2:
                name = key.removesuffix(".weight")
                self._products[name] = Linear(*self.stored(name))
                if trainable:
                    self._transposed[name] = Linear(weight.T)

    def stored(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def products(self) -> list[Linear]:
        """They hold copies of the weights, and need a `refresh` after each step of training."""
        return [*self._products.values(), *self._transposed.values()]

    def forward(
        self,
        states: np.ndarray,
        offsets: np.ndarray,
        inputs: Arrays | None = None,
        projected: np.ndarray | None = None,
    ) -> np.ndarray:
        """`inputs` receives the input of each step, for `backward`.

        `projected` is the first layer's queries, keys and values, if the caller has them.
        """

        def kept(name: str, x: np.ndarray) -> np.ndarray:
            if inputs is not None:
                inputs[name] = x
            return x

        def linear(name: str, x: np.ndarray) -> np.ndarray:
            return self._products[name](kept(name, x))

        def norm(name: str, x: np.ndarray) -> np.ndarray:
            return rows.normalize(kept(name, x), *self.stored(name))

        for layer in self._layers:
            if projected is None:
                normal = norm(f"{layer}.attention_norm", states)
                projected = linear(f"{layer}.query_key_value", normal)
            attended = attend(kept(layer, projected), offsets, self.recipe.layers.n_heads)
            mixed, projected = linear(f"{layer}.attention_output", attended), None
            mixed += states
            inner = linear(f"{layer}.feedforward.1", norm(f"{layer}.feedforward.0", mixed))
            rows.relu(inner)
            states = linear(f"{layer}.feedforward.3", inner)
            states += mixed
        return norm("encoder.norm", states)

    def backward(
        self, d_out: np.ndarray, offsets: np.ndarray, inputs: Arrays, gradients: Arrays
    ) -> np.ndarray:
        """Write the `gradients` of the encoder's weights, and return that of the first states."""
        d_states = np.zeros_like(d_out)

        def linear(name: str, d_y: np.ndarray) -> np.ndarray:
            np.matmul(d_y.T, inputs[name], out=gradients[f"{name}.weight"])
            rows.sum_rows(d_y, gradients[f"{name}.bias"])
            return self._transposed[name](d_y)

        def norm(name: str, d_y: np.ndarray) -> None:
            gain, _ = self.stored(name)
            d_gain, d_shift = gradients[f"{name}.weight"], gradients[f"{name}.bias"]
            rows.normalize_backward(d_y, inputs[name], gain, d_gain, d_shift, d_states)

        norm("encoder.norm", d_out)
        for layer in reversed(self._layers):
            d_inner = linear(f"{layer}.feedforward.3", d_states)
            rows.relu_backward(d_inner, inputs[f"{layer}.feedforward.3"])
            norm(f"{layer}.feedforward.0", linear(f"{layer}.feedforward.1", d_inner))
            d_attended = linear(f"{layer}.attention_output", d_states)
            n_heads = self.recipe.layers.n_heads
            d_projected = attend_backward(d_attended, inputs[layer], offsets, n_heads)
            norm(f"{layer}.attention_norm", linear(f"{layer}.query_key_value", d_projected))
        return d_states
