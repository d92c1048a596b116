"""Hashes of texts and trees, in arrays. They are the same on every machine."""

from collections.abc import Iterable

import numpy as np

from udshape.trees.forest import Forest
from udshape.trees.groups import changes


def hashes(texts: Iterable[str]) -> np.ndarray:
    from pandas.util import hash_array  # planning a study does without pandas

    return hash_array(np.fromiter(texts, object), categorize=False).view(np.int64)


def mixed(x: np.ndarray, y: np.ndarray | int) -> np.ndarray:
    """One hash of two. Sums of these are hashes of bags."""
    z = x * 1_000_003 + y
    z += 1  # in place, since the arrays may be as long as a corpus
    z *= 6_364_136_223_846_793_005
    z ^= z >> 29
    z *= 1_442_695_040_888_963_407
    return z


def shape_hashes(forest: Forest) -> np.ndarray:
    return by_tree(forest.heads.astype(np.int64), forest.offsets)


def by_tree(of_words: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    position = np.arange(len(of_words)) - np.repeat(offsets[:-1], np.diff(offsets))
    return np.add.reduceat(mixed(of_words, position), offsets[:-1])


def distinct(keys: np.ndarray) -> np.ndarray:
    """Sorted. For millions of hashes, a plain sort takes less time and memory than `np.unique`."""
    ordered = np.sort(keys)
    return ordered[changes(ordered)]
