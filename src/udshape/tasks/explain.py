"""Why two corpora differ: constructions, shapes, the usual measures, and unusual sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import pandas as pd

from udshape.corpora.contrasts import Contrast
from udshape.corpora.design import Design
from udshape.corpora.layout import Layout
from udshape.corpora.options import SAMPLING
from udshape.corpora.reading import reference_and_others
from udshape.corpora.schemes import have_labels
from udshape.formats.arguments import Trees
from udshape.render.result import Result, Row
from udshape.render.text import Block, shown
from udshape.tasks.comparing.measuring import Comparer
from udshape.tasks.comparing.sampling import with_matched_lengths
from udshape.tasks.constructions import both_rates, construction_lines
from udshape.tasks.explaining.findings import Findings, findings_of
from udshape.tasks.explaining.local_shapes import Shape, compared_shapes, local_shapes
from udshape.tasks.explaining.outliers import Outlier, outliers
from udshape.tasks.explaining.rare_uses import Rare, rare_labels, rare_lines
from udshape.tasks.methods import PROGRAM, data_said, rates_said
from udshape.tasks.task import made_from, task
from udshape.trees.statistics import statistics

_N_CONSTRUCTIONS = 20
_CONSTRUCTIONS_SHOWN, _SHAPES_SHOWN, _RARE_SHOWN, _SENTENCES_SHOWN = 6, 4, 5, 3


class Explanation(Result):
    """What sets a corpus apart from the reference, in the sentences that the length control leaves.

    Attributes:
        has_labels: Whether both have tags or relations.
        constructions: Up to 20 findings, as rows of `udshape.constructions`.
        rare_labels: The tags and relations that one side almost never uses, with their `cases`.
        overused, underused: The local shapes that the corpus has more of, and fewer of.
        statistics, reference_statistics: The usual measures of each side's trees.
        outliers: Up to ten sentences that are least like the reference.
    """

    def __init__(self, contrast: Contrast, comparer: Comparer) -> None:
        self._comparer, metric, seed = comparer, comparer.metric, comparer.options.seed
        self.contrast, self._metric, self._seed = with_matched_lengths(contrast, seed), metric, seed
        self.contrast.require(min(map(len, self.contrast.both)), 2)
        sides = self.contrast.reference, self.contrast.other
        ours, theirs = (side.as_read().sentences() for side in sides)
        self.reference_statistics, self.statistics = statistics(ours), statistics(theirs)
        self.has_labels, self.notes = have_labels(ours, theirs), []

    def findings(self) -> Findings:
        """Every construction. It is not kept, since it holds a copy of both corpora."""
        return findings_of(self.contrast, self._seed)

    @cached_property
    def _of_labels(self) -> tuple[list[Row], list[Rare]]:
        if not self.has_labels:
            return [], []
        findings = self.findings()
        return findings.top(_N_CONSTRUCTIONS), rare_labels(findings)

    @property
    def constructions(self) -> list[Row]:
        return self._of_labels[0]

    @property
    def rare_labels(self) -> list[Rare]:
        return self._of_labels[1]

    @cached_property
    def shapes(self) -> list[Shape]:
        return local_shapes(self.contrast, self._seed)

    @property
    def overused(self) -> list[Shape]:
        return [shape for shape in self.shapes if shape.effect > 0]

    @property
    def underused(self) -> list[Shape]:
        return [shape for shape in self.shapes if shape.effect < 0]

    @cached_property
    def outliers(self) -> list[Outlier]:
        return outliers(self.contrast, self._metric, self._seed)

    @cached_property
    def rows(self) -> pd.DataFrame:
        rows = self.constructions or list(map(vars, [*self.overused, *self.underused]))
        columns = ["pattern", "description", "reference_rate", "rate", "q_value"]
        return pd.DataFrame(rows or None, columns=None if rows else columns).filter(columns)

    @cached_property
    def conclusion(self) -> str:  # type: ignore[override]
        reference, other = self.contrast.names
        if not len(self.rows):
            return f"No construction or shape is shown to set {other} apart from {reference}."
        kind = "constructions" if self.constructions else "shapes"
        return f"The {kind} that set {other} apart from {reference}, per 100 words."

    @cached_property
    def methods(self) -> str:  # type: ignore[override]
        design, layouts = self._comparer.design, [Layout.of_contrast(self.contrast)]
        test = (
            self.findings().test
            if self.has_labels
            else compared_shapes(self.contrast, self._seed)[2].test
        )
        return (
            f"With {PROGRAM} we counted constructions of up to three words where there were "
            "labels, and heads by how many dependents stand before and after them. "
            f"{data_said(design, layouts)} {rates_said(design, layouts, [test])}"
        )

    def record(self, *, differs: bool) -> Row:
        """For JSON. Where the two are not shown to differ, it has their measures alone."""

        def of(name: str) -> Sequence[Any]:
            return getattr(self, name) if differs else []

        found = {n: getattr(self, n) for n in ("statistics", "reference_statistics", "has_labels")}
        lists = ("rare_labels", "overused", "underused", "outliers")
        found |= {"constructions": of("constructions"), "names": self.contrast.names}
        return found | {name: list(map(asdict, of(name))) for name in lists}

    def as_text(self) -> Iterator[Block]:
        reference, other = self.contrast.names
        yield f"What sets {other} apart from {reference}:"
        yield from construction_lines(self.constructions[:_CONSTRUCTIONS_SHOWN])
        if not self.constructions:
            for shape in self.overused[:_SHAPES_SHOWN] + self.underused[:_SHAPES_SHOWN]:
                rates = both_rates(other, shape.rate, reference, shape.reference_rate)
                source = other if shape.effect > 0 else reference
                yield from ["", f"  {shape.description}", f"      {rates}"]
                yield f"      {source}: {shown(shape.examples[0], 160)}"
            if not self.shapes:
                yield "  No single construction or shape differs by more than chance."
        yield from rare_lines(self.rare_labels[:_RARE_SHOWN], cases=0)
        if not self.contrast.paired and self.outliers:
            yield from ["", f"Sentences of {other} least like {reference}:"]
            for each in self.outliers[:_SENTENCES_SHOWN]:
                yield from [f"  {each.path}, line {each.line}", f"      {shown(each.text, 160)}"]


@task(("metric", "model", "device", *SAMPLING))
def explain(a: Trees, b: Trees | None = None, **options: Any) -> Explanation:
    """What sets a corpus apart from a reference, as `compare` explains it, but without its test.

    Args:
        a: The reference.
        b: The corpus to describe. With `by` there may be none, and the second group is described.

    Returns:
        Its `constructions`, `rare_labels`, `overused` and `underused` shapes, `statistics` and
        `outliers`.
    """
    given = reference_and_others(a, b)
    comparer = Comparer(Design.of(given, options))
    [contrast] = comparer.contrasts(comparer.design.against_first[:1]).values()
    found = Explanation(contrast, comparer)
    return made_from(found, comparer.design, [contrast], metric=comparer.metric.name)
