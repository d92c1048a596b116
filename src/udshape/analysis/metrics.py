"""What each metric compares: trees themselves, or their vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from udshape.analysis.protocols import SHIPPED_EMBEDDINGS
from udshape.analysis.sampling import Pool
from udshape.distances import TREE_DISTANCES
from udshape.formats.files import PathLike

if TYPE_CHECKING:
    from udshape.models.model import Model


def load(model: PathLike) -> "Model":
    from udshape.models.model import load_model  # metrics on trees do without torch

    return load_model(model)


def embedded(trees: Pool, model: "Model") -> tuple[Pool, Pool]:
    """The trees that fit the model, and their vectors."""
    fitting = trees.subset(np.flatnonzero(trees.lengths <= model.max_words))
    return fitting, replace(fitting, items=model.embed(fitting.forest), model=model.hash)


def pools_for(metric: str, trees: Sequence[Pool]) -> list[Pool]:
    """Pools of trees as `metric` needs them: as they are, or embedded by its shipped model."""
    if metric in TREE_DISTANCES:
        return list(trees)
    model = load(SHIPPED_EMBEDDINGS[metric])
    return [embedded(pool, model)[1] for pool in trees]


def study_pools(
    metrics: Iterable[str], trees: Sequence[PathLike], embeddings: Sequence[PathLike]
) -> dict[str, list[Pool]]:
    """The study's own embedding has its held-out trees; every other metric has all trees."""
    whole, own = list(map(Pool.of_trees, trees)), list(map(Pool.of_embeddings, embeddings))
    return {name: own if name == "embedding" else pools_for(name, whole) for name in metrics}
