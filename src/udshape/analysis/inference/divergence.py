"""The metric `constructions`: the Jensen-Shannon divergence of two-word constructions, in bits."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from udshape.analysis.inference.estimates import Estimate
from udshape.analysis.samples.permutations import Test, as_found, even_split, p_value, smallest_p
from udshape.analysis.samples.schemes import labelled_alike
from udshape.analysis.samples.sides import Sides
from udshape.analysis.samples.subsamples import for_test
from udshape.seeds import generator
from udshape.trees.construction_counts import Inventory

_SPLITS_FOR_FLOOR = 100
_SPLITS_AT_A_TIME = 10
_CELLS_AT_A_TIME = 500_000


def divergence_terms(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """(p log(p/m) + q log(q/m)) / 2, in bits, with m the mean of p and q."""
    m = ((p + q) / 2).clip(1e-300)
    return (xlogy(p, p / m) + xlogy(q, q / m)) / (2 * np.log(2))


def contributions(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """From counts on the last axis, each construction's part of the divergence."""
    p, q = (counts / counts.sum(axis=-1, keepdims=True).clip(1) for counts in (a, b))
    return divergence_terms(p, q)


class Divergence:
    """It takes every sentence of the sides, so their lengths must be matched beforehand."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        first, second = sides.both
        forest = labelled_alike(first, second)
        by_sentence = Inventory(forest, size=2).count(np.arange(len(forest)), len(forest)).table
        self._by_sentence = by_sentence[: len(first)], by_sentence[len(first) :]
        units = np.r_[first.units, first.n_units + second.units]
        members = csr_array((np.ones(len(units)), (units, np.arange(len(units)))))
        self._by_unit = members @ by_sentence
        self._totals = self._by_unit.sum(axis=0)

    def _counts(self, permutations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each permutation, each side's counts."""
        counts = permutations.astype(float) @ self._by_unit
        return counts, self._totals - counts

    def _distances(self, permutations: np.ndarray) -> np.ndarray:
        return np.concatenate(
            [contributions(*counts).sum(axis=1) for counts in self._batches(permutations)]
        )

    def _batches(self, permutations: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Their counts, a few at a time: with lemmas as tags there are very many constructions."""
        size = max(_CELLS_AT_A_TIME // max(len(self._totals), 1), 1)
        return map(self._counts, np.split(permutations, range(size, len(permutations), size)))

    def estimate(self, seed: int) -> Estimate:
        sides, rng = self._sides, generator(seed, "floor")
        # The floor depends on the sizes of the sides, so the permutations keep those.
        share = len(sides.first) / (len(sides.first) + len(sides.second))
        floors = []
        for _ in range(_SPLITS_FOR_FLOOR // _SPLITS_AT_A_TIME):
            permutations = np.array(
                [even_split(sides, rng, share) for _ in range(_SPLITS_AT_A_TIME)]
            )
            floors.append(self._distances(permutations))
        [a], [b] = self._counts(as_found(sides))
        p, q = a / max(a.sum(), 1), b / max(b.sum(), 1)
        influences = []
        for table, counts, shares in zip(self._by_sentence, (a, b), (p, q), strict=True):
            # The divergence's slope in each share; a sentence adds its words' less the average.
            slopes = np.log2(np.divide(2 * shares, p + q, np.ones_like(p), where=shares > 0)) / 2
            influences.append(table @ (slopes - shares @ slopes) / max(counts.sum(), 1))
        distance, size = self._distances(as_found(sides)), min(map(len, sides.both))
        # Chance adds less to the distance of far corpora than to that of two mixtures of them.
        found = as_found(sides).repeat(len(permutations), axis=0)
        own, of_mixtures = (self._gain_when_halved(each, rng) for each in (found, permutations))
        overcorrected = np.clip(1 - own / of_mixtures, 0, 1) if of_mixtures > 0 else 0
        shortfall = float(np.mean(floors) * overcorrected)
        return Estimate(distance, np.concatenate(floors), influences, sides, size, shortfall)

    def _gain_when_halved(self, permutations: np.ndarray, rng: np.random.Generator) -> float:
        """How much the divergence grows when each occurrence is kept with a chance of a half."""
        halved = (
            rng.binomial(counts.astype(np.int64), 0.5) for counts in self._counts(permutations)
        )
        return float(np.mean(contributions(*halved).sum(axis=1) - self._distances(permutations)))

    def statistic(self, permutations: np.ndarray) -> np.ndarray:
        """The divergence over 1/n + 1/m, since permutations change the sizes."""
        words = self._by_unit.sum(axis=1)
        n = permutations @ words
        return self._distances(permutations) * n * (words.sum() - n) / max(words.sum(), 1)


def divergence_test(sides: Sides, seed: int) -> Test:
    """Units far longer than the other side's are cut down, or they would decide the test."""
    if not sides.paired:
        sides = for_test(sides, most=sum(map(len, sides.both)), seed=seed)
    found = p_value(sides, Divergence(sides).statistic, seed)
    return Test(found, smallest_p(sides), min(map(len, sides.both)))
