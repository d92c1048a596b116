"""Corpora clustered by their pairwise distances."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from udshape.errors import UdshapeError


def among(pairwise: pd.DataFrame, corpora: list[str]) -> pd.DataFrame:
    return pairwise[pairwise.corpus.isin(corpora) & pairwise.other.isin(corpora)]


def excess_matrix(pairwise: pd.DataFrame) -> pd.DataFrame:
    names = pairwise.corpus.unique()
    return pairwise.pivot(index="corpus", columns="other", values="excess").loc[names, names]


def cluster(excess: pd.DataFrame) -> np.ndarray:
    """Average linkage on the excess, which unlike the distance is near 0 for equal corpora."""
    if len(excess) < 2:
        raise UdshapeError("Clustering needs two corpora or more")
    distances = squareform(excess.to_numpy().clip(min=0), checks=False)
    return linkage(distances, "average", optimal_ordering=True)
