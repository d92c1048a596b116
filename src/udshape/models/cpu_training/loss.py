"""The loss of `prediction.py` and its gradient, for a part of a batch."""

from typing import NamedTuple

import numpy as np

from udshape.models.cpu.rows import look_up
from udshape.models.cpu_training.layers import Layers
from udshape.models.cpu_training.rows import cross_entropy
from udshape.models.recipe import Recipe
from udshape.trees.features import N_FEATURES, PARENT, POSITION


class Part(NamedTuple):
    features: np.ndarray  # trees x words x features, padded
    hide: np.ndarray  # trees x words
    lengths: np.ndarray
    labels: np.ndarray


class Result(NamedTuple):
    loss: float  # this part's share of the batch's loss
    positions_right: int
    parents_right: int
    classes_right: int
    # The feature tables are large and few of their rows are used, so their gradient is left as:
    values: np.ndarray  # words x features, the rows that were looked up
    d_states: np.ndarray  # words x H, the gradient of each word's sum of rows


def backpropagate(
    layers: Layers, recipe: Recipe, part: Part, n_trees: int, n_hidden: int
) -> Result:
    """Set `layers.gradients`. The whole batch has `n_trees` trees and `n_hidden` hidden words."""
    n_words = part.hide.shape[1]
    hidden = np.flatnonzero(part.hide)
    values = part.features.reshape(-1, N_FEATURES).copy()
    targets = values[hidden].astype(np.int64)
    values[hidden, POSITION] = values[hidden, PARENT] = recipe.max_words + 1

    states = look_up(layers.weights["features.weight"].reshape(N_FEATURES, -1, recipe.H), values)
    backward_passes = []
    for number in range(recipe.layers.n_layers):
        layer = f"encoder.layers.{number}"
        states, attention = layers.attention(layer, states, part.lengths, recipe.layers.n_heads)
        states, feedforward = layers.feedforward(layer, states)
        backward_passes += [attention, feedforward]
    states, norm_backward = layers.norm("encoder.norm", states)

    # Pooling is a product with each word's share of its tree, which is 0 on padding.
    lengths = part.lengths[:, None]
    shares = ((np.arange(n_words) < lengths) / lengths).astype(np.float32)
    pooled = (shares[:, None, :] @ states.reshape(-1, n_words, recipe.H))[:, 0]
    logits, backward = layers.linear("class_head", pooled)
    n_classes = np.full(len(logits), logits.shape[1])
    loss, classes_right = cross_entropy(logits, n_classes, part.labels, recipe.alpha / n_trees)
    d_states = (shares[:, :, None] * backward(logits)[:, None, :]).reshape(states.shape)

    hidden_states, n_places, n_right = states[hidden], part.lengths[hidden // n_words], []
    for head, feature in (("position_head", POSITION), ("parent_head", PARENT)):
        logits, backward = layers.linear(head, hidden_states, n_words)
        wanted = np.ascontiguousarray(targets[:, feature])
        head_loss, right = cross_entropy(logits, n_places, wanted, 1 / max(n_hidden, 1))
        d_states[hidden] += backward(logits)
        loss += head_loss
        n_right.append(right)

    d_states = norm_backward(d_states, np.zeros_like(d_states))
    for backward in reversed(backward_passes):
        d_states = backward(d_states)
    return Result(loss, n_right[0], n_right[1], classes_right, values, d_states)
