"""Why two corpora differ: constructions, shapes, the usual measures, and unusual sentences."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from udshape.analysis.explaining.findings import Findings
from udshape.analysis.explaining.local_shapes import Shape, local_shapes
from udshape.analysis.explaining.outliers import Outlier, outliers
from udshape.analysis.explaining.rare_uses import Rare, rare_labels
from udshape.analysis.inference.metrics import Metric
from udshape.analysis.samples.schemes import have_labels
from udshape.analysis.samples.sides import Sides
from udshape.analysis.samples.subsamples import with_matched_lengths
from udshape.display import Shown
from udshape.trees.statistics import statistics

N_CONSTRUCTIONS = 20


@dataclass(frozen=True, repr=False)
class Explanation(Shown):
    """docs/api.md describes each field."""

    statistics: dict[str, float]
    reference_statistics: dict[str, float]
    has_labels: bool
    constructions: list[dict[str, Any]] = field(default_factory=list)
    rare_labels: list[Rare] = field(default_factory=list)
    overused: list[Shape] = field(default_factory=list)
    underused: list[Shape] = field(default_factory=list)
    outliers: list[Outlier] = field(default_factory=list)
    names: tuple[str, str] = ("the reference", "the other")

    def _shown(self) -> tuple[list[str], pd.DataFrame]:
        rows = self.constructions or list(map(vars, [*self.overused, *self.underused]))
        kind = "constructions" if self.constructions else "shapes"
        said = f"The {kind} that set {self.names[1]} apart from {self.names[0]}, per 100 words."
        none = (
            f"No construction or shape is shown to set {self.names[1]} apart from {self.names[0]}."
        )
        columns = ["pattern", "description", "reference_rate", "rate", "q_value"]
        return [said if rows else none], pd.DataFrame(rows).filter(columns)


def explanation(sides: Sides, metric: Metric, seed: int, *, differ: bool = True) -> Explanation:
    """From the sentences that the length control leaves. Unless they `differ`, measures alone."""
    sides = with_matched_lengths(sides, seed)
    sides.require(min(map(len, sides.both)), 2)
    ours, theirs = sides.reference.forest(), sides.other.forest()
    found = Explanation(
        statistics(theirs), statistics(ours), have_labels(ours, theirs), names=sides.names
    )
    if not differ:
        return found
    if found.has_labels:
        findings = Findings(sides)
        top = findings.top(N_CONSTRUCTIONS)
        found = replace(found, constructions=top, rare_labels=rare_labels(findings))
    shapes = local_shapes(sides)
    return replace(
        found,
        overused=[shape for shape in shapes if shape.effect > 0],
        underused=[shape for shape in shapes if shape.effect < 0],
        outliers=outliers(sides, metric, seed),
    )
