"""The transport distance between samples of the two sides, and between two mixtures of them."""

import numpy as np

from udshape.analysis.inference.estimates import Estimate
from udshape.analysis.samples.prepared import Costs
from udshape.analysis.samples.sides import Sides
from udshape.analysis.samples.subsamples import SplitHalves
from udshape.distances.assignment import assignment
from udshape.parallel import in_parallel
from udshape.trees.forest import Forest


def transport_estimate(
    sides: Sides, costs: Costs, *, size: int, trials: int, seed: int, threads: int
) -> Estimate:
    """Each trial's floor is from the very sentences of its distance, so their noise cancels."""
    first, second = sides.both
    halves = SplitHalves(sides, trials, seed)
    size = min(size - size % 2, halves.largest_sample)
    sides.require(size, 2)

    def trial(number: int) -> tuple[float, float, list[np.ndarray], np.ndarray]:
        a1, a2, b1, b2 = halves.sample(number, size)
        a, b = np.r_[a1, a2], np.r_[b1, b2]
        found = assignment(
            costs(first.corpus.items(first.trees[a]), second.corpus.items(second.trees[b]))
        )
        mixed = assignment(costs(together(sides, a1, b1), together(sides, a2, b2)))
        (a1_mixed, b1_mixed), (a2_mixed, b2_mixed) = (
            np.split(potentials, 2) for potentials in (mixed.rows, mixed.columns)
        )
        gains = [found.rows - np.r_[a1_mixed, a2_mixed], found.columns - np.r_[b1_mixed, b2_mixed]]
        return found.distance, mixed.distance, [a, b], np.array(gains)

    results = in_parallel(trial, trials, threads)
    influences = [np.zeros(len(side)) for side in sides.both]
    for *_, samples, gains in results:
        for side, total, sample, gain in zip(sides.both, influences, samples, gains, strict=True):
            total[sample] += _centred(gain, sides.strata(side)[sample]) / (size * trials)
    distances, floors = np.array([result[:2] for result in results]).T
    return Estimate(distances, floors, influences, sides, size)


def together(sides: Sides, of_first: np.ndarray, of_second: np.ndarray) -> Forest | np.ndarray:
    """Sentences of both sides, as a ground distance takes them."""
    a = sides.first.corpus.items(sides.first.trees[of_first])
    b = sides.second.corpus.items(sides.second.trees[of_second])
    if isinstance(a, Forest) and isinstance(b, Forest):
        return Forest.concatenate([a, b])
    return np.r_[a, b]


def _centred(values: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """A sample fixes the size of each stratum, so only differences within one can vary."""
    return values - (np.bincount(strata, values) / np.bincount(strata).clip(1))[strata]
