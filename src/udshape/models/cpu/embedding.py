"""Cutting a forest into batches, and sharing them among threads."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from udshape.models.cpu.network import CpuNetwork
from udshape.progress import track
from udshape.trees.features import node_features
from udshape.trees.forest import Forest

_WORDS_PER_BATCH = 512  # few enough for a batch's states to stay in a core's cache


def embed(network: CpuNetwork, forest: Forest, threads: int) -> np.ndarray:
    """One vector for each tree of a forest that is not empty."""
    features = node_features(forest)
    _, first_trees = np.unique(forest.offsets[:-1] // _WORDS_PER_BATCH, return_index=True)
    batches = [forest.offsets[a : b + 1] for a, b in pairwise([*first_trees, len(forest)])]

    def embed_batch(offsets: np.ndarray) -> np.ndarray:
        return network(features[offsets[0] : offsets[-1]], offsets - offsets[0])

    with ThreadPoolExecutor(threads) as pool:
        spread = pool.map if min(threads, len(batches)) > 1 else map
        return np.concatenate(list(track(spread(embed_batch, batches), "Embedding", len(batches))))
