"""Comparing a user's corpora: how far apart, and whether that is more than chance."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from pydantic import PositiveInt

from udshape.analysis.explanations import Explanation, explain_pools
from udshape.analysis.measuring import Measurement, costs_for, measure, usable_cores
from udshape.analysis.metrics import embedded, load
from udshape.analysis.protocols import SHIPPED_EMBEDDINGS, Lengths, MetricName, Protocol, SampleSize
from udshape.analysis.sampling import Pool, Sampler
from udshape.analysis.significance import permutation_test
from udshape.errors import UdshapeError
from udshape.formats.files import PathLike
from udshape.formats.reading import as_forest
from udshape.progress import report_skipped, track
from udshape.settings import Settings
from udshape.trees.forest import Forest
from udshape.trees.punctuation import without_punctuation

MIN_SAMPLE_SIZE = 10
SIGNIFICANCE = 0.05


class Options(Settings):
    metric: MetricName = "embedding"
    lengths: Lengths = "all"
    drop_punctuation: bool = False
    sample_size: SampleSize = 500
    trials: PositiveInt = 10
    model: str | None = None
    seed: int = 0
    threads: PositiveInt | None = None


@dataclass(frozen=True)
class Comparison(Measurement):
    """A `Measurement`, with its test. docs/api.md describes each field."""

    corpus: str
    p_value: float
    test_sample_size: int
    shared_sentences: int
    matched_excess: float | None
    length_note: str
    metric: str
    lengths: str
    model: str

    def notes(self) -> list[str]:
        """What a reader of the figures should know."""
        notes = [self.length_note]
        if self.lengths != "all":
            notes.append(f"The length control keeps {self.share_kept:.0%} of the smaller corpus.")
        if self.shared_sentences:
            notes.append(f"{self.shared_sentences:,} sentences are in both; each went to one side.")
        return list(filter(None, notes))


class Comparer:
    """Several corpora against the first. Their rows are read together, so they share one size."""

    def __init__(self, corpora: Mapping[str, Forest], options: Options) -> None:
        if options.model and options.metric not in SHIPPED_EMBEDDINGS:
            raise UdshapeError(f"The metric {options.metric} uses no model")
        self.options = options
        self._threads = options.threads or min(usable_cores(), 8)
        self.trees = [Pool.of(name, forest) for name, forest in corpora.items()]
        if options.drop_punctuation:
            # The keys stay those of the whole sentences: two files may disagree on punctuation.
            bare = [without_punctuation(forest, name) for name, forest in corpora.items()]
            self.trees = [
                replace(pool, items=forest, lengths=forest.lengths)
                for pool, forest in zip(self.trees, bare, strict=True)
            ]

    @cached_property
    def embedded(self) -> list[tuple[Pool, Pool]]:
        """Each corpus's trees that fit the model, and their vectors."""
        metric = self.options.metric if self.options.metric in SHIPPED_EMBEDDINGS else "embedding"
        model = load(self.options.model or SHIPPED_EMBEDDINGS[metric])
        pairs = [embedded(pool, model) for pool in self.trees]
        for whole, (fitting, _) in zip(self.trees, pairs, strict=True):
            report_skipped(whole.name, [], len(whole) - len(fitting), model.max_words)
        return pairs

    def comparisons(self) -> list[Comparison]:
        options, on_vectors = self.options, self.options.metric in SHIPPED_EMBEDDINGS
        pools = [vectors for _, vectors in self.embedded] if on_vectors else self.trees
        # Seeds come from names, and a result must not depend on what a file is called.
        reference, *others = (replace(pool, stream=f"{i > 0}") for i, pool in enumerate(pools))
        asked = Protocol(**options.model_dump(include={"sample_size", "trials", "lengths", "seed"}))
        samplers = [Sampler(reference, other, asked) for other in others]
        for sampler in samplers:
            sampler.require(min(MIN_SAMPLE_SIZE, options.sample_size))
        shared = asked.model_copy(update={"sample_size": min(s.sample_size for s in samplers)})
        costs, rows = costs_for(options.metric), []
        for other, sampler in zip(track(others, "Comparing", len(others)), samplers, strict=True):
            found = measure(reference, other, costs, shared, threads=self._threads)
            p_value, test_size = permutation_test(reference, other, costs, asked, self._threads)
            matched, note = None, ""
            if options.lengths != "matched" and p_value < SIGNIFICANCE and found.excess > 0:
                matched, note = self._without_length(reference, other, shared, found.excess)
            rows.append(
                Comparison(
                    **asdict(found),
                    corpus=other.name,
                    p_value=p_value,
                    test_sample_size=test_size,
                    shared_sentences=sampler.n_shared,
                    matched_excess=matched,
                    length_note=note,
                    metric=options.metric,
                    lengths=options.lengths,
                    model=other.model,
                )
            )
        return rows

    def _without_length(
        self, reference: Pool, other: Pool, protocol: Protocol, excess: float
    ) -> tuple[float | None, str]:
        """The excess at matched lengths, and a warning if that is under half of `excess`."""
        a, b = (pool.subset(pool.eligible(protocol.lengths)) for pool in (reference, other))
        protocol = protocol.model_copy(update={"lengths": "matched"})
        if Sampler(a, b, protocol).sample_size < MIN_SAMPLE_SIZE:
            return None, "Sentence lengths barely overlap, so length may explain this difference."
        matched = measure(
            a, b, costs_for(self.options.metric), protocol, threads=self._threads
        ).excess
        note = (
            "Sentence length explains most of this difference: at matched lengths the excess "
            f"is {matched:.3g}, not {excess:.3g}."
        )
        return matched, note if matched < excess / 2 else ""

    def explanations(self) -> list[Explanation]:
        """From the same sentences as the distances: a window of lengths applies here too."""
        reference, *others = (
            [pool.subset(pool.eligible(self.options.lengths)) for pool in pair]
            for pair in self.embedded
        )
        return [explain_pools(reference, other, self.options.seed) for other in others]


def _comparer(
    a: Forest | PathLike, b: Forest | PathLike, model: PathLike | None, **options: object
) -> Comparer:
    given = {name: value for name, value in options.items() if value is not None}
    checked = Options.checked(given | {"model": model and os.fspath(model)})
    return Comparer({"reference": as_forest(a), "other": as_forest(b)}, checked)


def compare(
    a: Forest | PathLike,
    b: Forest | PathLike,
    *,
    metric: str = "embedding",
    lengths: str = "all",
    drop_punctuation: bool = False,
    sample_size: int | None = None,
    trials: int = 10,
    model: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Comparison:
    """How far the corpus `b` is from the reference `a`, and whether that is more than chance.

    `metric` is embedding, ted-embedding, ted, kernel or pq-gram. `lengths` is all, matched or
    a window such as "10-20". `sample_size` is an upper bound, 500 unless given.
    """
    return _comparer(
        a,
        b,
        model,
        metric=metric,
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        sample_size=sample_size,
        trials=trials,
        seed=seed,
        threads=threads,
    ).comparisons()[0]


def explain(
    a: Forest | PathLike,
    b: Forest | PathLike,
    *,
    lengths: str = "all",
    drop_punctuation: bool = False,
    model: PathLike | None = None,
    seed: int = 0,
) -> Explanation:
    """What sets the corpus `b` apart from the reference `a`."""
    return _comparer(
        a, b, model, lengths=lengths, drop_punctuation=drop_punctuation, seed=seed
    ).explanations()[0]
