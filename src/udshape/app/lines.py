"""The concordance of an answer, or of one row of its table, a page at a time."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from udshape.app.question import Question
from udshape.corpora.design import Design
from udshape.errors import UdshapeError
from udshape.queries.expressions import NO_VALUE
from udshape.queries.syntax import between_commas
from udshape.queries.values import quoted
from udshape.render.result import Row, Table
from udshape.report.concordances import concordance
from udshape.tasks.matches import matches

Order = Literal["random", "text", "left", "match", "right"]
PAGE, MOST_LISTED = 42, 200_000
_PLACE = ["corpus", "path", "line", "sentence_id", "words"]


def arguments_for(question: Question, where: Mapping[str, Any]) -> Row:
    """For `matches`, so that it lists what the answer counts, or at least the row `where`."""
    given = question.arguments
    if question.kind == "profile":
        feature = Question(request=str(where.get("feature", "")))
        if not feature.names_a_ready_request:
            raise UdshapeError("This measures whole sentences, so it has no matches to show.")
        return feature.arguments
    if question.kind == "sketch":
        return _of_sketch(question.lemma, where)
    if question.kind == "variation":
        return {"request": question.request, "whether": question.whether} | _columns(question)
    return {name: value for name, value in given.items() if name != "per"}


def _columns(question: Question) -> Row:
    """`corpus` is a predictor like any other, but every list of matches has that column."""
    texts = [
        text[span]
        for text in filter(None, [question.predictors, question.group])
        for span in between_commas(text)
    ]
    return {"columns": [text for text in texts if text != "corpus"]}


def _of_sketch(lemma: str, where: Mapping[str, Any]) -> Row:
    word, relation = f"X [lemma={quoted(lemma)}]", quoted(str(where.get("relation")))
    edges = {"dependent": f"X -[{relation}]-> Y", "head": f"Y -[{relation}]-> X"}
    if edge := edges.get(str(where.get("role"))):
        return {"request": f"pattern {{ {word}; {edge} }}", "key": "Y.lemma"}
    return {"request": f"pattern {{ {word} }}"} | ({"key": "X.frame"} if "role" in where else {})


class Listing:
    """The first page is a sample of each corpus, which is quick. The rest is listed on demand."""

    def __init__(self, design: Design, arguments: Row) -> None:
        self._design, self._arguments = design, arguments
        self._sample = matches(design, **arguments, sample=max(PAGE // len(design.corpora), 1))
        parts = self._sample.concordances.values()
        self._n_matches = sum(each.n_matches for each in parts)
        self._labels = list(next(iter(parts)).values)
        self._sorted: dict[str, Table] = {}

    def listed(self, order: Order = "text") -> Table:
        if order not in self._sorted:
            is_many = self._n_matches > MOST_LISTED
            sample = MOST_LISTED // len(self._design.corpora) if is_many else None
            sort = () if order == "text" else order
            self._sorted = {
                order: matches(self._design, **self._arguments, sample=sample, sort=sort)
            }
        return self._sorted[order]

    @cached_property
    def _first(self) -> pd.DataFrame:
        return self._sample.sample(frac=1, random_state=0)

    @cached_property
    def _shuffled(self) -> pd.DataFrame:
        """It begins with the first page. Two matches can have the same words in other roles."""
        same = [*_PLACE, *(name for name in self._labels if name not in _PLACE)]
        parts = self._first, self.listed().sample(frac=1, random_state=0)
        numbered = [
            rows.assign(**{" copy": rows.groupby(same, dropna=False).cumcount()}) for rows in parts
        ]
        return pd.concat(numbered, ignore_index=True).drop_duplicates([*same, " copy"])

    def page(
        self,
        where: Mapping[str, Any],
        order: Order,
        start: int,
        comments: Collection[str],
        size: int = PAGE,
    ) -> Row:
        if order == "random" and not where and not start and size == PAGE:
            rows, total, end = self._first, self._n_matches, len(self._first)
        else:
            rows = _chosen(self._shuffled if order == "random" else self.listed(order), where)
            total, end = len(rows), start + size
        summary = "1 match" if total == 1 else f"{total:,} matches"
        if self._n_matches > MOST_LISTED and rows is not self._first:
            summary += f", in a random sample of the {self._n_matches:,} that there are"
        found = concordance(
            self._design, rows[start:end], f"{summary}.", labels=self._labels, comments=comments
        )
        return found | {"hasMore": end < total}


def _chosen(rows: pd.DataFrame, where: Mapping[str, Any]) -> pd.DataFrame:
    for name in ("corpus", "key", "whether", "path", "sentence_id", "words"):
        if name in where and name in rows:
            rows = rows[rows[name] == where[name]]
    if where.get("level") and (predictor := where.get("predictor")) in rows:
        levels = rows[predictor].astype("string").fillna(NO_VALUE)
        if rows[predictor].dtype == bool:
            levels = rows[predictor].map({True: "yes", False: "no"})
        # The pool of rare levels is no value of the predictor, but whatever has no row.
        is_pool = "others" in where
        rows = rows[~levels.isin(where["others"]) if is_pool else levels == where["level"]]
    return rows
