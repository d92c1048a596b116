"""What each metric compares: trees themselves, or their vectors."""

from collections.abc import Iterable, Sequence

from udshape.formats.files import PathLike
from udshape.study.sampling import Pool


def study_pools(
    metrics: Iterable[str], trees: Sequence[PathLike], embeddings: Sequence[PathLike]
) -> dict[str, list[Pool]]:
    """The study's own embedding has its held-out trees; every other metric has all trees."""
    whole = [Pool.of_trees(path) for path in trees]
    return {
        metric: list(map(Pool.of_embeddings, embeddings)) if metric == "embedding" else whole
        for metric in metrics
    }
