"""Tree vectors placed on a plane."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from udshape.seeds import seed_for

_PERPLEXITY = 30
_FEWEST_FOR_TSNE = 5


def layout(vectors: np.ndarray, seed: int) -> np.ndarray:
    """t-SNE on Euclidean distances. Equal vectors, which can crash it, share one point."""
    # Rounded, as one shape embedded in two batches can differ in the last digits.
    _, first, inverse = np.unique(vectors.round(3), axis=0, return_index=True, return_inverse=True)
    distinct = vectors[first]
    if len(distinct) == 1:
        return np.zeros((len(vectors), 2))
    if len(distinct) < _FEWEST_FOR_TSNE:
        return PCA(2).fit_transform(distinct)[inverse]
    perplexity = min(_PERPLEXITY, (len(distinct) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=600, random_state=seed_for(seed, "map") % 2**32)
    return tsne.fit_transform(distinct)[inverse]
