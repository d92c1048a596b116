"""The loss of `prediction.py` and its gradient, for a part of a batch."""

from typing import NamedTuple

import numpy as np

from udshape.models.checkpoints import Arrays
from udshape.models.cpu.encoder import Encoder
from udshape.models.cpu.rows import cross_entropy, look_up, sum_by_tree, sum_rows
from udshape.trees.features import LENGTH, PARENT, POSITION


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
    encoder: Encoder, gradients: Arrays, part: Part, n_trees: int, n_hidden: int
) -> Result:
    """Set `gradients`. The whole batch has `n_trees` trees and `n_hidden` hidden words."""
    recipe, hidden, lengths = encoder.recipe, np.flatnonzero(part.hide), np.diff(part.offsets)
    values, hidden_features = part.features.copy(), part.features[hidden]
    values[hidden, POSITION] = values[hidden, PARENT] = recipe.max_words + 1

    inputs: Arrays = {}
    states = encoder.forward(look_up(encoder.tables, values), part.offsets, inputs)

    def predict(
        head: str, x: np.ndarray, n_choices: np.ndarray, targets: np.ndarray, share: float
    ) -> tuple[float, int, np.ndarray]:
        """`share` times a head's summed loss, how many rows are right, and the gradient of x."""
        n_used = n_choices.max(initial=1)
        weight, bias = (array[:n_used] for array in encoder.stored(head))
        logits = x @ weight.T + bias
        loss, n_right = cross_entropy(logits, n_choices, targets, share)
        d_weight, d_bias = gradients[f"{head}.weight"], gradients[f"{head}.bias"]
        np.matmul(logits.T, x, out=d_weight[:n_used])
        sum_rows(logits, d_bias[:n_used])
        d_weight[n_used:] = d_bias[n_used:] = 0
        return loss, n_right, logits @ weight

    shares = (1 / lengths[:, None]).astype(np.float32)  # each word's in the mean of its tree
    pooled = shares * sum_by_tree(states, part.offsets)
    n_classes = np.full(len(lengths), len(gradients["class_head.bias"]))
    loss, classes_right, d_pooled = predict(
        "class_head", pooled, n_classes, part.labels, recipe.alpha / n_trees
    )
    d_states = np.repeat(shares * d_pooled, lengths, axis=0)

    # A hidden word's position and parent are chosen among the places of its own sentence.
    hidden_states, n_right = states[hidden], []
    for head, feature in (("position_head", POSITION), ("parent_head", PARENT)):
        n_places, targets = hidden_features.T[[LENGTH, feature]].astype(np.int64, "C")
        head_loss, right, d_hidden = predict(
            head, hidden_states, n_places, targets, 1 / max(n_hidden, 1)
        )
        d_states[hidden] += d_hidden
        loss += head_loss
        n_right.append(right)

    d_states = encoder.backward(d_states, part.offsets, inputs, gradients)
    return Result(loss, n_right[0], n_right[1], classes_right, values, d_states)
