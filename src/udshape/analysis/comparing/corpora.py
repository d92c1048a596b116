"""Several corpora under one set of options. Each is prepared once, whatever it is compared with."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from udshape.analysis.comparing.options import AUTO, Options, as_model
from udshape.analysis.comparing.training_overlap import learned_by_heart, trained_on
from udshape.analysis.inference.measuring import Measured, measure
from udshape.analysis.inference.metrics import CONSTRUCTIONS, METRICS, Metric
from udshape.analysis.samples.choosing import arranged
from udshape.analysis.samples.prepared import Prepared
from udshape.analysis.samples.schemes import have_one_scheme
from udshape.analysis.samples.sides import FEWEST_SENTENCES, Sides, with_one_kind_of_unit
from udshape.errors import UdshapeError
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

    The reference is `against`, or else the first. With `held_out`, the caller vouches that the
    model was not trained on them.
    """

    def __init__(
        self,
        forests: Mapping[str, Forest],
        options: Options,
        *,
        are_groups: bool = False,
        against: str | None = None,
        held_out: bool = False,
    ) -> None:
        self.options, self.are_groups, self.against = options, are_groups, against
        self._held_out = held_out
        forests = arranged(forests, against, options.pair_by)
        self.threads = options.threads or min(usable_cores(), _MOST_THREADS)
        self.sizes = {name: len(forest) for name, forest in forests.items()}  # the left out too
        if are_groups:
            forests = _large_enough(forests, options.lengths, against)
        if len(forests) > MAX_CORPORA:
            raise UdshapeError(f"{len(forests):,} corpora are over the limit of {MAX_CORPORA}")
        if any(forest.tag_column == "xpos" for forest in forests.values()) and all(
            forest.column("xpos").known for forest in forests.values()
        ):
            forests = {name: forest.without_columns("upos") for name, forest in forests.items()}
        self._largest_samples: dict[Pair, int] = {}
        self.trees = {
            name: Prepared.of(
                name, forest, drop_punctuation=options.drop_punctuation, pair_by=options.pair_by
            )
            for name, forest in forests.items()
        }

    @cached_property
    def metric(self) -> Metric:
        """By default, constructions where all have labels of one scheme and no model is named."""
        if self.options.metric != AUTO:
            return METRICS[self.options.metric]
        first, *others = self.trees.values()
        alike = not self.options.model and all(
            have_one_scheme(first, each) for each in others or [first]
        )
        return CONSTRUCTIONS if alike else METRICS["embedding"]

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
        for name, is_seen in self.learned.items():
            prepared[name] = replace(prepared[name], usable=prepared[name].usable & ~is_seen)
        return prepared

    @cached_property
    def learned(self) -> dict[str, np.ndarray]:
        """The trees that are left out, because the metric's model was trained on their shapes."""
        if self._held_out or not self.metric.model:
            return {}
        learned = learned_by_heart(self.model, {name: c.whole for name, c in self.trees.items()})
        for name, is_seen in learned.items():
            if (~is_seen).sum() < min(SMALLEST_GROUP, len(is_seen)):
                raise UdshapeError(
                    f"The model was trained on {is_seen.sum():,} of the {len(is_seen):,} trees of "
                    f"{name}, which it would tell apart whatever their source. Compare other "
                    "sentences."
                )
        return learned

    @property
    def training_note(self) -> str:
        sources = sorted({source for each in self._training.values() for source in each})
        if n_seen := sum(int(is_seen.sum()) for is_seen in self.learned.values()):
            return f"Left out: {counted(n_seen, 'tree')} whose shapes the model was trained on."
        corpora = [name for name, each in self._training.items() if each]
        return (
            f"The model learned from {listed(sources)}, the source of {listed(corpora)}."
            if sources
            else ""
        )

    @property
    def prepared(self) -> dict[str, Prepared]:
        """As the metric needs them."""
        return self.embedded if self.metric.model else self.trees

    @cached_property
    def _training(self) -> dict[str, list[str]]:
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
        if self.options.sample_size and not self.metric.draws_samples:
            console.print(f"The metric {self.metric.name} draws no samples, and ignores their size")
        size = min(
            self.options.protocol.sample_size, *(self._largest_samples[pair] for pair in pairs)
        )
        sides, protocol = list(pairs.values()), self.options.protocol
        return measure(sides, self.metric, protocol, size=size, threads=self.threads)

    def _sides(self, pairs: list[Pair], spared: str = "") -> dict[Pair, Sides]:
        options, prepared = self.options, self.prepared
        if not pairs:
            raise UdshapeError("Comparing needs two corpora or more, or one with --by")
        sides = {
            (a, b): self.metric.sides(prepared[a], prepared[b], options.lengths) for a, b in pairs
        }
        sides = with_one_kind_of_unit(sides)
        sizes = {pair: self.metric.largest_sample(sides[pair], options.protocol) for pair in pairs}
        self._largest_samples |= sizes
        needed = min(FEWEST_SENTENCES, options.protocol.sample_size)
        while short := [pair for pair in sides if sizes[pair] < needed]:
            blame = Counter(
                name for pair in short for name in pair if name not in (spared, self.against)
            )
            worst = max(blame, key=lambda name: (blame[name], -len(prepared[name])))
            rest = {pair: found for pair, found in sides.items() if worst not in pair}
            if not self.are_groups or not rest:
                sides[short[0]].require(sizes[short[0]], needed)
            console.print(f"Left out {worst}: too few of its sentences can be compared")
            sides = rest
        return sides


def _large_enough(
    groups: Mapping[str, Forest], lengths: str, against: str | None
) -> dict[str, Forest]:
    sizes = {
        name: len(Prepared.of(name, forest).eligible(lengths)) for name, forest in groups.items()
    }
    if against is not None and sizes[against] < SMALLEST_GROUP:
        raise UdshapeError(
            f"The reference {against} has {counted(sizes[against], 'sentence')} to compare, and a "
            f"group needs {SMALLEST_GROUP}"
        )
    if small := [f"{name} ({size})" for name, size in sizes.items() if size < SMALLEST_GROUP]:
        console.print(
            f"Left out {counted(len(small), 'group')} of under {SMALLEST_GROUP} sentences: "
            f"{listed(small, most=20)}"
        )
    if len(groups) - len(small) < 2:
        raise UdshapeError(f"Comparing needs two groups of {SMALLEST_GROUP} sentences or more")
    return {name: forest for name, forest in groups.items() if sizes[name] >= SMALLEST_GROUP}
