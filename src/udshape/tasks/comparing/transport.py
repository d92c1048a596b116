"""The transport distance between samples of the two sides, and between two mixtures of them."""

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from udshape.corpora.contrasts import Contrast
from udshape.corpora.corpus import Costs
from udshape.distances.assignment import assignment
from udshape.parallel import in_parallel
from udshape.stats.rate_tests import members_of
from udshape.tasks.comparing.estimates import Estimate
from udshape.tasks.comparing.sampling import SplitHalves
from udshape.trees.forest import Forest
from udshape.trees.units import without_gaps

_STRIP_WIDTH = 500
_NO_SPREAD = 1e-4  # a mean distance that only rounding gives


def transport_estimate(
    contrast: Contrast, costs: Costs, *, size: int, trials: int, seed: int, threads: int
) -> Estimate:
    """Each trial's floor is from the very sentences of its distance, so their noise cancels."""
    first, second = contrast.both
    halves = SplitHalves(contrast, trials, seed)
    size = min(size - size % 2, halves.largest_sample)
    contrast.require(size, 2)

    def trial(number: int) -> tuple[float, float, list[np.ndarray], np.ndarray]:
        a1, a2, b1, b2 = halves.sample(number, size)
        a, b = np.r_[a1, a2], np.r_[b1, b2]
        found = assignment(
            costs(first.corpus.items(first.trees[a]), second.corpus.items(second.trees[b]))
        )
        mixed = assignment(costs(together(contrast, a1, b1), together(contrast, a2, b2)))
        (a1_mixed, b1_mixed), (a2_mixed, b2_mixed) = (
            np.split(potentials, 2) for potentials in (mixed.rows, mixed.columns)
        )
        gains = [found.rows - np.r_[a1_mixed, a2_mixed], found.columns - np.r_[b1_mixed, b2_mixed]]
        return found.distance, mixed.distance, [a, b], np.array(gains)

    results = in_parallel(trial, trials, threads)
    influences = [np.zeros(len(side)) for side in contrast.both]
    for *_, samples, gains in results:
        for side, total, sample, gain in zip(
            contrast.both, influences, samples, gains, strict=True
        ):
            total[sample] += _centred(gain, contrast.strata(side)[sample]) / (size * trials)
    distances, floors = np.array([result[:2] for result in results]).T
    return Estimate(distances, floors, influences, contrast, size)


def together(
    contrast: Contrast, of_first: np.ndarray, of_second: np.ndarray
) -> Forest | np.ndarray:
    """Sentences of both sides, as a ground distance takes them."""
    a = contrast.first.corpus.items(contrast.first.trees[of_first])
    b = contrast.second.corpus.items(contrast.second.trees[of_second])
    if isinstance(a, Forest) and isinstance(b, Forest):
        return Forest.concatenate([a, b])
    return np.r_[a, b]


def _centred(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """A sample fixes the size of each stratum, so only differences within one can vary."""
    return values - (np.bincount(strata, values) / np.bincount(strata).clip(1))[strata]


class Energy:
    """The energy distance (Székely and Rizzo 2004), for any way of giving units to the sides.

    With D the distances between all sentences, and s marking the first side's n against the
    second's m, it is -c'Dc for c = s/n - (1 - s)/m. Only the sum of D between each two units is
    needed, so a thousand permutations cost one matrix product.

    Under `matched` there is a stratum for each length, and only what differs within counts.
    Matching the samples instead would not do, as no permutation would leave them matched.
    """

    def __init__(self, contrast: Contrast, costs: Costs, threads: int) -> None:
        first, second = contrast.both
        items = together(contrast, np.arange(len(first)), np.arange(len(second)))
        stratum = without_gaps(np.r_[contrast.strata(first), contrast.strata(second)])
        scales = _scales(items, stratum, costs) if contrast.matched else np.ones(1)
        units = members_of(np.r_[first.units, first.n_units + second.units]).T
        strata, n_units = members_of(stratum).T, units.shape[1]
        in_stratum = (units.T @ strata).toarray()  # units x strata
        self._sizes, self._in_stratum = in_stratum.sum(axis=1), in_stratum[:, scales > 0]

        # Taking each stratum's mean off s gives c, but for a factor.
        groups = diags_array(scales[stratum]) @ hstack([units, strata], format="csr")
        sums = _sums_of_distances(items, costs, groups, threads)
        shares = in_stratum / in_stratum.sum(axis=0)
        sums = sums[:n_units] - shares @ sums[n_units:]
        self._sums = sums[:, n_units:] @ shares.T - sums[:, :n_units]

    def statistic(self, permutations: np.ndarray) -> np.ndarray:
        """The energy distance over 1/n + 1/m, since permutations change the sizes."""
        marks = permutations.astype(float)
        n = marks @ self._in_stratum
        weight = (n * (1 - n / self._in_stratum.sum(axis=0))).sum(axis=1)
        return ((marks @ self._sums) * marks).sum(axis=1) / weight.clip(1e-6)

    def products(self) -> np.ndarray:
        """Of the units, as points whose squared distances are their energy distances."""
        return self._sums / np.outer(self._sizes, self._sizes)


def _scales(items: Forest | np.ndarray, stratum: np.ndarray, costs: Costs) -> np.ndarray:
    """For each stratum, 1 / sqrt(its mean distance), which gives all one spread; 0 if it has none.

    Long trees lie farther apart, which would count against the side that has more of them.
    """
    scales = np.zeros(stratum.max() + 1)
    for number in range(len(scales)):
        alike = items[np.flatnonzero(stratum == number)]
        total = costs(alike, alike).sum(dtype=float)
        if total > _NO_SPREAD * len(alike) ** 2:
            scales[number] = np.sqrt(len(alike) * (len(alike) - 1) / total)
    return scales


def _sums_of_distances(
    items: Forest | np.ndarray, costs: Costs, groups: csr_array, threads: int
) -> np.ndarray:
    """groups' D groups. D is symmetric, so only strips of its lower half are computed."""
    starts = range(0, len(items), _STRIP_WIDTH)

    def strip(number: int) -> np.ndarray:
        start = starts[number]
        distances = costs(items[start:], items[start : start + _STRIP_WIDTH])
        distances = distances.astype(float, copy=False)
        distances[:_STRIP_WIDTH] /= 2  # the square on the diagonal is added twice below
        return (groups[start:].T @ distances).T

    lower = groups.T @ np.concatenate(in_parallel(strip, len(starts), threads))
    return lower + lower.T
