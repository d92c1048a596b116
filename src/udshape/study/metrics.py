"""What each metric compares: trees themselves, or their vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from udshape.distances import TREE_DISTANCES
from udshape.formats.files import PathLike
from udshape.study.protocols import SHIPPED_EMBEDDINGS
from udshape.study.sampling import Pool
from udshape.trees.forest import Forest


def pools_for(metric: str, trees: Sequence[Pool], model: PathLike | None = None) -> list[Pool]:
    """Pools of trees as `metric` needs them. An embedding uses `model`, or else its shipped one."""
    if metric in TREE_DISTANCES:
        return list(trees)
    from udshape.models.model import load_model

    loaded, pools = load_model(model or SHIPPED_EMBEDDINGS[metric]), []
    for pool in trees:
        fitting = pool.subset(np.flatnonzero(pool.lengths <= loaded.max_words))
        assert isinstance(fitting.items, Forest)
        pools.append(replace(fitting, items=loaded.embed(fitting.items), model=loaded.hash))
    return pools


def study_pools(
    metrics: Iterable[str], trees: Sequence[PathLike], embeddings: Sequence[PathLike]
) -> dict[str, list[Pool]]:
    """The study's own embedding has its held-out trees; every other metric has all trees."""
    whole, own = list(map(Pool.of_trees, trees)), list(map(Pool.of_embeddings, embeddings))
    return {name: own if name == "embedding" else pools_for(name, whole) for name in metrics}
