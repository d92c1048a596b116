"""The vectors of `PaperNetwork` and `TedNetwork`, from their stored weights."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from udshape.models.checkpoints import Arrays
from udshape.models.cpu.encoder import Encoder
from udshape.models.cpu.products import Linear
from udshape.models.cpu.rows import gelu, look_up, normalize, scale_like, sum_by_tree
from udshape.models.recipe import Recipe
from udshape.models.ted_features import with_ted_features
from udshape.progress import track
from udshape.trees.features import node_features
from udshape.trees.forest import Forest

_WORDS_PER_BATCH = 512  # few enough for a batch's states to stay in a core's cache


class CpuEmbedder:
    def __init__(self, recipe: Recipe, weights: Arrays) -> None:
        self._encoder, self._objective = Encoder(recipe, weights), recipe.objective
        stored, table = self._encoder.stored, weights["features.weight"]

        # The first layer's input is a sum of table rows, and LayerNorm only centres and scales it.
        # Projecting the centred tables once therefore replaces that layer's largest product.
        gain, shift = stored("encoder.layers.0.attention_norm")
        weight, bias = stored("encoder.layers.0.query_key_value")
        projected = Linear(weight * gain)(table - table.mean(axis=1, keepdims=True))
        self._projected_tables = projected.reshape(*self._encoder.tables.shape[:2], -1)
        self._first_bias = bias + (weight * shift).sum(axis=1)

        if recipe.objective == "ted":
            self._projection = Linear(weights["projection.weight"] / recipe.H**0.5)
            self._expand = Linear(*stored("correction.1"))
            self._contract = Linear(*stored("correction.3"))

    def embed(self, forest: Forest, threads: int) -> np.ndarray:
        """One vector for each tree of a forest that is not empty."""
        features = node_features(forest)
        _, first_trees = np.unique(forest.offsets[:-1] // _WORDS_PER_BATCH, return_index=True)
        batches = [forest.offsets[a : b + 1] for a, b in pairwise([*first_trees, len(forest)])]

        def embed_batch(offsets: np.ndarray) -> np.ndarray:
            return self._vectors(features[offsets[0] : offsets[-1]], offsets - offsets[0])

        with ThreadPoolExecutor(threads) as pool:
            spread = pool.map if min(threads, len(batches)) > 1 else map
            vectors = track(spread(embed_batch, batches), "Embedding", len(batches))
            return np.concatenate(list(vectors))

    def _vectors(self, features: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        if self._objective == "ted":
            features = with_ted_features(features)
        states = look_up(self._encoder.tables, features)
        projected = look_up(self._projected_tables, features)
        scale_like(projected, states, self._first_bias)
        total = sum_by_tree(self._encoder.forward(states, offsets, projected=projected), offsets)
        if self._objective == "paper":
            return total / np.diff(offsets).astype(np.float32)[:, None]
        normal = normalize(total, *self._encoder.stored("correction.0"))
        return self._projection(total) + self._contract(gelu(self._expand(normal)))
