"""Pairs of corpora under any metric: distance, floor, excess with its interval, and p."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from udshape.corpora.contrasts import FEWEST_SENTENCES, Contrast, own_units
from udshape.corpora.corpus import Corpus
from udshape.corpora.design import SMALLEST_GROUP, Design, Pair, of_one_kind
from udshape.corpora.options import AUTO, Options
from udshape.corpora.reading import is_path
from udshape.corpora.schemes import have_one_scheme
from udshape.errors import UdshapeError
from udshape.parallel import in_parallel, usable_cores
from udshape.progress import log, report_skipped
from udshape.seeds import generator
from udshape.stats.intervals import mean_and_std
from udshape.tasks.comparing.estimates import Estimate, Test
from udshape.tasks.comparing.metrics import CONSTRUCTIONS, METRICS, Metric
from udshape.tasks.comparing.sampling import in_shared_strata, share_kept
from udshape.tasks.comparing.training_overlap import learned_by_heart
from udshape.wording import counted, listed

if TYPE_CHECKING:
    from udshape.models.model import Model

N_RESAMPLES = 200
_MOST_UNITS = 2000  # more are resampled in groups, which has the same variance
_MOST_THREADS = 8


@dataclass(frozen=True)
class Measurement:
    """The figures of one pair of corpora. `Comparison` says what each means."""

    reference: str
    corpus: str
    distance: float
    floor: float
    excess: float
    excess_low: float | None
    excess_high: float | None
    p_value: float
    smallest_p: float
    distance_std: float
    floor_std: float
    excess_std: float
    sample_size: int
    test_sample_size: int
    share_kept: float
    unit: str
    reference_units: int
    units: int
    paired: bool
    shared_sentences: int
    metric: str
    lengths: str
    model: str
    contrast: Contrast = field(compare=False, repr=False)
    test: Test = field(compare=False, repr=False)
    resampled: np.ndarray = field(compare=False, repr=False)  # the excess in resamples of units

    def figures(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}


def as_model(model: Any, device: str | None = None) -> "Model":
    """A loaded model as it is, or the one with a name or path on `device`."""
    from udshape.models.model import Model, load_model

    if not (is_path(model) or isinstance(model, Model)):
        raise UdshapeError(f"model must be a name, a path or a Model, not {type(model).__name__}")
    return load_model(model, device=device) if is_path(model) else model


class Comparer:
    """A design's corpora under its metric. Each is embedded once, whatever it is compared with."""

    def __init__(self, design: Design) -> None:
        self.design, self.options = design.for_distances(), design.options
        self.threads = self.options.threads or min(usable_cores(), _MOST_THREADS)
        if self.options.model and not self.metric.model:
            raise UdshapeError(f"The metric {self.metric.name} uses no model")
        if self.options.control and self.metric is not CONSTRUCTIONS:
            remedy = "Choose that metric, or compare within one value at a time with --where."
            if self.options.metric == AUTO and not self.options.model:
                remedy = "That needs tags or relations of one scheme in all the corpora."
            raise UdshapeError(
                f"--control works with the metric constructions, not {self.metric.name}. {remedy}"
            )

    @cached_property
    def metric(self) -> Metric:
        """By default, constructions where all have labels of one scheme and no model is named."""
        if self.options.metric != AUTO:
            return METRICS[self.options.metric]
        first, *others = self.design.corpora.values()
        alike = all(have_one_scheme(first, each) for each in others or [first])
        return CONSTRUCTIONS if alike and not self.options.model else METRICS["embedding"]

    @property
    def chosen(self) -> dict[str, Any]:
        """The options that were left to it."""
        size = self.options.most_sentences if self.metric.draws_samples else None
        return {"metric": self.metric.name, "sample_size": size}

    @cached_property
    def model(self) -> "Model":
        """The metric's, or else the common one, which maps are drawn with."""
        return as_model(self.options.model or self.metric.model or "common", self.options.device)

    @cached_property
    def corpora(self) -> dict[str, Corpus]:
        """With vectors, if the metric compares those."""
        if not self.metric.model:
            return self.design.corpora
        found = {n: c.embedded(self.model, self.threads) for n, c in self.design.corpora.items()}
        for name, corpus in found.items():
            report_skipped(name, [], len(corpus.sentences) - len(corpus), self.model.max_words)
        for name, is_seen in self.learned.items():
            found[name] = replace(found[name], usable=found[name].usable & ~is_seen)
        return found

    @cached_property
    def learned(self) -> dict[str, np.ndarray]:
        """The trees that are left out, because the metric's model was trained on their shapes."""
        if self.options.held_out or not (self.metric.model and self.model.sketches):
            return {}
        forests = {name: corpus.whole for name, corpus in self.design.corpora.items()}
        learned = learned_by_heart(self.model, forests)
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
        n_seen = sum(int(is_seen.sum()) for is_seen in self.learned.values())
        note = f"Left out: {counted(n_seen, 'tree')} whose shapes the model was trained on."
        return note if n_seen else ""

    def contrasts(self, pairs: list[Pair]) -> dict[Pair, Contrast]:
        if not pairs:
            raise UdshapeError("Comparing needs two corpora or more, or one with --by")
        return self.design.contrasts_of(pairs, self.corpora)

    def measure(self, pairs: list[Pair], spared: str = "") -> list[Measurement]:
        """A group that leaves too few sentences is left out, unless it is `spared`."""
        return self._measured(self.contrasts(pairs), spared)

    def against_the_rest(self) -> list[Measurement]:
        contrasts = of_one_kind(list(self.design.against_the_rest(self.corpora)))
        # Only the group is named, since only it can be left out.
        return self._measured({each.names[1:]: each for each in contrasts})

    def _measured(self, contrasts: Mapping[Any, Contrast], spared: str = "") -> list[Measurement]:
        """`contrasts` go by their corpora's names.

        Rows that are read together share one size, since smaller samples lie farther apart.
        """
        metric, options, pairs = self.metric, self.options, list(contrasts)
        if options.control:
            contrasts = {pair: in_shared_strata(each) for pair, each in contrasts.items()}
            if not any(len(each.first) for each in contrasts.values()):
                raise UdshapeError(
                    f"No value of {listed(options.control)} is on both sides, so holding it fixed "
                    "leaves nothing to compare"
                )
        sizes = {pair: metric.largest_sample(each, options) for pair, each in contrasts.items()}
        needed = min(FEWEST_SENTENCES, options.most_sentences)
        while short := [pair for pair in pairs if sizes[pair] < needed]:
            blame = Counter(n for pair in short for n in pair if n not in (spared, options.against))
            worst = max(blame, key=lambda name: (blame[name], -len(self.corpora[name])))
            pairs = [pair for pair in pairs if worst not in pair]
            if not self.design.are_groups or not pairs:
                contrasts[short[0]].require(sizes[short[0]], needed)
            log.warning(f"Left out {worst}: too few of its sentences can be compared")
        if options.sample_size and not metric.draws_samples:
            log.warning(f"The metric {metric.name} draws no samples, and ignores their size")
        size, threads = min(sizes[pair] for pair in pairs), max(self.threads // len(pairs), 1)
        return in_parallel(
            lambda number: measure(contrasts[pairs[number]], metric, options, threads, size),
            len(pairs),
            self.threads,
            "Pairs",
        )


def measure(
    contrast: Contrast, metric: Metric, options: Options, threads: int = 1, size: int | None = None
) -> Measurement:
    """`size` bounds the samples further than the options and the corpora do."""
    largest = metric.largest_sample(contrast, options)
    contrast.require(largest, 2)
    size = min(options.most_sentences, size or largest)
    found = metric.estimate(contrast, options, size, threads)
    test = metric.test(contrast, options, threads)
    distance, distance_std = mean_and_std(found.distances)
    floor, floor_std = mean_and_std(found.floors)
    low, high = found.interval(metric.largest)
    return Measurement(
        *contrast.names,
        distance=distance,
        floor=floor,
        excess=found.excess,
        excess_low=low,
        excess_high=high,
        p_value=test.p_value,
        smallest_p=test.smallest_p,
        distance_std=distance_std,
        floor_std=floor_std,
        excess_std=mean_and_std(found.distances - found.floors)[1],
        sample_size=found.sample_size,
        test_sample_size=test.sample_size,
        share_kept=share_kept(contrast),
        unit=contrast.unit,
        reference_units=contrast.reference.n_units,
        units=contrast.other.n_units,
        paired=contrast.paired,
        shared_sentences=len(contrast.shared.first),
        metric=metric.name,
        lengths=contrast.lengths,
        model=contrast.other.corpus.model,
        contrast=contrast,
        test=test,
        resampled=_resampled(found, options.seed),
    )


def _resampled(found: Estimate, seed: int) -> np.ndarray:
    """A bootstrap to first order: a unit drawn twice adds its influence once more.

    Really repeating a document would put equal sentences on one side, and inflate the distance.
    A corpus's resamples follow from its content, so all its pairs share them.
    """
    excess = np.full(N_RESAMPLES, found.excess)
    for side, influences in zip(found.contrast.both, found.influences, strict=True):
        corpus = found.contrast.first.corpus if found.contrast.aligned else side.corpus
        trees = found.contrast.first.trees if found.contrast.aligned else side.trees
        units = own_units(corpus)[1] % _MOST_UNITS
        n_units = int(units.max()) + 1
        rng = generator(seed, "resamples", corpus.rank)
        times = rng.multinomial(n_units, np.full(n_units, 1 / n_units), N_RESAMPLES)
        excess += (times - 1) @ np.bincount(units[trees], influences, minlength=n_units)
    return excess
