"""A user's own questions."""

from collections.abc import Collection, Mapping
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from udshape.analysis.counting.concordance import Concordance, summary
from udshape.analysis.counting.counts import count_table
from udshape.analysis.counting.evidence import Evidence
from udshape.analysis.counting.features import read_features
from udshape.analysis.counting.profiles import Profile, columns_of
from udshape.analysis.counting.tallies import Question
from udshape.api.results import Table
from udshape.display import MOST_ROWS, as_html, as_text
from udshape.figures import drawn_by
from udshape.formats.arguments import Trees, named_trees
from udshape.formats.files import PathLike
from udshape.queries.graph import Graph
from udshape.queries.parsing import parse_request
from udshape.queries.vocabulary import check
from udshape.trees import SYNTAX
from udshape.trees.forest import Forest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Corpora = Trees | Mapping[str, Trees]


def _forests(corpora: Corpora, columns: Collection[str]) -> dict[str, Forest]:
    return named_trees(
        corpora if isinstance(corpora, Mapping) else [corpora], "corpus", {*SYNTAX, *columns}
    )


def count(
    corpora: Corpora,
    request: str,
    whether: str | None = None,
    key: str | None = None,
    per: str = "words",
    against: str | None = None,
    *,
    pair_by: str | None = None,
) -> Table:
    """How often a request in Grew's syntax matches: a row for each corpus, and value of `key`.

    Rates are per 100 of `per`: words, sentences, or another request's matches. With `whether`, a
    clause, they are the percentage of the matches for which it holds. Each corpus is tested
    against the one named by `against`, or else the first.
    """
    question = Question.of([request], whether, key, per)
    evidence = Evidence(_forests(corpora, question.columns), against, pair_by)
    return Table.of(count_table(question, evidence), drawn_by("rate_plots", "rates"))


class Matches(Table):
    def __repr__(self) -> str:
        shown = pd.DataFrame(self)[["sentence_id", "left", "marked", "right"]]
        shown["left"] = [text if len(text) <= 32 else f"...{text[-29:]}" for text in shown.left]
        shown["right"] = [text if len(text) <= 32 else f"{text[:29]}..." for text in shown.right]
        return as_text(
            self._said(), shown.assign(sentence_id=[name[-24:] for name in shown.sentence_id])
        )

    def _repr_html_(self) -> str:
        lines = []
        for row in self[:MOST_ROWS].to_dict("records"):
            words = [
                f"<mark>{escape(word)}</mark>" if marked != word else escape(word)
                for word, marked in zip(
                    row["match"].split(" "), row["marked"].split(" "), strict=True
                )
            ]
            cells = {
                "left": f"<small>{escape(row['sentence_id'])}</small>",
                "right": escape(row["left"][-80:]),
                "center": " ".join(words),
                "start": escape(row["right"][:80]),
            }
            lines.append(
                "".join(
                    f'<td style="text-align:{side}" dir="auto">{text}</td>'
                    for side, text in cells.items()
                )
            )
        return as_html(self._said(), self, f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>")


def matches(corpus: Trees, request: str, *, sample: int | None = None, seed: int = 0) -> Matches:
    """A row for each match of a request in Grew's syntax, or for a random `sample` of so many."""
    parsed = parse_request(request)
    [(name, forest)] = named_trees([corpus], "corpus", {*SYNTAX, *parsed.columns}).items()
    graph = Graph(forest)
    notes = check(parsed, {name: graph})
    found = Concordance.of(parsed, graph, sample, seed)
    table = found.table()
    table.attrs = {"conclusion": summary(name, found), "notes": notes}
    return Matches.of(table)


class ProfileTable(Table):
    _metadata = ["_profile"]  # noqa: RUF012
    _profile: Profile

    @cached_property
    def differences(self) -> Table:
        """A row for each feature and corpus, with its test against the reference."""
        return Table.of(self._profile.differences, drawn_by("rate_plots", "features"))

    @property
    def conclusion(self) -> str:
        return self.differences.conclusion if self["corpus"].nunique() > 1 else ""

    def figure(self) -> "Figure":
        return self.differences.figure()


def profile(
    corpora: Corpora,
    features: PathLike = "universal",
    *,
    against: str | None = None,
    pair_by: str | None = None,
) -> ProfileTable:
    """A row for each document, with a column for each feature of universal, english or a file.

    The result's `differences` tests each feature against the reference.
    """
    named = read_features(features)
    found = Profile(named, Evidence(_forests(corpora, columns_of(named)), against, pair_by))
    table = ProfileTable.of(found.documents)
    table._profile = found
    return table
