"""Random parts of treebanks that mark documents, and metrics made cheap enough to repeat."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from udshape import Forest, load_model, ted_matrix
from udshape.analysis.samples.prepared import Costs, Prepared
from udshape.distances.transport import euclidean
from udshape.parallel import usable_cores
from udshape.trees.groups import blanks, numbered

TREEBANKS = ("English-EWT", "Latvian-LVTB", "Hindi-PUD")
N_HALVINGS = 200


def by_document(forest: Forest, share: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of the sentences in a random `share` of the documents."""
    documents, names = numbered(forest.documents)
    return (rng.permutation(len(names)) < share * len(names))[documents]


def halvings(
    forest: Forest, seeds: range = range(N_HALVINGS)
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for seed in seeds:
        chosen = by_document(forest, 0.5, np.random.default_rng(seed))
        yield np.flatnonzero(chosen), np.flatnonzero(~chosen)


def without_marks(forest: Forest) -> Forest:
    return forest.with_columns(documents=blanks(len(forest)))


def numbered_corpus(forest: Forest, trees: np.ndarray) -> Prepared:
    """In place of vectors it has the trees' places in `forest`, for `stored_costs`."""
    return replace(Prepared.of("part", forest[trees]), vectors=trees)


def stored_costs(forest: Forest) -> dict[str, Costs]:
    """The two metrics, with each tree embedded once and each edit distance computed once."""
    vectors, edits = load_model("common").embed(forest), np.empty((len(forest),) * 2, np.int16)
    for start in range(0, len(forest), 2000):
        rows = slice(start, start + 2000)
        edits[rows, start:] = ted_matrix(forest[rows], forest[start:], threads=usable_cores())
        edits[start:, rows] = edits[rows, start:].T
    return {
        "embedding": lambda a, b: euclidean(vectors[a], vectors[b]),
        "ted": lambda a, b: edits[np.ix_(a, b)],
    }
