"""The transport distance between samples of the two sides, and between the sides of a deal."""

import numpy as np

from udshape.analysis.estimates import Estimate
from udshape.analysis.metrics import Costs
from udshape.analysis.sampling import Quarters
from udshape.analysis.sides import Sides
from udshape.distances.assignment import assignment
from udshape.parallel import in_parallel
from udshape.trees.forest import Forest


def transport_estimate(
    sides: Sides, costs: Costs, *, size: int, trials: int, seed: int, threads: int
) -> Estimate:
    """Each trial's floor is from the very sentences of its distance, so their noise cancels."""
    first, second = sides.both
    quarters = Quarters(sides, trials, seed)
    size = min(size - size % 2, quarters.largest_sample)
    sides.require(size, 2)

    def trial(number: int) -> tuple[float, float, list[np.ndarray], np.ndarray]:
        a1, a2, b1, b2 = quarters.sample(number, size)
        a, b = np.r_[a1, a2], np.r_[b1, b2]
        found = assignment(
            costs(first.pool.items(first.trees[a]), second.pool.items(second.trees[b]))
        )
        dealt = assignment(costs(together(sides, a1, b1), together(sides, a2, b2)))
        (a1_dealt, b1_dealt), (a2_dealt, b2_dealt) = (
            np.split(potentials, 2) for potentials in (dealt.rows, dealt.columns)
        )
        gains = [found.rows - np.r_[a1_dealt, a2_dealt], found.columns - np.r_[b1_dealt, b2_dealt]]
        return found.distance, dealt.distance, [a, b], np.array(gains)

    results = in_parallel(trial, trials, threads)
    influences = [np.zeros(len(side)) for side in sides.both]
    for *_, samples, gains in results:
        for side, total, sample, gain in zip(sides.both, influences, samples, gains, strict=True):
            total[sample] += _centred(gain, sides.strata(side)[sample]) / (size * trials)
    distances, floors = np.array([result[:2] for result in results]).T
    return Estimate(distances, floors, influences, sides, size)


def together(sides: Sides, of_first: np.ndarray, of_second: np.ndarray) -> Forest | np.ndarray:
    """Sentences of both sides, as a ground distance takes them."""
    a = sides.first.pool.items(sides.first.trees[of_first])
    b = sides.second.pool.items(sides.second.trees[of_second])
    if isinstance(a, Forest) and isinstance(b, Forest):
        return Forest.concatenate([a, b])
    return np.r_[a, b]


def _centred(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """A sample fixes the size of each stratum, so only differences within one can vary."""
    return values - (np.bincount(strata, values) / np.bincount(strata).clip(1))[strata]
