"""A study's corpora as pools, from its files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from udshape.analysis.metrics import SHIPPED_EMBEDDINGS
from udshape.analysis.pools import Pool
from udshape.formats.embeddings import read_embeddings
from udshape.formats.files import PathLike
from udshape.formats.reading import read_trees


def tree_pool(trees: PathLike) -> Pool:
    return Pool.of(Path(trees).stem, read_trees(trees))


def held_out_pool(pool: Pool, embeddings: PathLike) -> Pool:
    """With the study's own vectors, of which only the held-out ones are usable."""
    stored = read_embeddings(embeddings)
    return replace(pool, usable=stored.held_out, vectors=stored.vectors, model=stored.model)


def pools_by_metric(
    metrics: Iterable[str], trees: Sequence[Pool], own: Sequence[Pool]
) -> dict[str, Sequence[Pool]]:
    """`embedding` is the study's `own`. Any other metric has all the trees."""
    pools: dict[str, Sequence[Pool]] = {}
    for metric in metrics:
        pools[metric] = own if metric == "embedding" else trees
        if metric != "embedding" and metric in SHIPPED_EMBEDDINGS:
            from udshape.models.model import load_model

            model = load_model(SHIPPED_EMBEDDINGS[metric], device="cpu")  # this job holds no GPU
            pools[metric] = [pool.embedded(model) for pool in trees]
    return pools
