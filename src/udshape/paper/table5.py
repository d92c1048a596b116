"""Table 5: how well each metric follows TED, between corpora and between single trees."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from udshape.analysis.measuring import costs_for
from udshape.analysis.metrics import pools_for
from udshape.analysis.protocols import METRICS, Protocol
from udshape.analysis.sampling import Pool
from udshape.formats.embeddings import read_embeddings
from udshape.formats.files import PathLike
from udshape.seeds import generator
from udshape.study.distances import distance_rows
from udshape.trees.forest import Forest

_TREES_A_SIDE = 500
_MOST_TREES = 5000  # of one corpus, to bound the embedding


def _held_out(trees: PathLike, embeddings: PathLike, size: int, seed: int) -> tuple[Pool, Pool]:
    """Some of a corpus's held-out trees, and the same ones as the study's vectors."""
    vectors = Pool.of_embeddings(embeddings)
    forest = Pool.of_trees(trees).subset(np.flatnonzero(read_embeddings(embeddings).held_out))
    chosen = generator(seed, "table5", forest.name).permutation(len(forest))[:size]
    return forest.subset(chosen), vectors.subset(chosen)


def _by_metric(trees: Sequence[Pool], vectors: Sequence[Pool]) -> dict[str, list[Pool]]:
    return {m: list(vectors) if m == "embedding" else pools_for(m, trees) for m in METRICS}


def metric_rows(
    trees: Sequence[PathLike], embeddings: Sequence[PathLike], protocol: Protocol, words: int
) -> pd.DataFrame:
    """A corpus against the reference by every metric, on the very same samples."""
    pairs = [
        _held_out(*paths, _MOST_TREES, protocol.seed)
        for paths in zip(trees, embeddings, strict=True)
    ]
    pools = _by_metric(*zip(*pairs, strict=True))
    return distance_rows(pools, dict.fromkeys(pools, protocol), ["all", str(words)])


def correlation(x: Sequence[float] | np.ndarray, y: Sequence[float] | np.ndarray) -> float:
    """Pearson's r over the places where both have a value; NaN with fewer than three."""
    return float(pd.DataFrame({"x": np.ravel(x), "y": np.ravel(y)}).corr(min_periods=3).x.y)


def pair_correlations(
    trees: Sequence[PathLike], embeddings: Sequence[PathLike], seed: int
) -> pd.DataFrame:
    """Each metric against TED, over pairs of held-out trees from all the corpora together."""
    parts = [
        _held_out(*paths, _TREES_A_SIDE, seed) for paths in zip(trees, embeddings, strict=True)
    ]
    forest = Forest.concatenate([part.forest for part, _ in parts])
    pool = Pool.of("all", forest)
    vectors = Pool(
        "all", np.concatenate([np.asarray(v.items) for _, v in parts]), pool.lengths, pool.keys
    )
    columns = {}
    for column, lengths in (("pairs_all_lengths", "all"), ("pairs_10_to_20_words", "10-20")):
        chosen = generator(seed, "pairs", lengths).permutation(pool.eligible(lengths))
        sides = np.array_split(chosen[: 2 * _TREES_A_SIDE], 2)
        pools = _by_metric(*([source.subset(side) for side in sides] for source in (pool, vectors)))
        costs = {metric: costs_for(metric)(a.items, b.items) for metric, (a, b) in pools.items()}
        costs["length difference"] = np.abs(np.subtract.outer(*(pool.lengths[s] for s in sides)))
        columns[column] = {metric: correlation(costs["ted"], c) for metric, c in costs.items()}
    return pd.DataFrame(columns).drop("ted")


def table5(rows: pd.DataFrame, table2: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    by_corpus = table2.set_index("corpus")
    is_all = rows.lengths == "all"
    all_lengths, one_length = (
        part.pivot(index="corpus", columns="metric", values="distance").loc[by_corpus.index]
        for part in (rows[is_all], rows[~is_all])
    )
    # The paper correlates Table 2's TED, at one length, with distances over all lengths.
    as_in_paper = all_lengths.assign(ted=by_corpus.ted_mean, embedding=by_corpus.embedding_mean)
    protocols = {"paper": as_in_paper, "all_lengths": all_lengths, "one_length": one_length}
    table = pd.DataFrame(
        {
            f"corpora_{name}": {m: correlation(columns.ted, columns[m]) for m in columns}
            for name, columns in protocols.items()
        }
    )
    table = table.reindex(pairs.index).join(pairs).assign(corpora=len(by_corpus))
    return table.assign(model=rows.groupby("metric").model.first()).reset_index(names="metric")
