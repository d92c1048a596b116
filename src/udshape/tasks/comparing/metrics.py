"""The metrics. Each knows what it needs, how to estimate and how to test, so no caller asks which.

Transport is imported where it is used, since it loads Numba.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from udshape.corpora.contrasts import Contrast
from udshape.corpora.corpus import Costs
from udshape.corpora.options import Options
from udshape.distances import LABELS_NEEDED, TREE_DISTANCES, tree_distance
from udshape.stats.intervals import degrees_of_freedom
from udshape.stats.permutations import N_PERMUTATIONS
from udshape.stats.serial import serial_p_value
from udshape.tasks.comparing.divergence import Divergence
from udshape.tasks.comparing.estimates import Estimate, Test
from udshape.tasks.comparing.sampling import SplitHalves, for_test, with_matched_lengths
from udshape.trees.units import identity_of

if TYPE_CHECKING:
    from udshape.tasks.comparing.transport import Energy

_LARGEST_TEST = 2000


@dataclass(frozen=True)
class Metric(ABC):
    name: str
    reads_labels: bool
    model: str | None = None  # the package's model, if the metric compares vectors

    decimals = 3
    draws_samples = True
    # Whole trees follow their length, which one document keeps for long. So in a running text
    # only the slower waves tell how much chance can do.
    n_cosines = 6
    largest = float("inf")  # distance

    @property
    def subject(self) -> str:
        """What two corpora differ in, if they do."""
        return "its labelled trees" if self.reads_labels else "the shapes of its trees"

    @property
    def description(self) -> str:
        return "sees labels too" if self.reads_labels else "sees the shapes of trees and no labels"

    def said(self, model: str) -> str:
        by_model = f" (model {model})" if self.model else ""
        return f"Metric: {self.name}{by_model}, which {self.description}."

    @property
    @abstractmethod
    def between_trees(self) -> Transport:
        """The metric that says how far one sentence is from another."""

    @abstractmethod
    def largest_sample(self, contrast: Contrast, options: Options) -> int:
        """The most sentences a side that these corpora allow."""

    @abstractmethod
    def estimate(self, contrast: Contrast, options: Options, size: int, threads: int) -> Estimate:
        """`size` bounds the samples."""

    @abstractmethod
    def test(self, contrast: Contrast, options: Options, threads: int) -> Test: ...

    def cosines_for(self, contrast: Contrast) -> int:
        """A few long documents on one side suggest as few on the other, and allow fewer waves."""
        degrees = (round(degrees_of_freedom(side.by_unit())) for side in contrast.both)
        return min(self.n_cosines, *degrees)

    def _tested(
        self, sample: Contrast, found: Divergence | Energy, n_cosines: int, seed: int
    ) -> Test:
        permutations, size = sample.permutations, min(map(len, sample.both))
        if not sample.is_running_text:
            p_value = permutations.p_value(found.statistic, seed)
            return Test(p_value, permutations.smallest_p, size, permutations.n_tried)
        p_value = serial_p_value(found.products(), sample.first.n_units, n_cosines, seed)
        return Test(p_value, 1 / (N_PERMUTATIONS + 1), size, N_PERMUTATIONS)


class Transport(Metric):
    """Optimal transport over a distance between trees, or between their vectors."""

    @property
    def between_trees(self) -> Transport:
        return self

    @property
    def costs(self) -> Costs:
        from udshape.distances.transport import euclidean

        return euclidean if self.model else tree_distance(self.name)

    def largest_sample(self, contrast: Contrast, options: Options) -> int:
        if contrast.size < 2:
            return contrast.size
        return SplitHalves(contrast, options.trials, options.seed).largest_sample

    def estimate(self, contrast: Contrast, options: Options, size: int, threads: int) -> Estimate:
        from udshape.tasks.comparing.transport import transport_estimate

        trials, seed = options.trials, options.seed
        if contrast.aligned and not self._differing(contrast).any():
            nothing, influences = np.zeros(trials), [np.zeros(len(contrast.first))] * 2
            return Estimate(nothing, nothing, influences, contrast, size - size % 2)
        return transport_estimate(
            contrast, self.costs, size=size, trials=trials, seed=seed, threads=threads
        )

    def test(self, contrast: Contrast, options: Options, threads: int) -> Test:
        from udshape.tasks.comparing.transport import Energy

        most = self.size_of_test(options)
        if contrast.aligned:
            # Swapping two equal trees changes nothing, so the test's sample is spent on the others.
            if not (differing := self._differing(contrast)).any():
                return Test(
                    1.0, contrast.permutations.smallest_p, min(most, len(contrast.first)), 0
                )
            contrast = contrast.narrowed(differing, differing)
        sample = for_test(contrast, most, options.seed)
        energy = Energy(sample, self.costs, threads)
        return self._tested(sample, energy, self.cosines_for(contrast), options.seed)

    def size_of_test(self, options: Options) -> int:
        """Distances between vectors are cheaper, so their test takes more sentences."""
        return min((4 if self.model else 2) * options.most_sentences, _LARGEST_TEST)

    def _differing(self, contrast: Contrast) -> np.ndarray:
        """For each pair of sentences, whether the metric could tell their trees apart."""
        a, b = (identity_of(side.corpus.measured)[side.trees] for side in contrast.both)
        return a.analyses != b.analyses if self.reads_labels else a.shapes != b.shapes


class Constructions(Metric):
    """The divergence between the counts of two-word constructions, in all the sentences."""

    decimals = 4
    draws_samples = False
    n_cosines = 8
    largest = 1.0
    subject = "its constructions"
    description = "compares the shares of two-word constructions, in bits"

    @property
    def between_trees(self) -> Transport:
        return TRANSPORTS["ted"]

    def largest_sample(self, contrast: Contrast, options: Options) -> int:
        return with_matched_lengths(contrast, options.seed).size

    def estimate(self, contrast: Contrast, options: Options, size: int, threads: int) -> Estimate:
        return Divergence(with_matched_lengths(contrast, options.seed).bundled()).estimate(
            options.seed
        )

    def test(self, contrast: Contrast, options: Options, threads: int) -> Test:
        sample = with_matched_lengths(contrast, options.seed)
        if not sample.paired:
            sample = for_test(sample, sum(map(len, sample.both)), options.seed)
        sample = sample.bundled()
        return self._tested(sample, Divergence(sample), self.cosines_for(contrast), options.seed)


CONSTRUCTIONS = Constructions("constructions", reads_labels=True)
TRANSPORTS = {
    "embedding": Transport("embedding", reads_labels=False, model="common"),
    "ted-embedding": Transport("ted-embedding", reads_labels=False, model="ted"),
    **{name: Transport(name, reads_labels=name in LABELS_NEEDED) for name in TREE_DISTANCES},
}
METRICS: dict[str, Metric] = {**TRANSPORTS, CONSTRUCTIONS.name: CONSTRUCTIONS}
