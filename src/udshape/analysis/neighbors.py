"""The sentences of most similar shape, by exact tree edit distance."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from udshape.analysis.measuring import in_parallel, usable_cores
from udshape.distances.nearest import Nearest, Shells
from udshape.distances.ted import ted_matrix
from udshape.errors import UdshapeError
from udshape.formats.embeddings import ShapeDigest, read_embeddings
from udshape.formats.files import PathLike
from udshape.formats.reading import as_forest
from udshape.progress import track
from udshape.trees.forest import Forest

CANDIDATES = 300
_QUERIES_A_BLOCK = 1000
_TREES_A_BLOCK = 20_000


@dataclass(frozen=True)
class Neighbors:
    """queries x k, nearest first: places in the corpus, and edit distances."""

    indices: np.ndarray
    distances: np.ndarray


def neighbors(
    queries: Forest | PathLike,
    corpus: Forest | PathLike,
    k: int = 10,
    *,
    embeddings: PathLike | None = None,
    exact: bool = False,
    candidates: int | None = None,
    model: PathLike = "ted",
    threads: int | None = None,
) -> Neighbors:
    """For each query, the `k` trees of `corpus` at the smallest signed edit distance.

    The embedding proposes `candidates` trees and exact TED ranks them, so a true neighbour may
    be missed; `exact` compares every pair instead. `embeddings` is a file of the corpus's
    vectors, which is read if it exists and written if not.
    """
    for name, value in {"k": k, "candidates": candidates, "threads": threads}.items():
        if value is not None and value < 1:
            raise UdshapeError(f"{name} must be 1 or more, not {value}")
    name = "corpus" if isinstance(corpus, Forest) else Path(corpus).name
    queries, corpus, threads = as_forest(queries), as_forest(corpus), threads or usable_cores()
    if not len(corpus):
        raise UdshapeError("The corpus has no trees")
    k = min(k, len(corpus))
    if exact:
        return _exhaustive(queries, corpus, k, threads)

    from udshape.analysis.embedding import embed_to_file
    from udshape.models.model import load_model

    loaded = load_model(model)
    short = corpus.up_to(loaded.max_words)
    if not len(short):
        return _exhaustive(queries, corpus, k, threads)
    if embeddings is None:
        vectors = loaded.embed(short)
    else:
        if not Path(embeddings).exists():
            embed_to_file({name: [short]}, loaded, embeddings)
        vectors = _stored_vectors(embeddings, short, loaded.hash)
    shells = Shells(vectors, vectors[short.lengths.argmin()])

    # Trees that are too long to embed are few, and are compared exactly.
    fits = corpus.lengths <= loaded.max_words
    embeddable = queries.lengths <= loaded.max_words
    indices, distances = np.empty((2, len(queries), k), np.int64)
    found = _exhaustive(queries[~embeddable], corpus, k, threads)
    indices[~embeddable], distances[~embeddable] = found.indices, found.distances
    places, too_long = np.flatnonzero(fits), np.flatnonzero(~fits)
    for rows in track(_blocks(np.flatnonzero(embeddable), _QUERIES_A_BLOCK), "Searching"):
        n_candidates = min(max(candidates or CANDIDATES, 5 * k), len(short))
        proposed = places[
            _nearest_vectors(loaded.embed(queries[rows]), shells, n_candidates, threads)
        ]
        found = _reranked(queries[rows], corpus, proposed, too_long, k, threads)
        indices[rows], distances[rows] = found.indices, found.distances
    return Neighbors(indices, distances)


def neighbor_table(queries: Forest, corpus: Forest, found: Neighbors) -> pd.DataFrame:
    query, rank = np.indices(found.indices.shape).reshape(2, -1)
    tree = found.indices.ravel()
    return pd.DataFrame(
        {"query_id": queries.ids[query], "rank": rank + 1, "ted": found.distances.ravel()}
        | {"sentence_id": corpus.ids[tree], "path": corpus.paths[tree], "line": corpus.lines[tree]}
        | {"text": list(map(corpus.text, tree)), "query_text": list(map(queries.text, query))}
    )


def _blocks(items: np.ndarray, size: int) -> list[np.ndarray]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _stored_vectors(path: PathLike, forest: Forest, model: str) -> np.ndarray:
    stored = read_embeddings(path)
    remedy = "Name a new file, or make this one again with `udshape embed --model ted`."
    if stored.model != model:
        raise UdshapeError(
            f"{path} was made by another model ({stored.model}, not {model}). {remedy}"
        )
    if stored.shapes != ShapeDigest().add(forest).hex():
        raise UdshapeError(f"{path} holds the vectors of other trees than this corpus's. {remedy}")
    return stored.vectors


def _exhaustive(queries: Forest, corpus: Forest, k: int, threads: int) -> Neighbors:
    nearest = Nearest(len(queries), k)
    blocks = _blocks(np.arange(len(corpus)), _TREES_A_BLOCK) if len(queries) else []
    for columns in track(blocks, "Comparing every pair", len(blocks)):
        trees = corpus[columns]
        for rows in _blocks(np.arange(len(queries)), _QUERIES_A_BLOCK):
            nearest.offer(ted_matrix(queries[rows], trees, threads=threads), rows, columns)
    indices, distances = nearest.result()
    return Neighbors(indices, distances.astype(np.int64))


def _nearest_vectors(queries: np.ndarray, shells: Shells, k: int, threads: int) -> np.ndarray:
    parts = np.array_split(queries, min(threads, len(queries)))
    return np.concatenate(in_parallel(lambda i: shells.nearest(parts[i], k), len(parts), threads))


def _reranked(
    queries: Forest,
    corpus: Forest,
    proposed: np.ndarray,
    too_long: np.ndarray,
    k: int,
    threads: int,
) -> Neighbors:
    def rank(query: int) -> np.ndarray:
        trees = np.sort(proposed[query])
        distances = ted_matrix(queries[query], corpus[trees])[0]
        # TED is at least the difference in length, which rules out nearly every long tree.
        bound = np.sort(distances)[k - 1] if len(trees) >= k else np.inf
        rivals = too_long[corpus.lengths[too_long] - queries.lengths[query] < bound]
        if len(rivals):
            trees, distances = (
                np.r_[trees, rivals],
                np.r_[distances, ted_matrix(queries[query], corpus[rivals])[0]],
            )
        best = np.argsort(distances, kind="stable")[:k]
        return np.stack([trees[best], distances[best]])

    return Neighbors(*np.stack(in_parallel(rank, len(queries), threads), axis=1))
