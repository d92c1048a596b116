"""One comparison under any metric: distance, floor, excess with its interval, and p."""

from dataclasses import dataclass

import numpy as np

from udshape.analysis.inference.divergence import Divergence, divergence_test
from udshape.analysis.inference.estimates import Estimate, mean_and_std
from udshape.analysis.inference.metrics import (
    CONSTRUCTIONS,
    SHAPE_METRICS,
    SHIPPED_EMBEDDINGS,
    costs_for,
)
from udshape.analysis.inference.protocols import Protocol
from udshape.analysis.samples.permutations import Test, smallest_p
from udshape.analysis.samples.shared_sentences import Identity
from udshape.analysis.samples.sides import Sides
from udshape.analysis.samples.subsamples import SplitHalves, share_kept, with_matched_lengths

# Sentences a side in the test, for each one in a sample. Distances between vectors are cheaper.
_TEST_SIZES = {"vectors": 4, "trees": 2}
_LARGEST_TEST = 2000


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


def largest_sample(sides: Sides, metric: str, protocol: Protocol) -> int:
    """The most sentences a side that these corpora allow."""
    if metric == CONSTRUCTIONS:
        return min(map(len, with_matched_lengths(sides, protocol.seed).both))
    if min(map(len, sides.both)) < 2:
        return min(map(len, sides.both))
    return SplitHalves(sides, protocol.trials, protocol.seed).largest_sample


def estimate(sides: Sides, metric: str, protocol: Protocol, size: int, threads: int) -> Estimate:
    """`size` bounds the samples of a transport."""
    if metric == CONSTRUCTIONS:
        return Divergence(with_matched_lengths(sides, protocol.seed)).estimate(protocol.seed)
    if sides.paired and not _differing(sides, metric).any():
        nothing = np.zeros(protocol.trials)
        return Estimate(nothing, nothing, [np.zeros(len(sides.first))] * 2, sides, size - size % 2)
    from udshape.analysis.inference.transport_estimate import transport_estimate  # this loads Numba

    trials, seed = protocol.trials, protocol.seed
    costs = costs_for(metric)
    return transport_estimate(sides, costs, size=size, trials=trials, seed=seed, threads=threads)


def size_of_test(metric: str, protocol: Protocol) -> int:
    factor = _TEST_SIZES["vectors" if metric in SHIPPED_EMBEDDINGS else "trees"]
    return min(factor * protocol.sample_size, _LARGEST_TEST)


def significance(sides: Sides, metric: str, protocol: Protocol, threads: int) -> Test:
    if metric == CONSTRUCTIONS:
        return divergence_test(sides, protocol.seed)
    from udshape.analysis.inference.energy import energy_test

    most = size_of_test(metric, protocol)
    if sides.paired:
        # Swapping two equal trees changes nothing, so the test's sample is spent on the others.
        if not (differing := _differing(sides, metric)).any():
            return Test(1.0, smallest_p(sides), min(most, len(sides.first)))
        sides = sides.narrowed(differing, differing)
    return energy_test(sides, costs_for(metric), most=most, seed=protocol.seed, threads=threads)


def _differing(sides: Sides, metric: str) -> np.ndarray:
    """For each pair of sentences, whether the metric could tell their trees apart."""
    a, b = (
        identity.shapes if metric in SHAPE_METRICS else identity.analyses
        for identity in (Identity.of(side.forest()) for side in sides.both)
    )
    return a != b


def measure(
    sides: Sides, metric: str, protocol: Protocol, *, size: int | None = None, threads: int = 1
) -> tuple[Measurement, Estimate]:
    """`size` is a sample size that several comparisons share, if it is below the protocol's."""
    largest = largest_sample(sides, metric, protocol)
    sides.require(largest, 2)
    found = estimate(sides, metric, protocol, min(size or protocol.sample_size, largest), threads)
    test = significance(sides, metric, protocol, threads)
    distance, distance_std = mean_and_std(found.distances)
    floor, floor_std = mean_and_std(found.floors)
    excess_std = mean_and_std(found.distances - found.floors)[1]
    if distance_std < 1e-9 * distance:  # every trial took the same sentences, or there was one
        distance_std = excess_std = found.standard_error[0]
    low, high = found.interval()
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
        excess_high=high,
        p_value=test.p_value,
        smallest_p=test.smallest_p,
        test_sample_size=test.sample_size,
        unit=sides.unit,
        reference_units=sides.reference.n_units,
        units=sides.other.n_units,
        paired=sides.paired,
        shared_sentences=len(sides.shared.first),
    )
    return measurement, found
