"""Blocks of adjacent sentences, which stand in for documents, and bundles of whole units."""

from collections.abc import Sequence

import numpy as np

N_BLOCKS = 10
WORDS_BEFORE_BUNDLES = 4_000_000
N_BUNDLES, FEWEST_BUNDLES = 400, 25  # in all, and on one side


def blocks(n_sentences: int) -> np.ndarray:
    """The block of each sentence of a running text. All blocks are of one size, to a sentence."""
    return np.arange(n_sentences) * min(N_BLOCKS, n_sentences) // max(n_sentences, 1)


def bundles(units: np.ndarray, n_bundles: int) -> np.ndarray:
    """Runs of whole units, with about equally many sentences."""
    sizes = np.bincount(units)
    if len(sizes) <= n_bundles:
        return units
    by_size = (np.cumsum(sizes) - sizes / 2) * n_bundles // len(units)
    # One long unit must not leave a bundle empty.
    steps = np.arange(len(sizes))
    by_size = np.minimum.accumulate(np.minimum(by_size - steps, 0)) + steps
    return np.maximum(by_size, steps - len(sizes) + n_bundles).astype(np.int64)[units]


def units_a_bundle(n_words: int, n_units: Sequence[int]) -> int:
    """A test's tables grow with the units, so a large corpus's are bundled.

    Bundles of independent units are independent too. All sides have bundles of one size, since a
    permutation assumes that any could have come from any side.
    """
    if n_words <= WORDS_BEFORE_BUNDLES:
        return 1
    return max(min(sum(n_units) // N_BUNDLES, min(n_units) // FEWEST_BUNDLES), 1)


def bundles_within(strata: np.ndarray, size: int, x: np.ndarray | None = None) -> np.ndarray:
    """For each unit its bundle: about `size` of one stratum, which are neighbours in any `x`.

    Units are numbered by their hashes, so neighbours in number are together by chance.
    """
    order = np.argsort(strata, kind="stable") if x is None else np.lexsort((x, strata))
    strata, n_units = strata[order], np.bincount(strata)
    n_bundles, rank = -(-n_units // size), np.arange(len(order)) - np.searchsorted(strata, strata)
    found = np.empty(len(order), np.int32)
    found[order] = (np.cumsum(n_bundles) - n_bundles)[strata] + rank * n_bundles[strata] // n_units[
        strata
    ]
    return found
