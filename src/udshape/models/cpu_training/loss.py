"""The loss of `prediction.py` and its gradient, for a part of a batch."""

from typing import NamedTuple

import numpy as np

from udshape.models.cpu.rows import look_up, sum_by_tree
from udshape.models.cpu_training.layers import Layers
from udshape.models.cpu_training.rows import cross_entropy
from udshape.models.recipe import Recipe
from udshape.trees.features import LENGTH, N_FEATURES, PARENT, POSITION


class Part(NamedTuple):
    features: np.ndarray  # words x features, one tree after another
    hide: np.ndarray  # for each word
    offsets: np.ndarray  # tree i has the words from offsets[i] to offsets[i + 1]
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
    hidden, lengths = np.flatnonzero(part.hide), np.diff(part.offsets)
    values, hidden_features = part.features.copy(), part.features[hidden]
    values[hidden, POSITION] = values[hidden, PARENT] = recipe.max_words + 1

    states = look_up(layers.weights["features.weight"].reshape(N_FEATURES, -1, recipe.H), values)
    backward_passes = []
    for number in range(recipe.layers.n_layers):
        layer = f"encoder.layers.{number}"
        states, attention = layers.attention(layer, states, part.offsets, recipe.layers.n_heads)
        states, feedforward = layers.feedforward(layer, states)
        backward_passes += [attention, feedforward]
    states, norm_backward = layers.norm("encoder.norm", states)

    shares = (1 / lengths[:, None]).astype(np.float32)  # each word's in the mean of its tree
    n_classes = len(layers.weights["class_head.bias"])
    pooled = shares * sum_by_tree(states, part.offsets)
    logits, backward = layers.head("class_head", pooled, n_classes)
    n_choices = np.full(len(lengths), n_classes)
    loss, classes_right = cross_entropy(logits, n_choices, part.labels, recipe.alpha / n_trees)
    d_states = np.repeat(shares * backward(logits), lengths, axis=0)

    # A hidden word's position and parent are chosen among the places of its own sentence.
    hidden_states, n_places = states[hidden], hidden_features[:, LENGTH].astype(np.int64)
    n_right = []
    for head, feature in (("position_head", POSITION), ("parent_head", PARENT)):
        logits, backward = layers.head(head, hidden_states, lengths.max())
        targets = hidden_features[:, feature].astype(np.int64)
        head_loss, right = cross_entropy(logits, n_places, targets, 1 / max(n_hidden, 1))
        d_states[hidden] += backward(logits)
        loss += head_loss
        n_right.append(right)

    d_states = norm_backward(d_states, np.zeros_like(d_states))
    for backward in reversed(backward_passes):
        d_states = backward(d_states)
    return Result(loss, n_right[0], n_right[1], classes_right, values, d_states)
