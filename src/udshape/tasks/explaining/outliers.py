"""The sentences of a corpus that are least like anything in the reference."""

from dataclasses import dataclass

import numpy as np

from udshape.corpora.contrasts import Contrast, Side
from udshape.seeds import generator
from udshape.tasks.comparing.metrics import Metric

N_OUTLIERS = 10
# The most sentences of the reference, and of the other corpus. Distances on trees cost more.
_MOST_VECTORS = (5000, 50_000)
_MOST_TREES = (1000, 2000)
_MOST_BASELINE_TREES = 1000
_BASELINE_TREES_A_LENGTH = 25
_ROWS_AT_A_TIME = 1000
_ONE_IN, _FIRST_SEARCHED = 8, 50


@dataclass(frozen=True)
class Outlier:
    """`distance` is to the nearest reference tree; `usual` is that for the reference's own."""

    sentence_id: str
    path: str
    line: int
    text: str
    distance: float
    usual: float


def outliers(contrast: Contrast, metric: Metric, seed: int) -> list[Outlier]:
    """Long sentences are far from everything, so each is judged against its own length."""
    reference, other, rng = contrast.reference, contrast.other, generator(seed, "outliers")
    most = _MOST_VECTORS if metric.model else _MOST_TREES
    ours = rng.permutation(reference.trees)[: most[0]]
    theirs = np.sort(rng.permutation(other.trees)[: most[1]])
    searched, costs = reference.corpus.items(ours), metric.between_trees.costs

    def nearest(side: Side, trees: np.ndarray, rank: int, among: int | None = None) -> np.ndarray:
        blocks = np.split(trees, range(_ROWS_AT_A_TIME, len(trees), _ROWS_AT_A_TIME))
        rows = (costs(side.corpus.items(block), searched[:among]) for block in blocks)
        return np.concatenate([np.partition(row, rank, axis=1)[:, rank].copy() for row in rows])

    lengths, baseline = other.corpus.lengths[theirs], ours[:_MOST_BASELINE_TREES]
    to_next = nearest(reference, baseline, 1)  # the nearest is the tree itself
    usual = np.empty(len(theirs))
    for length in np.unique(lengths):
        alike = np.argsort(np.abs(reference.corpus.lengths[baseline] - length), kind="stable")
        usual[lengths == length] = to_next[alike[:_BASELINE_TREES_A_LENGTH]].mean()

    # The nearest of a few trees bounds a distance from above, which rules most sentences out.
    # Vectors are searched whole: their distances round by the batch, which would reorder ties.
    among = len(ours) if metric.model else len(ours) // _ONE_IN + 1
    distances = nearest(other, theirs, 0, among)
    is_bound = np.full(len(theirs), among < len(ours))
    while is_bound[(order := np.argsort(usual - distances, kind="stable"))[:N_OUTLIERS]].any():
        due = order[is_bound[order]][: max(np.count_nonzero(~is_bound), _FIRST_SEARCHED)]
        distances[due], is_bound[due] = nearest(other, theirs[due], 0), False

    forest, found = other.corpus.measured.part(theirs[order[:N_OUTLIERS]]), []
    for tree, place in enumerate(order[:N_OUTLIERS]):
        if distances[place] > usual[place] + 1e-3:
            where = forest.ids[tree], forest.paths[tree], int(forest.lines[tree])
            figures = float(distances[place]), float(usual[place])
            found.append(Outlier(*where, forest.text(tree), *figures))
    return found
