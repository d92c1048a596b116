"""Pairs of corpora under any metric: distance, floor, excess with its interval, and p."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from udshape.analysis.inference.estimates import Estimate, in_agreement, mean_and_std
from udshape.analysis.inference.metrics import Metric
from udshape.analysis.inference.protocols import Protocol
from udshape.analysis.samples.sides import Sides, own_units
from udshape.analysis.samples.subsamples import share_kept
from udshape.parallel import in_parallel
from udshape.seeds import generator

N_RESAMPLES = 200
_MOST_UNITS = 2000  # more are resampled in groups, which has the same variance


@dataclass(frozen=True)
class Measurement:
    """docs/api.md describes each field."""

    distance: float
    distance_std: float
    floor: float
    floor_std: float
    excess: float
    excess_std: float
    sample_size: int
    share_kept: float
    excess_low: float
    excess_high: float
    p_value: float
    smallest_p: float
    test_sample_size: int
    unit: str
    reference_units: int
    units: int
    paired: bool
    shared_sentences: int


class Measured(NamedTuple):
    sides: Sides
    figures: Measurement
    resampled: np.ndarray  # the excess in each resample of the corpora's units


def measure(
    pairs: Sequence[Sides],
    metric: Metric,
    protocol: Protocol,
    *,
    size: int | None = None,
    threads: int = 1,
) -> list[Measured]:
    """`size` is a sample size that the pairs share, if it is below the protocol's."""
    threads_within = max(threads // max(len(pairs), 1), 1)

    def one(number: int) -> Measured:
        return _measured(
            pairs[number], metric, protocol, size or protocol.sample_size, threads_within
        )

    return in_parallel(one, len(pairs), threads, "Pairs")


def _measured(
    sides: Sides, metric: Metric, protocol: Protocol, size: int, threads: int
) -> Measured:
    largest = metric.largest_sample(sides, protocol)
    sides.require(largest, 2)
    found = metric.estimate(sides, protocol, min(size, largest), threads)
    test = metric.test(sides, protocol, threads)
    distance, distance_std = mean_and_std(found.distances)
    floor, floor_std = mean_and_std(found.floors)
    excess_std = mean_and_std(found.distances - found.floors)[1]
    if distance_std < 1e-9 * distance:  # every trial took the same sentences, or there was one
        distance_std = excess_std = found.standard_error[0]
    low, high, p_value = in_agreement(found.excess, *found.interval(), test.p_value)
    measurement = Measurement(
        distance=distance,
        distance_std=distance_std,
        floor=floor,
        floor_std=floor_std,
        excess=found.excess,
        excess_std=excess_std,
        sample_size=found.sample_size,
        share_kept=share_kept(sides),
        excess_low=low,
        excess_high=min(high, metric.largest),
        p_value=p_value,
        smallest_p=test.smallest_p,
        test_sample_size=test.sample_size,
        unit=sides.unit,
        reference_units=sides.reference.n_units,
        units=sides.other.n_units,
        paired=sides.paired,
        shared_sentences=len(sides.shared.first),
    )
    return Measured(sides, measurement, _resampled(found, protocol.seed))


def _resampled(found: Estimate, seed: int) -> np.ndarray:
    """A bootstrap to first order: a unit drawn twice adds its influence once more.

    Really repeating a document would put equal sentences on one side, and inflate the distance.
    A corpus's resamples follow from its content, so all its pairs share them.
    """
    excess = np.full(N_RESAMPLES, found.excess)
    for side, influences in zip(found.sides.both, found.influences, strict=True):
        corpus = found.sides.first.corpus if found.sides.aligned else side.corpus
        trees = found.sides.first.trees if found.sides.aligned else side.trees
        units = own_units(corpus)[1] % _MOST_UNITS
        n_units = int(units.max()) + 1
        rng = generator(seed, "resamples", corpus.rank)
        times = rng.multinomial(n_units, np.full(n_units, 1 / n_units), N_RESAMPLES)
        excess += (times - 1) @ np.bincount(units[trees], influences, minlength=n_units)
    return excess
