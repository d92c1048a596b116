"""Ground distances between trees, and optimal transport between samples of them."""

from __future__ import annotations

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from udshape.errors import UdshapeError, unknown

if TYPE_CHECKING:
    import numpy as np

    from udshape.trees.forest import Forest

# For each metric, a function from forests `a` and `b` to the len(a) x len(b) matrix of distances.
# They are named and not imported, so that checking a config does not load Numba.
TREE_DISTANCES = {
    "ted": "udshape.distances.ted:ted_matrix",
    "kernel": "udshape.distances.kernel:kernel_distances",
    "pq-gram": "udshape.distances.pq_grams:pq_gram_distances",
    "ted-relations": "udshape.distances.ted:ted_relations",
    "ted-tags": "udshape.distances.ted:ted_tags",
}
# The labels that a distance reads. Any distance that is not listed here needs only the heads.
LABELS_NEEDED = {"ted-relations": "relations", "ted-tags": "tags"}
SHAPE_DISTANCES = tuple(name for name in TREE_DISTANCES if name not in LABELS_NEEDED)


def tree_distance(name: str) -> Callable[[Forest, Forest], np.ndarray]:
    if name not in TREE_DISTANCES:
        raise UdshapeError(unknown("metric", name, TREE_DISTANCES))
    return resolve_name(TREE_DISTANCES[name])
