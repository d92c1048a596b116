"""A training step, in tasks that threads share.

The tasks are the same for any number of threads, and their results are summed in a fixed order.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from udshape.models.batches import similar_lengths
from udshape.models.checkpoints import Arrays
from udshape.models.cpu.encoder import Encoder
from udshape.models.cpu.loss import Part, Result, backpropagate
from udshape.models.cpu.optimizer import adamw, sum_parts
from udshape.models.cpu.rows import add_to_tables
from udshape.models.cpu.threads import Spread
from udshape.models.learner import OptimizerState
from udshape.models.network import Network
from udshape.models.prediction import Measures
from udshape.models.recipe import N_PARTS
from udshape.trees.features import N_FEATURES, node_features
from udshape.trees.forest import Forest

# Matrix products of fewer rows are slow, so a small batch is only cut in two.
_LEAST_WORDS_PER_PART = 128


class CpuLearner:
    def __init__(self, network: Network, classes: Sequence[Forest], spread: Spread) -> None:
        self.network, self._recipe, self._spread = network, network.recipe, spread
        forest = Forest.concatenate(classes)
        self._features, self._starts = node_features(forest), forest.offsets
        self._lengths = forest.lengths.astype(np.int64)
        self._labels = np.repeat(np.arange(len(classes)), [len(forest) for forest in classes])

        # Weights, gradients and AdamW's moments are each one flat array, with the tables first.
        self._weights = np.concatenate([p.numpy(force=True).ravel() for p in network.parameters()])
        self._gradient, self._means, self._squares = np.zeros((3, len(self._weights)), np.float32)
        self._part_gradients = np.zeros((N_PARTS, len(self._weights)), np.float32)
        self._n_steps = 0
        weights = self._by_name(self._weights)
        for name, parameter in network.named_parameters():
            parameter.data = torch.from_numpy(weights[name])  # so the network sees each step
        self._encoder = Encoder(self._recipe, weights, trainable=True)
        self._named_gradients = [self._by_name(row) for row in self._part_gradients]
        d_table = self._by_name(self._gradient)["features.weight"]
        self._d_tables = d_table.reshape(self._encoder.tables.shape)

    def _by_name(self, flat: np.ndarray) -> Arrays:
        views, start = {}, 0
        for name, parameter in self.network.named_parameters():
            views[name] = flat[start : start + parameter.numel()].reshape(parameter.shape)
            start += parameter.numel()
        return views

    def batches(self, rng: np.random.Generator) -> list[np.ndarray]:
        return similar_lengths(self._lengths, self._recipe.training.batch_size, rng)

    def step(self, trees: np.ndarray, noise: torch.Generator, rate: float) -> Measures:
        lengths, settings = self._lengths[trees], self._recipe.training
        # Masks are drawn for the batch as padded, which gives those of `Prediction`.
        draws = torch.rand((len(trees), lengths.max()), generator=noise).numpy()
        steps = np.arange(lengths.max())
        is_word = steps < lengths[:, None]
        hide = draws[is_word] < settings.mask_rate
        features = self._features[(self._starts[trees, None] + steps)[is_word]]
        offsets = np.append(0, np.cumsum(lengths))
        n_trees, n_hidden = len(trees), int(hide.sum())

        def learn_from(gradients: Arrays, first: int, stop: int) -> Result:
            words = slice(offsets[first], offsets[stop])
            part_offsets = offsets[first : stop + 1] - words.start
            part = Part(features[words], hide[words], part_offsets, self._labels[trees[first:stop]])
            with np.errstate(all="ignore"):  # `train` reports a loss that is not finite
                return backpropagate(self._encoder, gradients, part, n_trees, n_hidden)

        n_parts = min(N_PARTS if len(hide) >= N_PARTS * _LEAST_WORDS_PER_PART else 2, n_trees)
        cuts = np.arange(n_parts + 1) * n_trees // n_parts
        list(self._spread(self._refresh_products, range(N_PARTS)))
        results = list(self._spread(learn_from, self._named_gradients, cuts[:-1], cuts[1:]))

        norm = sum(self._spread(partial(self._sum_gradients, results), range(N_PARTS))) ** 0.5
        clipping = min(settings.clip_norm / (norm + 1e-6), 1.0)
        self._n_steps += 1
        list(self._spread(partial(self._update, clipping, rate), range(N_PARTS)))
        return {
            "loss": (sum(result.loss for result in results) * n_trees, n_trees),
            "position_accuracy": (sum(result.positions_right for result in results), n_hidden),
            "parent_accuracy": (sum(result.parents_right for result in results), n_hidden),
            "class_accuracy": (sum(result.classes_right for result in results), n_trees),
        }

    def _refresh_products(self, task: int) -> None:
        for product in self._encoder.products()[task::N_PARTS]:
            product.refresh()

    def _sum_gradients(self, results: list[Result], task: int) -> float:
        """Fill a task's share of the batch's gradient, and return its sum of squares."""
        share = _share(task, self._d_tables.size, len(self._gradient))
        sum_parts(self._part_gradients[: len(results)], share.start, self._gradient[share])
        features = _share(task, 0, N_FEATURES)
        self._d_tables[features] = 0
        for result in results:
            add_to_tables(
                self._d_tables, features.start, features.stop, result.values, result.d_states
            )
        filled = self._gradient[share], self._d_tables[features].ravel()
        return sum(float(np.dot(values, values)) for values in filled)

    def _update(self, clipping: float, rate: float, task: int) -> None:
        share = _share(task, 0, len(self._weights))
        weights, gradient = self._weights[share], self._gradient[share]
        means, squares = self._means[share], self._squares[share]
        decay = self._recipe.training.weight_decay
        adamw(weights, gradient, means, squares, clipping, rate, decay, self._n_steps)

    def optimizer_states(self) -> list[OptimizerState]:
        """As torch's AdamW keeps its own, so that a run can resume on another device."""
        pairs = zip(*(self._by_name(a).values() for a in (self._means, self._squares)), strict=True)
        step = torch.tensor(float(self._n_steps))
        return [
            {
                number: {
                    "step": step,
                    "exp_avg": torch.from_numpy(means),
                    "exp_avg_sq": torch.from_numpy(squares),
                }
                for number, (means, squares) in enumerate(pairs)
            }
        ]

    def restore_optimizers(self, states: list[OptimizerState]) -> None:
        (stored,) = states
        self._n_steps = int(stored[0]["step"])
        for flat, key in ((self._means, "exp_avg"), (self._squares, "exp_avg_sq")):
            flat[:] = np.concatenate([stored[number][key].ravel() for number in sorted(stored)])


def _share(task: int, start: int, stop: int) -> slice:
    """One of N_PARTS equal pieces of a range."""
    size = stop - start
    return slice(start + size * task // N_PARTS, start + size * (task + 1) // N_PARTS)
