"""The metrics, by what each compares: vectors, trees or counts of constructions."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from udshape.distances import SHAPE_DISTANCES, TREE_DISTANCES, tree_distance
from udshape.errors import UdshapeError

if TYPE_CHECKING:
    from udshape.models.model import Model

# From two samples of a corpus's items to the matrix of their distances.
Costs = Callable[[Any, Any], np.ndarray]

# The metrics that compare vectors, and the package's model for each.
SHIPPED_EMBEDDINGS = {"embedding": "common", "ted-embedding": "ted"}
CONSTRUCTIONS = "constructions"
SHAPE_METRICS = (*SHIPPED_EMBEDDINGS, *SHAPE_DISTANCES)
METRICS = (*SHIPPED_EMBEDDINGS, *TREE_DISTANCES, CONSTRUCTIONS)


def as_model(model: object, device: str | None = None) -> Model:
    """A loaded model as it is, or the one with a name or path on `device`."""
    from udshape.models.model import Model, load_model

    if isinstance(model, str | os.PathLike):
        return load_model(model, device=device)
    if not isinstance(model, Model):
        raise UdshapeError(f"model must be a name, a path or a Model, not {type(model).__name__}")
    return model


def costs_for(metric: str) -> Costs:
    from udshape.distances.transport import euclidean

    return euclidean if metric in SHIPPED_EMBEDDINGS else tree_distance(metric)
