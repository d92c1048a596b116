"""Two-dimensional maps of tree vectors, as in the paper's Supplement I."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from udshape.formats.files import PathLike
from udshape.seeds import seed_for
from udshape.study.evaluation import Trained

_TRIM_NEIGHBOURS = 10
_TRIM_SHARE = 0.01
_PERPLEXITY = 30
_FEWEST_FOR_TSNE = 5


def without_outliers(vectors: np.ndarray) -> np.ndarray:
    """The indices left after the 1% with the farthest ten neighbours, in z-scores, are dropped."""
    n_dropped = int(_TRIM_SHARE * len(vectors))
    if not n_dropped:
        return np.arange(len(vectors))
    search = NearestNeighbors(n_neighbors=_TRIM_NEIGHBOURS).fit(scale(vectors.astype(np.float64)))
    sparsity = search.kneighbors()[0].mean(axis=1)
    return np.sort(np.argsort(sparsity, kind="stable")[:-n_dropped])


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


def map_points(
    trained: Trained, trees: Sequence[PathLike], groups: Mapping[str, list[str]], size: int
) -> pd.DataFrame:
    """Up to `size` held-out trees of each corpus, placed together."""
    paths = {Path(path).stem: path for path in trees}
    tables, clouds = [], []
    for group, names in groups.items():
        for name in names:
            forest = trained.held_out(paths[name], size)
            vectors = trained.model.embed(forest)
            kept = without_outliers(vectors)
            clouds.append(vectors[kept])
            columns = {"sentence_id": forest.ids[kept], "length": forest.lengths[kept]}
            tables.append(pd.DataFrame({"group": group, "corpus": name, **columns}))
    x, y = layout(np.concatenate(clouds), trained.run.recipe.seed).T
    return pd.concat(tables).assign(x=x, y=y, model=trained.model.hash)
