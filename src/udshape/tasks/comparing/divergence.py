"""The metric `constructions`: the Jensen-Shannon divergence of two-word constructions, in bits."""

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import Contrast
from udshape.corpora.schemes import labelled_alike
from udshape.seeds import generator
from udshape.stats.divergence import contributions
from udshape.stats.rate_tests import members_of
from udshape.tasks.comparing.estimates import Estimate
from udshape.tasks.comparing.sampling import even_splits
from udshape.trees.construction_counts import Inventory, Occurrences
from udshape.trees.units import without_gaps

SPLITS_FOR_FLOOR = 100
_CELLS_AT_A_TIME = 500_000


class Divergence:
    """It takes every sentence of the sides, so their lengths must be matched beforehand.

    Under a control, a unit is cut into a part for each stratum. Where the sides have n and m
    dependencies in a stratum, both count as if they had nm / (n + m) there (Mantel and Haenszel
    1959). So both get the same mixture of strata, and one with a single side has no weight.
    """

    def __init__(self, contrast: Contrast) -> None:
        self._contrast = contrast
        first, second = contrast.both
        self._inventory = Inventory(labelled_alike([first.as_read(), second.as_read()]), size=2)
        # For each of the inventory's sentences, its place among those of the two sides.
        self._places = np.r_[np.argsort(first.trees), len(first) + np.argsort(second.trees)]
        units = np.r_[first.units, first.n_units + second.units].astype(np.int64)
        strata = np.concatenate(contrast.controls)
        n_strata = strata.max() + 1
        cells = units * n_strata + strata
        codes, self._parts = np.unique(cells), without_gaps(cells)
        self._units, self._strata = np.divmod(codes, n_strata)
        found = self._inventory.count(self._parts[self._places], len(codes))
        self._by_part, self._keys = found.table, found.keys
        self._sizes = self._by_part.sum(axis=1)
        self._in_stratum = members_of(self._strata).multiply(self._sizes).T.tocsr()

    def _weights(self, permutations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each permutation, the weight of each part on the first side, and on the second."""
        goes_first = permutations[:, self._units].astype(float)
        share = goes_first @ self._in_stratum / self._in_stratum.sum(axis=0).clip(1)
        share = share[:, self._strata]
        return goes_first * (1 - share), (1 - goes_first) * share

    def _distances(self, permutations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each one's divergence, and the weighted number of dependencies on a side.

        They come a few at a time, since with lemmas as tags there are very many constructions.
        """
        batch, found = max(_CELLS_AT_A_TIME // max(self._by_part.shape), 1), []
        for some in np.split(permutations, range(batch, len(permutations), batch)):
            a, b = (weights @ self._by_part for weights in self._weights(some))
            found.append([contributions(a, b).sum(axis=1), a.sum(axis=1)])
        distances, sizes = np.hstack(found)
        return distances, sizes

    def estimate(self, seed: int) -> Estimate:
        contrast, as_found = self._contrast, self._contrast.permutations.as_found
        # The floor depends on the sizes of the sides, so its splits keep those.
        splits = even_splits(contrast, SPLITS_FOR_FLOOR, generator(seed, "floor"))
        distance, floors = self._distances(as_found)[0], self._distances(splits)[0]
        weights = [each for [each] in self._weights(as_found)]
        total = max(weights[0] @ self._sizes, 1)
        p, q = (each @ self._by_part / total for each in weights)
        # The divergence's slope in each share; a sentence adds its words' less the average.
        both = np.array([p, q])
        slopes = np.log2(np.divide(2 * both, p + q, np.ones_like(both), where=both > 0)) / 2
        added = self._by_sentence(slopes - (both * slopes).sum(axis=1, keepdims=True))
        influences = added * (weights[0] + weights[1])[self._parts] / total
        by_side = np.split(influences, [len(contrast.first)])
        return Estimate(distance, floors, by_side, contrast, min(map(len, contrast.both)))

    def _by_sentence(self, values: np.ndarray) -> np.ndarray:
        """The sum over each sentence's dependencies. `values` has a row for each side."""

        def of_part(found: Occurrences) -> tuple[np.ndarray, np.ndarray]:
            sides = (found.trees >= len(self._contrast.first)).astype(int)
            inverse, trees = pd.factorize(found.trees)
            own = values[sides, np.searchsorted(self._keys, found.keys)]
            return trees, np.bincount(inverse, own, len(trees))

        sums = np.zeros(len(self._places))
        for trees, own in self._inventory.summaries(of_part):
            sums[self._places[trees]] = own
        return sums

    def statistic(self, permutations: np.ndarray) -> np.ndarray:
        """The divergence over 1/n + 1/m, since permutations change the sizes."""
        distances, sizes = self._distances(permutations)
        return distances * sizes

    def products(self) -> np.ndarray:
        """Of the units' shares less their strata's, scaled as in Pearson's chi-squared."""
        of_unit, totals = members_of(self._units), self._by_part.sum(axis=0)
        in_stratum = (of_unit @ self._in_stratum).toarray()
        shares = in_stratum / in_stratum.sum(axis=0).clip(1)
        expected = shares @ (members_of(self._strata) @ self._by_part)
        residuals = (of_unit @ self._by_part).toarray() - expected
        residuals /= np.outer(in_stratum.sum(axis=1), np.sqrt(totals)).clip(1)
        return residuals @ residuals.T
