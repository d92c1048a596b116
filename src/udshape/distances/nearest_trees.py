"""Exact search for the trees at the smallest edit distance.

An edit changes one node, so with `shared` the size of the intersection of two trees' bags of
labels,

    TED(a, b) >= max(|a|, |b|) - shared >= ||a| - |b||

A tree is skipped where that bound shows it to be no nearer than the k that a query already has.
"""

import numpy as np

from udshape.compiling import compiled
from udshape.distances.nearest import Nearest
from udshape.distances.node_labels import LabelKind, label_codes
from udshape.distances.ted import ted_of_codes
from udshape.progress import track
from udshape.trees.forest import Forest

# A tree is prepared once for a block of queries, and skipped only if all of them can skip it.
_QUERIES_A_BLOCK = 200
# Nothing can be skipped in the first block of the corpus, so it is small, and the next ones grow.
_FIRST_BLOCK, _LARGEST_BLOCK = 500, 20_000


def nearest_trees(
    queries: Forest, corpus: Forest, k: int, labels: LabelKind, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Places in `corpus` and edit distances, each len(queries) x k, nearest first."""
    nearest = Nearest(len(queries), k)
    # Queries of similar length can skip the same trees.
    by_length = np.argsort(queries.lengths, kind="stable")
    query_blocks = [
        by_length[start : start + _QUERIES_A_BLOCK]
        for start in range(0, len(queries), _QUERIES_A_BLOCK)
    ]
    corpus_blocks = _growing_blocks(len(corpus))
    steps = [(rows, columns) for rows in query_blocks for columns in corpus_blocks]
    for rows, columns in track(steps, "Searching", len(steps)):
        asked, trees = queries[rows], corpus[columns]
        asked_codes, codes = label_codes([asked, trees], labels)
        kept = _may_be_nearer(asked_codes, asked.offsets, nearest.worst[rows], codes, trees.offsets)
        kept_codes = codes[np.repeat(kept, trees.lengths)]
        distances = ted_of_codes(asked, asked_codes, trees[kept], kept_codes, threads)
        nearest.offer(distances, rows, columns[kept])
    places, distances = nearest.result()
    return places, distances.astype(np.int64)


def _growing_blocks(n_trees: int) -> list[np.ndarray]:
    blocks, start, size = [], 0, _FIRST_BLOCK
    while start < n_trees:
        blocks.append(np.arange(start, min(start + size, n_trees)))
        start, size = start + size, min(2 * size, _LARGEST_BLOCK)
    return blocks


@compiled()
def _may_be_nearer(
    query_codes: np.ndarray,
    query_offsets: np.ndarray,
    limits: np.ndarray,
    codes: np.ndarray,
    offsets: np.ndarray,
) -> np.ndarray:
    """For each tree, whether its lower bound to any query is below that query's limit."""
    may_be_nearer = np.zeros(len(offsets) - 1, np.bool_)
    counts = np.zeros(max(query_codes.max(), codes.max()) + 1, np.int32)
    for i in range(len(may_be_nearer)):
        tree = codes[offsets[i] : offsets[i + 1]]
        _count(counts, tree, 1)
        for j, limit in enumerate(limits):
            query = query_codes[query_offsets[j] : query_offsets[j + 1]]
            if abs(len(tree) - len(query)) >= limit:
                continue
            if max(len(tree), len(query)) - _n_shared(counts, query) < limit:
                may_be_nearer[i] = True
                break
        _count(counts, tree, -1)
    return may_be_nearer


@compiled(inline="always")
def _n_shared(counts: np.ndarray, codes: np.ndarray) -> int:
    """The size of the intersection of two bags. `counts` is left as it was."""
    n_shared = 0
    for code in codes:
        n_shared += counts[code] > 0
        counts[code] -= 1
    _count(counts, codes, 1)
    return n_shared


@compiled(inline="always")
def _count(counts: np.ndarray, codes: np.ndarray, step: int) -> None:
    for code in codes:
        counts[code] += step
