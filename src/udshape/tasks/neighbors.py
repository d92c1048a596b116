"""The most similar sentences, by tree edit distance."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from udshape.corpora.options import READING, Options
from udshape.corpora.parser_notice import ON_NEIGHBORS, report_unlike_parsers
from udshape.corpora.reading import Inputs, is_path, named
from udshape.errors import UdshapeError, require_counts, unknown
from udshape.formats.arguments import Trees
from udshape.formats.embeddings import require_parquet
from udshape.formats.files import PathLike, given_path
from udshape.formats.outputs import check_output
from udshape.parallel import usable_cores
from udshape.progress import log
from udshape.render.result import Result
from udshape.render.text import Block, shown
from udshape.tasks.comparing.measuring import as_model
from udshape.tasks.methods import PROGRAM
from udshape.tasks.task import made_from, task
from udshape.trees.forest import Forest
from udshape.wording import counted, listed

CANDIDATES = 300
_LABELS = {"signed": "its side of its head", "relations": "its relation", "tags": "its tag"}


class Neighbors(Result):
    """Each query's nearest trees. `table()` has a row for each, with both sentences.

    Attributes:
        indices: Their places in the corpus, as an array of queries by k, the nearest first.
        distances: Their edit distances, in the same shape.
    """

    conclusion = "For each query, the nearest trees by edit distance."

    def __init__(
        self, queries: Forest, corpus: Forest, indices: np.ndarray, distances: np.ndarray
    ) -> None:
        self._queries, self._corpus, self.notes = queries, corpus, []
        self.indices, self.distances = indices, distances

    @cached_property
    def rows(self) -> pd.DataFrame:
        queries, corpus, tree = self._queries, self._corpus, self.indices.ravel()
        query, rank = np.indices(self.indices.shape).reshape(2, -1)
        return pd.DataFrame(
            {
                "query_id": queries.ids[query],
                "rank": rank + 1,
                "ted": self.distances.ravel(),
                "sentence_id": corpus.ids[tree],
                "path": corpus.paths[tree],
                "line": corpus.lines[tree],
                "text": [corpus.text(i) for i in tree],
                "query_text": [queries.text(i) for i in query],
            }
        )

    def as_text(self) -> Iterator[Block]:
        for row in self.rows.itertuples():
            if row.rank == 1:
                yield f"{row.query_id}: {shown(row.query_text)}"
            yield f"  TED {row.ted:<3} {row.sentence_id}: {shown(row.text)}"


@task(READING, k="-k")
def neighbors(
    queries: Trees,
    corpus: Trees,
    k: int = 10,
    *,
    labels: str = "signed",
    embeddings: PathLike | None = None,
    exact: bool = False,
    candidates: int | None = None,
    model: Any = "ted",
    threads: int | None = None,
    device: str | None = None,
    **options: Any,
) -> Neighbors:
    """The most similar sentences, by tree edit distance.

    A model proposes candidates and the exact distance ranks them, so a true neighbour may be
    missed. A search that is exact, or by relations or tags, compares every pair.

    Args:
        queries: The sentences to look up.
        corpus: The corpus to search.
        k: How many neighbours each query gets.
        labels (NAME): signed (the shape alone), relations or tags.
        embeddings (FILE): The corpus's vectors. The file is read if it exists, and written if not.
        exact: Compare every pair.
        candidates: How many trees the model proposes for each query, 300 unless given.
        model (NAME): ted, common, or the path of a checkpoint.
        threads: The most threads to use.
        device (NAME): Where the model runs: auto (a usable GPU if any), cpu, gpu or cuda:N.

    Returns:
        `indices` and `distances`, each an array of queries by k.
    """
    from udshape.distances.nearest import nearest_trees
    from udshape.distances.ted import require_labels
    from udshape.tasks.candidate_search import CandidateSearch

    optional = {"candidates": candidates, "threads": threads}
    require_counts(k=k, **{name: count for name, count in optional.items() if count is not None})
    if embeddings is not None and not is_path(embeddings):
        raise UdshapeError(f"embeddings must be a path, not {type(embeddings).__name__}")
    if labels not in _LABELS:
        raise UdshapeError(unknown("labels", labels, _LABELS))
    if labels != "signed" and (embeddings is not None or candidates is not None):
        raise UdshapeError(
            f"A search by {labels} is exact and uses no model: leave out embeddings and candidates"
        )
    given = {"embeddings": embeddings, "candidates": candidates, "model": model != "ted"}
    unused = [
        name for name, value in (given | {"device": device not in (None, "auto")}).items() if value
    ]
    if unused and (exact or labels != "signed"):
        log.warning(f"An exact search uses no model, so it ignores {listed(unused)}")
    if embeddings and given_path(embeddings).exists():
        require_parquet(given_path(embeddings))
    elif embeddings == "-":
        raise UdshapeError("--embeddings is read again later, so it must name a file")
    elif embeddings:
        check_output(given_path(embeddings), "embeddings")
    name = Path(cast("str", corpus)).name if is_path(corpus) else "corpus"
    inputs = Inputs(named([queries, corpus]), checked := Options.given(options))
    asked, searched = inputs.forests.values()
    if not len(searched):
        raise UdshapeError("The corpus has no trees")
    require_labels([asked, searched], cast("Any", labels))
    report_unlike_parsers(inputs.forests, inputs, checked, ON_NEIGHBORS)
    k, threads = min(k, len(searched)), threads or usable_cores()
    if exact or labels != "signed":
        found = nearest_trees(asked, searched, k, cast("Any", labels), threads)
        how = "Every pair was compared."
    else:
        search = CandidateSearch(searched, name, as_model(model, device), embeddings)
        candidates = max(candidates or CANDIDATES, 5 * k)
        found = search.nearest(asked, k, candidates, threads)
        how = (
            f"Embeddings proposed {candidates:,} candidates for each, so one may have been missed."
        )
    result = Neighbors(asked, searched, *found)
    result.methods = (
        f"With {PROGRAM} we found for each of {counted(len(asked), 'sentence')} the {k} nearest of "
        f"{counted(len(searched), 'tree')} by tree edit distance (Zhang and Shasha 1989), with "
        f"unit costs and {_LABELS[labels]} as a node's label. {how}"
    )
    return made_from(result, inputs)
