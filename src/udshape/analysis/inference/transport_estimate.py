"""The transport distance between samples of the two sides, and between two mixtures of them."""

from math import ceil

import numpy as np

from udshape.analysis.inference.estimates import Estimate
from udshape.analysis.samples.prepared import Costs
from udshape.analysis.samples.sides import Side, Sides
from udshape.analysis.samples.subsamples import SplitHalves
from udshape.distances.assignment import assignment
from udshape.parallel import in_parallel
from udshape.seeds import generator
from udshape.trees.forest import Forest

_TRIALS_A_CHECK = 4
_LONGEST_UNSEEN = 4  # times the weightiest unit at hand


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

    def floor_of_sentences(number: int) -> float:
        """The same trial's floor if units did not matter, as in far larger corpora."""
        a1, a2, b1, b2 = halves.sample(number, size)
        rng, mixtures = generator(seed, "sentences", number), []
        for side, parts in ((first, (a1, a2)), (second, (b1, b2))):
            in_step = [part[np.argsort(sides.strata(side)[part], kind="stable")] for part in parts]
            mixtures.append(rng.permuted(np.array(in_step), axis=0))
        return assignment(
            costs(*(together(sides, a, b) for a, b in zip(*mixtures, strict=True)))
        ).distance

    results = in_parallel(trial, trials, threads)
    lowest = in_parallel(
        floor_of_sentences, 0 if sides.paired else ceil(trials / _TRIALS_A_CHECK), threads
    )
    influences = [np.zeros(len(side)) for side in sides.both]
    for *_, samples, gains in results:
        for side, total, sample, gain in zip(sides.both, influences, samples, gains, strict=True):
            total[sample] += _centred(gain, sides.strata(side)[sample]) / (size * trials)
    distances, floors = np.array([result[:2] for result in results]).T
    shortfall = max(np.sum(floors[: len(lowest)] - lowest) / max(len(lowest), 1), 0)
    if sides.unit != "block":
        shortfall += sum(map(_unseen_document, sides.both, influences))
    return Estimate(distances, floors, influences, sides, size, float(shortfall))


def _unseen_document(side: Side, influences: np.ndarray) -> float:
    """What one more long and unusual document would add. Few samples hold the longest."""
    sizes = side.by_unit()
    times_longer = min(sizes.max() / sizes.mean() - 1, _LONGEST_UNSEEN)
    return float(times_longer * np.abs(side.by_unit(influences)).max())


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
