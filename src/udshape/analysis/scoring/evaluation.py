"""`udshape.evaluate`: one or more parses against gold."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.analysis.samples.prepared import Prepared
from udshape.analysis.samples.sides import own_units
from udshape.analysis.scoring import differences as by_word
from udshape.analysis.scoring.alignment import align
from udshape.analysis.scoring.counts import Counts
from udshape.analysis.scoring.scores import contrast, score
from udshape.display import Shown
from udshape.errors import UdshapeError
from udshape.formats.arguments import Trees, given_trees, named_trees
from udshape.trees.documents import with_documents
from udshape.trees.forest import Forest
from udshape.trees.groups import grouped, places_by_value
from udshape.wording import counted, probability


class Evaluation(Shown):
    """docs/api.md describes each table. Each is worked out when it is first asked for."""

    def __init__(self, gold: Forest, systems: Mapping[str, Forest], by: str | None = None) -> None:
        self.gold, self._by = gold, by
        self._groups = places_by_value(grouped(gold.keys, by)) if by else {}
        self.counts = {name: Counts(align(gold, parsed)) for name, parsed in systems.items()}
        self.notes = [
            f"{name}: {note}" for name, each in self.counts.items() for note in each.notes()
        ]

    def require_one_text(self) -> None:
        for name, counts in self.counts.items():
            if not counts.alignment.has_one_text:
                lost = [*counts.gold.rejected, *counts.parsed.rejected]
                cause = f"\nThat may be since a sentence is no tree: {lost[0]}." if lost else ""
                raise UdshapeError(
                    f"The text of {name} is not that of gold, so it gets no score. They first "
                    f"differ here:{counts.alignment.first_difference()}{cause}\n"
                    "--differences (differences=True in Python) lists what changed all the same."
                )

    @cached_property
    def _units(self) -> tuple[str, np.ndarray]:
        return own_units(Prepared.of("gold", self.gold))

    @cached_property
    def _counted(self) -> dict[str, dict[str, np.ndarray]]:
        self.require_one_text()
        return {name: {m: each.of(m) for m in each.metrics} for name, each in self.counts.items()}

    def _scores(self, trees: np.ndarray | slice) -> pd.DataFrame:
        return pd.DataFrame(
            {"system": name, "metric": metric}
            | score(counts[:, trees], self._units[1][trees])._asdict()
            for name, by_metric in self._counted.items()
            for metric, counts in by_metric.items()
        )

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self._scores(slice(None))

    @cached_property
    def groups(self) -> pd.DataFrame:
        if not self._by:
            raise UdshapeError("Scores by group need --by (by= in Python)")
        parts = {name: self._scores(trees) for name, trees in self._groups.items() if name}
        return pd.concat(parts, names=["group"]).reset_index("group").reset_index(drop=True)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        rows = [
            {"a": a, "b": b, "metric": metric}
            | contrast(counts, self._counted[b][metric], self._units[1])
            for a, b in combinations(self._counted, 2)
            for metric, counts in self._counted[a].items()
        ]
        return pd.DataFrame(
            rows, columns=["a", "b", "metric", "difference", "low", "high", "p_value"]
        )

    def _of_each(self, table: Callable[[Counts], pd.DataFrame]) -> pd.DataFrame:
        parts = {name: table(each) for name, each in self.counts.items()}
        return pd.concat(parts, names=["system"]).reset_index("system").reset_index(drop=True)

    @cached_property
    def relations(self) -> pd.DataFrame:
        self.require_one_text()
        table = self._of_each(by_word.by_relation)
        return table if self.gold.relation_labels.known else table[:0]

    @cached_property
    def confusions(self) -> pd.DataFrame:
        table = self._of_each(by_word.confusions)
        return table if self.gold.relation_labels.known else table[:0]

    @cached_property
    def differences(self) -> pd.DataFrame:
        return self._of_each(by_word.differences)

    @cached_property
    def changes(self) -> pd.DataFrame:
        return by_word.changes(self.differences)

    @cached_property
    def sentences(self) -> pd.DataFrame:
        return self._of_each(lambda counts: pd.DataFrame([counts.alignment.sentences]))

    def _shown(self) -> tuple[list[str], pd.DataFrame]:
        if all(each.alignment.has_one_text for each in self.counts.values()):
            return [self.conclusion, *self.notes], self.scores
        return [
            "The texts differ, so there are no scores. What changed:",
            *self.notes,
        ], self.changes

    @property
    def main_metric(self) -> str:
        return "LAS" if self.gold.relation_labels.known else "UAS"

    @property
    def conclusion(self) -> str:
        kind, units = self._units
        evidence, metric = counted(len(set(units.tolist())), kind), self.main_metric
        said = [
            f"{row.system} has {metric} {row.f1:.2f} ({row.low:.2f} to {row.high:.2f})."
            for row in self.scores.query("metric == @metric").itertuples()
        ]
        for row in self.contrasts.query("metric == @metric").itertuples():
            better, worse = (row.a, row.b) if row.difference > 0 else (row.b, row.a)
            low, high = sorted(np.sign(row.difference or 1) * end for end in (row.low, row.high))
            p = probability(row.p_value, "= ")
            figures = f"{abs(row.difference):.2f} ({low:.2f} to {high:.2f}, p {p})"
            verdict = "is better than" if row.p_value < SIGNIFICANCE else "is ahead of"
            chance = "" if row.p_value < SIGNIFICANCE else ", which may be chance"
            same = f"{row.a} and {row.b} have the same {metric}."
            said.append(
                f"{better} {verdict} {worse} by {figures}{chance}." if row.difference else same
            )
        return " ".join([*said, f"Intervals are 95%, from {evidence}."])


def evaluate(
    gold: Trees,
    parsed: Trees | Mapping[str, Trees],
    *more: Trees,
    by: str | None = None,
    documents: str | None = None,
    differences: bool = False,
) -> Evaluation:
    """Score parses against `gold`, as the CoNLL 2018 shared task does, with intervals and a test.

    Give each parse as an argument, or all in a list or a dict by name. `by` and `documents` are
    keys of gold's. A text that was changed is refused, unless only the `differences` are wanted.
    """
    is_list = isinstance(parsed, list | tuple) and all(
        isinstance(each, Forest | str | os.PathLike) for each in parsed
    )
    listed: Any = parsed if is_list else [parsed]
    systems = named_trees(
        parsed if isinstance(parsed, Mapping) else [*listed, *more], "parsed", columns=None
    )
    found = Evaluation(with_documents(given_trees(gold, columns=None), documents), systems, by)
    if not differences and any(
        each.alignment.sentences["changed"] for each in found.counts.values()
    ):
        found.require_one_text()
    return found
