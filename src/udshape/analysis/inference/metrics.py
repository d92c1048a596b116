"""The metrics. Each knows what it needs, how to estimate and how to test, so no caller asks which.

Their methods import the statistics themselves: checking a config must not load Numba or SciPy.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import AfterValidator

from udshape.analysis.samples.identity import Identity
from udshape.analysis.samples.permutations import Test, smallest_p
from udshape.analysis.samples.prepared import Costs, Prepared
from udshape.analysis.samples.sides import Sides
from udshape.analysis.samples.subsamples import SplitHalves, with_matched_lengths
from udshape.distances import LABELS_NEEDED, TREE_DISTANCES, tree_distance
from udshape.errors import unknown

if TYPE_CHECKING:
    from udshape.analysis.inference.estimates import Estimate
    from udshape.analysis.inference.protocols import Protocol


_LARGEST_TEST = 2000


@dataclass(frozen=True)
class Metric(ABC):
    name: str
    reads_labels: bool
    model: str | None = None  # the package's model, if the metric compares vectors

    decimals = 3
    draws_samples = True
    block_reach = 2  # whole trees follow their length, which one document keeps for long
    largest = float("inf")  # distance

    @property
    def subject(self) -> str:
        """What two corpora differ in, if they do."""
        return "its labelled trees" if self.reads_labels else "the shapes of its trees"

    @property
    def description(self) -> str:
        return "sees labels too" if self.reads_labels else "sees the shapes of trees and no labels"

    def sides(self, reference: Prepared, other: Prepared, lengths: str) -> Sides:
        return Sides.of(reference, other, lengths, self.block_reach)

    @property
    @abstractmethod
    def between_trees(self) -> Transport:
        """The metric that says how far one sentence is from another."""

    @abstractmethod
    def largest_sample(self, sides: Sides, protocol: Protocol) -> int:
        """The most sentences a side that these corpora allow."""

    @abstractmethod
    def estimate(self, sides: Sides, protocol: Protocol, size: int, threads: int) -> Estimate:
        """`size` bounds the samples."""

    @abstractmethod
    def test(self, sides: Sides, protocol: Protocol, threads: int) -> Test: ...


class Transport(Metric):
    """Optimal transport over a distance between trees, or between their vectors."""

    @property
    def between_trees(self) -> Transport:
        return self

    @property
    def costs(self) -> Costs:
        from udshape.distances.transport import euclidean

        return euclidean if self.model else tree_distance(self.name)

    def largest_sample(self, sides: Sides, protocol: Protocol) -> int:
        if sides.size < 2:
            return sides.size
        return SplitHalves(sides, protocol.trials, protocol.seed).largest_sample

    def estimate(self, sides: Sides, protocol: Protocol, size: int, threads: int) -> Estimate:
        from udshape.analysis.inference.estimates import Estimate
        from udshape.analysis.inference.transport_estimate import transport_estimate

        trials, seed = protocol.trials, protocol.seed
        if sides.aligned and not self._differing(sides).any():
            nothing, influences = np.zeros(trials), [np.zeros(len(sides.first))] * 2
            return Estimate(nothing, nothing, influences, sides, size - size % 2)
        return transport_estimate(
            sides, self.costs, size=size, trials=trials, seed=seed, threads=threads
        )

    def test(self, sides: Sides, protocol: Protocol, threads: int) -> Test:
        from udshape.analysis.inference.energy import energy_test

        most = self.size_of_test(protocol)
        if sides.aligned:
            # Swapping two equal trees changes nothing, so the test's sample is spent on the others.
            if not (differing := self._differing(sides)).any():
                return Test(1.0, smallest_p(sides), min(most, len(sides.first)))
            sides = sides.narrowed(differing, differing)
        return energy_test(sides, self.costs, most=most, seed=protocol.seed, threads=threads)

    def size_of_test(self, protocol: Protocol) -> int:
        """Distances between vectors are cheaper, so their test takes more sentences."""
        return min((4 if self.model else 2) * protocol.sample_size, _LARGEST_TEST)

    def _differing(self, sides: Sides) -> np.ndarray:
        """For each pair of sentences, whether the metric could tell their trees apart."""
        a, b = (Identity.of(side.forest()) for side in sides.both)
        return a.analyses != b.analyses if self.reads_labels else a.shapes != b.shapes


class Constructions(Metric):
    """The divergence between the counts of two-word constructions, in all the sentences."""

    decimals = 4
    draws_samples = False
    block_reach = 1
    largest = 1.0
    subject = "its constructions"
    description = "compares the shares of two-word constructions, in bits"

    @property
    def between_trees(self) -> Transport:
        return TRANSPORTS["ted"]

    def largest_sample(self, sides: Sides, protocol: Protocol) -> int:
        return with_matched_lengths(sides, protocol.seed).size

    def estimate(self, sides: Sides, protocol: Protocol, size: int, threads: int) -> Estimate:
        from udshape.analysis.inference.divergence import Divergence

        return Divergence(with_matched_lengths(sides, protocol.seed)).estimate(protocol.seed)

    def test(self, sides: Sides, protocol: Protocol, threads: int) -> Test:
        from udshape.analysis.inference.divergence import divergence_test

        return divergence_test(with_matched_lengths(sides, protocol.seed), protocol.seed)


CONSTRUCTIONS = Constructions("constructions", reads_labels=True)
TRANSPORTS = {
    "embedding": Transport("embedding", reads_labels=False, model="common"),
    "ted-embedding": Transport("ted-embedding", reads_labels=False, model="ted"),
    **{name: Transport(name, reads_labels=name in LABELS_NEEDED) for name in TREE_DISTANCES},
}
METRICS: dict[str, Metric] = {**TRANSPORTS, CONSTRUCTIONS.name: CONSTRUCTIONS}


def _known(name: str) -> str:
    if name not in METRICS:
        raise ValueError(unknown("metric", name, METRICS))
    return name


MetricName = Annotated[str, AfterValidator(_known)]
