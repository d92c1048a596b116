"""Several corpora under one set of options. Each is prepared once, whatever it is compared with."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

from udshape.analysis.comparing.options import Options, as_model
from udshape.analysis.comparing.training_overlap import trained_on
from udshape.analysis.inference.measuring import Measured, measure
from udshape.analysis.inference.metrics import METRICS
from udshape.analysis.samples.prepared import Prepared
from udshape.analysis.samples.sides import FEWEST_SENTENCES, Sides
from udshape.errors import UdshapeError, unknown
from udshape.parallel import usable_cores
from udshape.progress import console, report_skipped
from udshape.trees.forest import Forest
from udshape.wording import counted, listed

if TYPE_CHECKING:
    from udshape.models.model import Model

MAX_CORPORA = 200
SMALLEST_GROUP = 2 * FEWEST_SENTENCES
_MOST_THREADS = 8

Pair = tuple[str, str]  # a reference, and another corpus


class Corpora:
    """With `are_groups`, a corpus that is too small is named and left out, and is no error.

    The reference is `against`, or else the first.
    """

    def __init__(
        self,
        forests: Mapping[str, Forest],
        options: Options,
        *,
        are_groups: bool = False,
        against: str | None = None,
    ) -> None:
        self.options, self.are_groups, self.against = options, are_groups, against
        self.metric = METRICS[options.metric]
        if against is not None:
            if against not in forests:
                raise UdshapeError(unknown("corpus", against, forests))
            forests = {against: forests[against], **forests}
        self.threads = options.threads or min(usable_cores(), _MOST_THREADS)
        self.sizes = {name: len(forest) for name, forest in forests.items()}  # the left out too
        if are_groups:
            forests = _large_enough(forests, options.lengths)
        if len(forests) > MAX_CORPORA:
            raise UdshapeError(f"{len(forests):,} corpora are over the limit of {MAX_CORPORA}")
        self._largest_samples: dict[Pair, int] = {}
        self.trees = {
            name: Prepared.of(name, forest, drop_punctuation=options.drop_punctuation)
            for name, forest in forests.items()
        }

    @cached_property
    def model(self) -> Model:
        """The metric's, or else the common one, which maps are drawn with."""
        return as_model(self.options.model or self.metric.model or "common", self.options.device)

    @cached_property
    def embedded(self) -> dict[str, Prepared]:
        prepared = {
            name: corpus.embedded(self.model, self.threads) for name, corpus in self.trees.items()
        }
        for name, corpus in prepared.items():
            report_skipped(name, [], len(corpus.forest) - len(corpus), self.model.max_words)
        return prepared

    @property
    def prepared(self) -> dict[str, Prepared]:
        """As the metric needs them."""
        return self.embedded if self.metric.model else self.trees

    @cached_property
    def training(self) -> dict[str, list[str]]:
        """For each corpus, the training corpora of the metric's model that it seems to be from."""
        return {
            name: trained_on(self.model, name, corpus.whole) if self.metric.model else []
            for name, corpus in self.trees.items()
        }

    def against_first(self) -> dict[Pair, Sides]:
        reference, *others = self.trees
        return self._sides([(reference, other) for other in others], spared=reference)

    def all_pairs(self) -> dict[Pair, Sides]:
        return self._sides(list(combinations(self.trees, 2)))

    def measure(self, pairs: Mapping[Pair, Sides]) -> list[Measured]:
        """Rows that are read together share one size, since smaller samples lie farther apart."""
        size = min(self.options.sample_size, *(self._largest_samples[pair] for pair in pairs))
        sides, protocol = list(pairs.values()), self.options.protocol
        return measure(sides, self.metric, protocol, size=size, threads=self.threads)

    def _sides(self, pairs: list[Pair], spared: str = "") -> dict[Pair, Sides]:
        options, prepared = self.options, self.prepared
        if not pairs:
            raise UdshapeError("Comparing needs two corpora or more, or one with --by")
        sides = {(a, b): Sides.of(prepared[a], prepared[b], options.lengths) for a, b in pairs}
        sizes = {pair: self.metric.largest_sample(sides[pair], options.protocol) for pair in pairs}
        self._largest_samples |= sizes
        needed = min(FEWEST_SENTENCES, options.sample_size)
        while short := [pair for pair in sides if sizes[pair] < needed]:
            blame = Counter(name for pair in short for name in pair if name != spared)
            worst = max(blame, key=lambda name: (blame[name], -len(prepared[name])))
            rest = {pair: found for pair, found in sides.items() if worst not in pair}
            if not self.are_groups or not rest:
                sides[short[0]].require(sizes[short[0]], needed)
            console.print(f"Left out {worst}: too few of its sentences can be compared")
            sides = rest
        return sides


def _large_enough(groups: Mapping[str, Forest], lengths: str) -> dict[str, Forest]:
    sizes = {
        name: len(Prepared.of(name, forest).eligible(lengths)) for name, forest in groups.items()
    }
    if small := [f"{name} ({size})" for name, size in sizes.items() if size < SMALLEST_GROUP]:
        console.print(
            f"Left out {counted(len(small), 'group')} of under {SMALLEST_GROUP} sentences: "
            f"{listed(small, most=20)}"
        )
    if len(groups) - len(small) < 2:
        raise UdshapeError(f"Comparing needs two groups of {SMALLEST_GROUP} sentences or more")
    return {name: forest for name, forest in groups.items() if sizes[name] >= SMALLEST_GROUP}
