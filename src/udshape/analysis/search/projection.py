"""Tree vectors placed on a plane by t-SNE. Equal vectors, which can crash it, share one point."""

from collections.abc import Callable

import numpy as np

from udshape.analysis.search.tsne import tsne
from udshape.seeds import seed_for

_PERPLEXITY = 30
_FEWEST_FOR_TSNE = 5


def layout(vectors: np.ndarray, seed: int) -> np.ndarray:
    """By scikit-learn's Barnes-Hut t-SNE, for the paper's figures."""
    from sklearn.manifold import TSNE

    def barnes_hut(distinct: np.ndarray) -> np.ndarray:
        perplexity = min(_PERPLEXITY, (len(distinct) - 1) / 3)
        state = seed_for(seed, "map") % 2**32
        return TSNE(perplexity=perplexity, max_iter=600, random_state=state).fit_transform(distinct)

    return _placed(vectors, barnes_hut)


def quick_layout(vectors: np.ndarray) -> np.ndarray:
    """Several times as fast, for a map that someone is waiting for."""
    return _placed(vectors, tsne)


def _placed(vectors: np.ndarray, place: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    # Rounded, as one shape embedded in two batches can differ in the last digits.
    _, first, inverse = np.unique(vectors.round(3), axis=0, return_index=True, return_inverse=True)
    distinct = vectors[first]
    if len(distinct) <= 1:
        return np.zeros((len(vectors), 2))
    if len(distinct) < _FEWEST_FOR_TSNE:
        directions, sizes, _ = np.linalg.svd(distinct - distinct.mean(axis=0), full_matrices=False)
        return (directions * sizes)[inverse, :2]  # the principal components
    return place(distinct)[inverse]
