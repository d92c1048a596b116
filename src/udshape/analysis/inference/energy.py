"""The test of a ground distance: Székely and Rizzo's energy distance, over permutations of units.

With D the distances between all sentences, and s marking the first side's n against the second's
m, the energy distance is -c'Dc for c = s/n - (1 - s)/m. Only the sum of D between each two units
is needed, so a thousand permutations cost one matrix product.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from udshape.analysis.inference.transport_estimate import together
from udshape.analysis.samples.permutations import Test, p_value, smallest_p
from udshape.analysis.samples.prepared import Costs
from udshape.analysis.samples.sides import Sides
from udshape.analysis.samples.subsamples import for_test
from udshape.parallel import in_parallel
from udshape.trees.forest import Forest

_ROWS_AT_A_TIME = 500
_NO_SPREAD = 1e-4  # a mean distance that only rounding gives


def energy_test(sides: Sides, costs: Costs, *, most: int, seed: int, threads: int) -> Test:
    """Under `matched` there is a stratum for each length, and only what differs within counts.

    Matching the samples instead would not do, as no permutation would leave them matched.
    """
    sides = for_test(sides, most, seed)
    first, second = sides.both
    items = together(sides, np.arange(len(first)), np.arange(len(second)))
    stratum = np.unique(np.r_[sides.strata(first), sides.strata(second)], return_inverse=True)[1]
    scales = _scales(items, stratum, costs) if sides.matched else np.ones(1)
    units = _members(np.r_[first.units, first.n_units + second.units])
    strata, n_units = _members(stratum), first.n_units + second.n_units
    in_stratum = (units.T @ strata).toarray()  # units x strata
    stratum_sizes = in_stratum.sum(axis=0)

    # Taking each stratum's mean off s gives c, but for a factor.
    groups = diags_array(scales[stratum]) @ hstack([units, strata], format="csr")
    sums, shares = _sums_of_distances(items, costs, groups, threads), in_stratum / stratum_sizes
    sums = sums[:n_units] - shares @ sums[n_units:]
    sums = sums[:, :n_units] - sums[:, n_units:] @ shares.T

    def statistic(permutations: np.ndarray) -> np.ndarray:
        """The energy distance over 1/n + 1/m, since permutations change the sizes."""
        marks = permutations.astype(float)
        n = marks @ in_stratum
        weight = (n * (1 - n / stratum_sizes)) @ (scales > 0)
        return -((marks @ sums) * marks).sum(axis=1) / weight.clip(1e-6)

    return Test(p_value(sides, statistic, seed), smallest_p(sides), min(len(first), len(second)))


def _scales(items: Forest | np.ndarray, stratum: np.ndarray, costs: Costs) -> np.ndarray:
    """For each stratum, a factor that gives it the spread of the others; 0 if it has none.

    Long trees lie farther apart, which would count against the side that has more of them.
    """
    scales = np.zeros(stratum.max() + 1)
    for number in range(len(scales)):
        alike = items[np.flatnonzero(stratum == number)]
        total = costs(alike, alike).sum(dtype=float)
        if total > _NO_SPREAD * len(alike) ** 2:
            scales[number] = np.sqrt(len(alike) * (len(alike) - 1) / total)
    return scales


def _members(groups: np.ndarray) -> csr_array:
    """sentences x groups"""
    return csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))


def _sums_of_distances(
    items: Forest | np.ndarray, costs: Costs, groups: csr_array, threads: int
) -> np.ndarray:
    """groups' D groups. D is symmetric, so only strips of its upper half are computed."""
    starts = range(0, len(items), _ROWS_AT_A_TIME)

    def strip(number: int) -> np.ndarray:
        start = starts[number]
        distances = costs(items[start : start + _ROWS_AT_A_TIME], items[start:]).astype(
            float, copy=False
        )
        distances[:, :_ROWS_AT_A_TIME] /= 2  # the square on the diagonal is added twice below
        return distances @ groups[start:]

    upper = groups.T @ np.concatenate(in_parallel(strip, len(starts), threads))
    return upper + upper.T
