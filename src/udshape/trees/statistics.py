"""The usual measures of a corpus's trees."""

import numpy as np

from udshape.trees.features import (
    ARITY,
    BEFORE,
    DEPTH,
    POSITION,
    ROOT,
    SIDE,
    head_rows,
    node_features,
)
from udshape.trees.forest import Forest

LABELS = {
    "length": "Words a sentence",
    "depth": "Depth of a tree (edges)",
    "leaves": "Leaves (% of words)",
    "dependency_length": "Dependency length (words)",
    "head_final": "Dependents before their head (%)",
    "head_final_phrases": "Phrases before their head (%)",
    "non_projective": "Non-projective trees (%)",
}


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else 0.0


def statistics(forest: Forest) -> dict[str, float]:
    """The means named in `LABELS`. A phrase is a dependent that has dependents of its own."""
    features = node_features(forest)
    heads, position, side = head_rows(features), features[:, POSITION], features[:, SIDE]
    is_dependent, is_leaf = side != ROOT, features[:, ARITY] == 0

    # A tree is projective if every subtree covers an unbroken span.
    first, last, size = position.copy(), position.copy(), np.ones_like(position)
    for depth in range(features[:, DEPTH].max(), 0, -1):
        level = np.flatnonzero(features[:, DEPTH] == depth)
        for gather, values in ((np.minimum, first), (np.maximum, last), (np.add, size)):
            gather.at(values, heads[level], values[level])
    starts = forest.offsets[:-1]
    return {
        "length": _mean(forest.lengths),
        "depth": _mean(np.maximum.reduceat(features[:, DEPTH], starts)),
        "leaves": 100 * _mean(is_leaf),
        "dependency_length": _mean(np.abs(position - position[heads])[is_dependent]),
        "head_final": 100 * _mean(side[is_dependent] == BEFORE),
        "head_final_phrases": 100 * _mean(side[is_dependent & ~is_leaf] == BEFORE),
        "non_projective": 100 * _mean(np.logical_or.reduceat(last - first + 1 != size, starts)),
    }
