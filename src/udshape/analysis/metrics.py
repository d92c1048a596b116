"""The metrics, by what each compares: vectors, trees or counts of constructions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from udshape.distances import SHAPE_DISTANCES, TREE_DISTANCES, tree_distance

# From two samples of a pool's items to the matrix of their distances.
Costs = Callable[[Any, Any], np.ndarray]

# The metrics that compare vectors, and the package's model for each.
SHIPPED_EMBEDDINGS = {"embedding": "common", "ted-embedding": "ted"}
CONSTRUCTIONS = "constructions"
SHAPE_METRICS = (*SHIPPED_EMBEDDINGS, *SHAPE_DISTANCES)
METRICS = (*SHIPPED_EMBEDDINGS, *TREE_DISTANCES, CONSTRUCTIONS)


def costs_for(metric: str) -> Costs:
    from udshape.distances.transport import euclidean

    return euclidean if metric in SHIPPED_EMBEDDINGS else tree_distance(metric)
