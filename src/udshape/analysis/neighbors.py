"""The most similar sentences, by tree edit distance."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pandas as pd

from udshape.distances.nearest_trees import nearest_trees
from udshape.distances.node_labels import require_labels
from udshape.errors import UdshapeError, unknown
from udshape.formats.files import PathLike
from udshape.formats.reading import as_forest
from udshape.parallel import usable_cores
from udshape.trees.forest import Forest

CANDIDATES = 300
NeighborLabels = Literal["signed", "relations", "tags"]


@dataclass(frozen=True)
class Neighbors:
    """Places in the corpus and edit distances, each queries x k, nearest first."""

    indices: np.ndarray
    distances: np.ndarray


def neighbors(
    queries: Forest | PathLike,
    corpus: Forest | PathLike,
    k: int = 10,
    *,
    labels: NeighborLabels = "signed",
    embeddings: PathLike | None = None,
    exact: bool = False,
    candidates: int | None = None,
    model: PathLike = "ted",
    threads: int | None = None,
    device: str | None = None,
) -> Neighbors:
    """For each query, the `k` trees of `corpus` at the smallest edit distance.

    `labels` is as in `ted_matrix`. With "relations" or "tags" the search is exact, and loads no
    model. With "signed" it is so only if `exact`. Otherwise the model proposes `candidates` trees
    and edit distance ranks them, so a true neighbour may be missed. `embeddings` is a file of the
    corpus's vectors, which is read if it exists and written if not. `device` is as in `load_model`.
    """
    for name, value in {"k": k, "candidates": candidates, "threads": threads}.items():
        if value is not None and value < 1:
            raise UdshapeError(f"{name} must be 1 or more, not {value}")
    if labels not in get_args(NeighborLabels):
        raise UdshapeError(unknown("labels", labels, get_args(NeighborLabels)))
    if labels != "signed" and (embeddings is not None or candidates is not None):
        raise UdshapeError(
            f"A search by {labels} is exact and uses no model: leave out embeddings and candidates"
        )
    corpus_name = "corpus" if isinstance(corpus, Forest) else Path(corpus).name
    queries, corpus = as_forest(queries), as_forest(corpus)
    if not len(corpus):
        raise UdshapeError("The corpus has no trees")
    require_labels([queries, corpus], labels)
    k, threads = min(k, len(corpus)), threads or usable_cores()
    if exact or labels != "signed":
        return Neighbors(*nearest_trees(queries, corpus, k, labels, threads))

    # Only this search needs torch.
    from udshape.analysis.candidate_search import CandidateSearch
    from udshape.models.model import load_model

    search = CandidateSearch(corpus, corpus_name, load_model(model, device=device), embeddings)
    n_candidates = max(candidates or CANDIDATES, 5 * k)
    return Neighbors(*search.nearest(queries, k, n_candidates, threads))


def neighbor_table(queries: Forest, corpus: Forest, found: Neighbors) -> pd.DataFrame:
    """One row for each neighbour of each query."""
    query, rank = np.indices(found.indices.shape).reshape(2, -1)
    tree = found.indices.ravel()
    return pd.DataFrame(
        {
            "query_id": queries.ids[query],
            "rank": rank + 1,
            "ted": found.distances.ravel(),
            "sentence_id": corpus.ids[tree],
            "path": corpus.paths[tree],
            "line": corpus.lines[tree],
            "text": [corpus.text(i) for i in tree],
            "query_text": [queries.text(i) for i in query],
        }
    )
