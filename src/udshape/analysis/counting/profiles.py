"""Named features for each document, and which of them differ between corpora."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from udshape.analysis.counting.counts import differences_said
from udshape.analysis.counting.evidence import Evidence, with_q_values
from udshape.analysis.counting.features import Feature
from udshape.errors import UdshapeError
from udshape.progress import track
from udshape.trees.forest import Forest
from udshape.trees.groups import file_names, numbered
from udshape.wording import listed


def columns_of(features: Mapping[str, Feature]) -> set[str]:
    return {
        column for f in features.values() for question in f.questions for column in question.columns
    }


class Profile:
    def __init__(self, features: Mapping[str, Feature], evidence: Evidence) -> None:
        if taken := sorted({*features} & {"corpus", "document", "sentences", "words"}):
            raise UdshapeError(f"A feature cannot be named {taken[0]}, which is a column already")
        self._features, self._evidence = features, evidence
        self._found = {
            name: features[name].tallies(evidence.graphs)
            for name in track(features, "Features", len(features))
        }

    @property
    def gaps(self) -> list[str]:
        empty = defaultdict(list)
        for name, (_, _, lacking) in self._found.items():
            for reason in lacking.values():
                empty[reason].append(name)
        return [f"Empty, since {reason}: {listed(names, 8)}." for reason, names in empty.items()]

    @cached_property
    def documents(self) -> pd.DataFrame:
        """Where none is marked, a file is one."""
        parts = [
            self._documents(name, graph.forest) for name, graph in self._evidence.graphs.items()
        ]
        table, last = pd.concat(parts, ignore_index=True), ["sentences", "words", *self._features]
        table = table[[*table.columns.drop(last), *last]]
        table.attrs = {"notes": self.gaps}
        return table

    def _documents(self, corpus: str, forest: Forest) -> pd.DataFrame:
        rows, names = numbered(
            np.where(forest.documents == "", file_names(forest.paths), forest.documents)
        )
        columns: dict[str, object] = {"corpus": corpus, "document": names}
        first = np.unique(rows, return_index=True)[1]
        for key, values in forest.comments.items():
            if key != "text" and (values == values[first][rows]).all():
                is_taken = key in (*columns, "sentences", "words", *self._features)
                columns[f"# {key}" if is_taken else key] = values[first]
        columns |= {
            "sentences": np.bincount(rows),
            "words": np.bincount(rows, forest.lengths).astype(int),
        }
        for name, (tallies, kind, _) in self._found.items():
            columns[name] = np.nan
            if tally := tallies.get(corpus):
                count, total = (
                    np.bincount(rows, each.sum(axis=1)) for each in (tally.counts, tally.totals)
                )
                columns[name] = (
                    (1 if kind == "mean" else 100) * count / np.where(total > 0, total, np.nan)
                )
        return pd.DataFrame(columns)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """A row for each feature and corpus, as `count` gives it."""
        parts = [
            self._evidence.rates(tallies, kind).assign(value=name, scale=self._features[name].scale)
            for name, (tallies, kind, _) in self._found.items()
            if tallies
        ]
        if not parts:
            raise UdshapeError(" ".join(["No feature can be counted.", *self.gaps]))
        table = with_q_values(pd.concat(parts, ignore_index=True))
        table.insert(0, "feature", table.pop("value"))
        conclusion = "Each feature's rate, with its 95% interval."
        if "p_value" in table:
            table.insert(list(table).index("p_value"), "cohens_d", self._cohens_d(table))
            conclusion = differences_said(table, "feature")
        table.attrs = {"conclusion": conclusion, "notes": self.gaps + self._evidence.notes}
        return table

    def _cohens_d(self, table: pd.DataFrame) -> list[float]:
        """The difference of the documents' means, in their pooled standard deviations."""
        grouped = self.documents.groupby("corpus")[list(self._features)]
        means, freedom, reference = grouped.mean(), grouped.count() - 1, self._evidence.reference
        squares = grouped.var() * freedom
        pooled = ((squares + squares.loc[reference]) / (freedom + freedom.loc[reference])) ** 0.5
        d = (means - means.loc[reference]) / pooled.where(pooled > 0)
        return [
            np.nan if c == reference else d.at[c, f]
            for c, f in zip(table.corpus, table.feature, strict=True)
        ]
