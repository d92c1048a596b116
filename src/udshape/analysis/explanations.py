"""Why two corpora differ: local shapes, the usual measures, and the most unusual sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from udshape.analysis.local_shapes import Shape, local_shapes
from udshape.analysis.sampling import Pool
from udshape.errors import UdshapeError
from udshape.seeds import generator
from udshape.trees.statistics import statistics

N_OUTLIERS = 10
_MOST_REFERENCE_TREES = 20_000
_MOST_YARDSTICKS = 3000
_YARDSTICKS_A_LENGTH = 25


@dataclass(frozen=True)
class Outlier:
    """`distance` is to the nearest reference tree; `usual` is that for the reference's own."""

    sentence_id: str
    path: str
    line: int
    text: str
    distance: float
    usual: float


@dataclass(frozen=True)
class Explanation:
    overused: list[Shape]
    underused: list[Shape]
    statistics: dict[str, float]
    reference_statistics: dict[str, float]
    outliers: list[Outlier]


def explain_pools(reference: Sequence[Pool], other: Sequence[Pool], seed: int) -> Explanation:
    """Each side is a pool of trees, and the pool of their vectors."""
    ours, theirs = reference[0].forest, other[0].forest
    if len(ours) < 2 or not len(theirs):
        raise UdshapeError(f"Too few trees to explain: {len(ours)} against {len(theirs)}")
    shapes = local_shapes(ours, theirs)
    return Explanation(
        overused=[shape for shape in shapes if shape.effect > 0],
        underused=[shape for shape in shapes if shape.effect < 0],
        statistics=statistics(theirs),
        reference_statistics=statistics(ours),
        outliers=_outliers(reference[1], *other, seed=seed),
    )


def _outliers(reference: Pool, trees: Pool, vectors: Pool, *, seed: int) -> list[Outlier]:
    """Long sentences are far from everything, so each is judged against its own length."""
    chosen = generator(seed, "outliers").permutation(len(reference))[:_MOST_REFERENCE_TREES]
    reference, forest = reference.subset(chosen), trees.forest
    search = NearestNeighbors().fit(reference.items)
    distances = search.kneighbors(vectors.items, 1)[0][:, 0]

    yardsticks = reference.subset(np.arange(min(len(reference), _MOST_YARDSTICKS)))
    to_next = search.kneighbors(yardsticks.items, 2)[0][:, 1]  # the first is the tree itself
    usual = np.empty(len(forest))
    for length in np.unique(forest.lengths):
        alike = np.argsort(np.abs(yardsticks.lengths - length), kind="stable")
        usual[forest.lengths == length] = to_next[alike[:_YARDSTICKS_A_LENGTH]].mean()

    return [
        Outlier(
            *(forest.ids[i], forest.paths[i], int(forest.lines[i]), forest.text(i)),
            *(float(distances[i]), float(usual[i])),
        )
        for i in np.argsort(usual - distances, kind="stable")[:N_OUTLIERS]
        if distances[i] > usual[i] + 1e-3
    ]
