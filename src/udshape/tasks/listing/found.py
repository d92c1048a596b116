"""Finding the matches to list, and the value of each column."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import Side
from udshape.corpora.design import Design
from udshape.errors import UdshapeError
from udshape.queries.clauses import SENTENCE, Request
from udshape.queries.conditions import Rows
from udshape.queries.expressions import Column, Expression, Feature, PartOfComment
from udshape.queries.graph import META
from udshape.queries.matching import Matcher
from udshape.queries.parsing import parse_request
from udshape.seeds import seed_for
from udshape.tasks.counting.tallies import Question
from udshape.trees.forest import Forest
from udshape.trees.hashing import mixed
from udshape.trees.labels import Labels
from udshape.wording import listed

MOST_LISTED = 1_000_000
# 007 is a name, and so is what has more digits than a float keeps.
_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]{1,2})?")
_UNKNOWN = {"", "-", "_", "?", "na", "n/a", "nan"}
_NAMES = ("sent_id", "newdoc", "newpar", "file", "folder", "text")  # whatever they look like


@dataclass(frozen=True)
class Found:
    """For each match listed: its tree, and the word of each node, from 1, or 0 if it is no word.

    `values` has the answers to `whether` and `key`, and the further columns.
    """

    forest: Forest
    trees: np.ndarray
    words: pd.DataFrame
    values: pd.DataFrame
    n_matches: int  # listed or not
    n_in_copies: int
    n_not_compared: int

    @classmethod
    def of(
        cls, design: Design, side: Side, requests: Sequence[Request], sample: int | None = None
    ) -> "Found":
        """The matches of all the `requests` in one corpus, in the order of the text."""
        graph = design.graphs[side.corpus.name]
        takes_part = np.zeros(len(graph.forest), bool)
        takes_part[side.trees] = True
        lots = None if sample is None else _lots(side, design.options.seed)
        trees: list[np.ndarray] = []
        words, values, draws, of_trees = [], [], [], np.zeros(len(graph.forest), np.int64)
        for number, request in enumerate(requests):
            matcher = Matcher(request, graph)
            kept = pd.DataFrame(columns=[SENTENCE, *request.pattern.nodes], dtype=np.int64)
            for batch in map(pd.DataFrame, matcher.batches()):
                its_trees = graph.trees[batch[SENTENCE]]
                of_trees += np.bincount(its_trees, minlength=len(of_trees))
                kept = pd.concat([kept, batch[takes_part[its_trees]]], ignore_index=True)
                if lots is not None:
                    drawn = _draws(kept, lots[graph.trees[kept[SENTENCE]]] + number)
                    kept = kept.iloc[np.argsort(drawn)[:sample]]
                _require_few(len(kept) + sum(map(len, trees)))
            rows = {node: kept[node].to_numpy() for node in kept}
            trees.append(graph.trees[rows[SENTENCE]])
            words.append(kept.drop(columns=SENTENCE).sub(kept[SENTENCE], axis=0))
            values.append(_values(matcher, rows))
            if lots is not None:
                draws.append(_draws(kept, lots[trees[-1]] + number))
        is_original = takes_part.copy()
        is_original[side.corpus.units.trees] = True
        found = cls(
            graph.forest,
            np.concatenate(trees),
            pd.concat(words, ignore_index=True).fillna(0).astype(np.int64),
            pd.concat(values, ignore_index=True),
            n_matches=int(of_trees[takes_part].sum()),
            n_in_copies=int(of_trees[~is_original].sum()),
            n_not_compared=int(of_trees[is_original & ~takes_part].sum()),
        )
        if draws:
            found = found[np.argsort(np.concatenate(draws))[:sample]]
        return found[np.lexsort([*found.words.to_numpy().T[::-1], found.trees])]

    def __getitem__(self, chosen: np.ndarray) -> "Found":
        words, values = (t.iloc[chosen].reset_index(drop=True) for t in (self.words, self.values))
        return replace(self, trees=self.trees[chosen], words=words, values=values)

    def summary(self, name: str) -> str:
        n, n_listed = self.n_matches, len(self.trees)
        verb = "was" if n_listed == 1 else "were"
        drawn = f", of which {n_listed:,} {verb} drawn at random" if n_listed < n else ""
        return f"{name} has {n_matches_said(n)}{drawn}."

    def left_out_note(self, name: str) -> str:
        places = {
            "copies of its texts": self.n_in_copies,
            "sentences that are not compared": self.n_not_compared,
        }
        said = [f"{n_matches_said(n)} in {place}" for place, n in places.items() if n]
        return f"Left out of {name}: {listed(said)}." if said else ""


def n_matches_said(n: int) -> str:
    return "1 match" if n == 1 else f"{n:,} matches"


def with_columns(question: Question, columns: str | Sequence[str]) -> Question:
    """Each of its requests gains these expressions."""
    return question.with_each(
        lambda each: replace(
            each, expressions=parse_request(each.text, columns=columns).expressions
        )
    )


def _require_few(n_listed: int) -> None:
    if n_listed > MOST_LISTED:
        raise UdshapeError(
            f"Over the limit of {MOST_LISTED:,} matches to list. Count them, draw a sample, or "
            "narrow the request."
        )


def _lots(side: Side, seed: int) -> np.ndarray:
    """A random number for each sentence, from its content and never from its file or place."""
    contents, ids = side.corpus.identity.contents, side.corpus.identity.ids
    trees = side.trees[np.lexsort((ids[side.trees], contents[side.trees]))]
    repeats = np.arange(len(trees)) - np.searchsorted(contents[trees], contents[trees])
    lots = np.zeros(len(contents), np.int64)
    lots[trees] = mixed(mixed(contents[trees], seed_for(seed, "matches")), repeats)
    return lots


def _draws(matches: pd.DataFrame, lots: np.ndarray) -> np.ndarray:
    """A random number for each match, from its sentence's and its words. The lowest are drawn."""
    for node in matches:
        lots = mixed(lots, (matches[node] - matches[SENTENCE]).to_numpy())
    return lots


def _values(matcher: Matcher, rows: Rows) -> pd.DataFrame:
    request = matcher.request
    columns: dict[str, Column] = {"whether": matcher.whether(rows)} if request.whether else {}
    if request.keys:
        columns["key"] = matcher.key(rows)
    columns |= {each.name: matcher.column(each, rows) for each in request.expressions}
    cells = {name: _cells(column) for name, column in columns.items()}
    return pd.DataFrame(cells, range(len(rows[SENTENCE])))


def _cells(column: Column) -> np.ndarray:
    if isinstance(column, Labels):
        return np.array([name or None for name in column.names], object)[column.codes]
    return column


def with_numbers(
    table: pd.DataFrame, expressions: Iterable[Expression], design: Design
) -> pd.DataFrame:
    """The columns of those comments that hold numbers become numbers."""
    for each in expressions:
        if isinstance(each, Feature) and each.test.feature.startswith(META):
            comments = [graph.comment(each.test.feature) for graph in design.graphs.values()]
            key = each.test.feature.removeprefix(META)
            if isinstance(each, PartOfComment):
                key, comments = each.name, [each.parts(c) for c in comments if c is not None]
            table[each.name] = typed(key, comments)(table[each.name])
    return table


def typed(key: str, comments: Iterable[np.ndarray | None]) -> Callable[[pd.Series], pd.Series]:
    """All of a comment's values settle its type, so that the type is the same for any request."""
    values = {value for each in comments if each is not None for value in each}
    known = [value for value in values if value.lower() not in _UNKNOWN]
    if key in _NAMES or not known or not all(map(_NUMBER.fullmatch, known)):
        return lambda cells: cells.mask(cells == "")
    numbers = {value: float(value) for value in known}
    kind = "Int64" if all(value.lstrip("+-").isdigit() for value in known) else float
    return lambda cells: cells.map(numbers).astype(kind)
