"""Finding the matches to list, and the value of each column."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import Side
from udshape.corpora.design import Design
from udshape.errors import UdshapeError
from udshape.queries.clauses import SENTENCE, Request
from udshape.queries.conditions import Rows
from udshape.queries.expressions import Column, Expression, Feature, PartOfComment
from udshape.queries.graph import META
from udshape.queries.matching import Matcher, summaries
from udshape.queries.parsing import parse_request
from udshape.queries.parts import Part
from udshape.seeds import seed_for
from udshape.tasks.counting.tallies import Question
from udshape.trees.catalogue import Catalogue
from udshape.trees.hashing import mixed
from udshape.trees.labels import Labels
from udshape.trees.sentences import Texts
from udshape.wording import listed

MOST_LISTED = 1_000_000
_TAKES_PART, _COPY, _NOT_COMPARED = range(3)  # what a sentence may be
# 007 is a name, and so is what has more digits than a float keeps.
_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]{1,2})?")
_UNKNOWN = {"", "-", "_", "?", "na", "n/a", "nan"}
_NAMES = ("sent_id", "newdoc", "newpar", "file", "folder", "text")  # whatever they look like


@dataclass(frozen=True)
class Found:
    """For each match listed: its tree, and the word of each node, from 1, or 0 if it is no word.

    `values` has the answers to `whether` and `key`, and the further columns.
    """

    sentences: Catalogue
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
        roles = np.full(len(graph.sentences), _COPY, np.uint8)
        roles[side.corpus.units.trees] = _NOT_COMPARED
        roles[side.trees] = _TAKES_PART
        lots = None if sample is None else _lots(side, design.options.seed)
        each, n_by_role = list[_Listed](), np.zeros(3, np.int64)
        for number, request in enumerate(requests):
            of_batch = partial(_of_batch, roles=roles, lots=lots, number=number, sample=sample)
            # With no match, the columns must still have their types.
            first = Part.of(graph, slice(1))
            nothing = dict.fromkeys([SENTENCE, *request.pattern.nodes], np.zeros(0, np.int64))
            batches, n_listed = [of_batch(Matcher(request, first), nothing)[0]], 0
            for batch, n_matches in summaries(request, graph, of_batch):
                batches.append(batch)
                n_by_role, n_listed = n_by_role + n_matches, n_listed + len(batch.trees)
                if sample is not None and n_listed > 2 * sample:
                    batches, n_listed = [_Listed.joined(batches).drawn(sample)], sample
                _require_few(min(n_listed, sample or n_listed) + sum(len(e.trees) for e in each))
            each.append(_Listed.joined(batches).drawn(sample))
        found = cls(
            graph.sentences,
            np.concatenate([own.trees for own in each]),
            _table([own.words for own in each], each).fillna(0).astype(np.int64),
            _table([own.values for own in each], each),
            *n_by_role[[_TAKES_PART, _COPY, _NOT_COMPARED]].tolist(),
        )
        if sample is not None:
            found = found[np.argsort(np.concatenate([own.draws for own in each]))[:sample]]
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


class _Listed(NamedTuple):
    """Matches of one request. Each has a random number in `draws`, and the lowest are drawn."""

    trees: np.ndarray
    draws: np.ndarray
    words: dict[str, np.ndarray]
    values: dict[str, np.ndarray]

    @classmethod
    def joined(cls, batches: Sequence["_Listed"]) -> "_Listed":
        trees, draws, *tables = zip(*batches, strict=True)
        words, values = ({n: np.concatenate([b[n] for b in t]) for n in t[0]} for t in tables)
        return cls(np.concatenate(trees), np.concatenate(draws), words, values)

    def drawn(self, sample: int | None) -> "_Listed":
        if sample is None:
            return self
        chosen = np.argsort(self.draws)[:sample]
        words, values = (
            {n: each[chosen] for n, each in t.items()} for t in (self.words, self.values)
        )
        return _Listed(self.trees[chosen], self.draws[chosen], words, values)


def _table(columns: Sequence[dict[str, np.ndarray]], each: Sequence[_Listed]) -> pd.DataFrame:
    sizes = (len(own.trees) for own in each)
    tables = [pd.DataFrame(own, range(n)) for own, n in zip(columns, sizes, strict=True)]
    return pd.concat(tables, ignore_index=True)


def _of_batch(
    matcher: Matcher,
    rows: Rows,
    *,
    roles: np.ndarray,
    lots: np.ndarray | None,
    number: int,
    sample: int | None,
) -> tuple[_Listed, np.ndarray]:
    """The matches that may be listed, and how many of all are in sentences of each role."""
    part, nodes = matcher.part, matcher.request.pattern.nodes
    trees = part.trees[rows[SENTENCE]] + part.place.start
    kept, draws = np.flatnonzero(roles[trees] == _TAKES_PART), np.zeros(len(trees), np.int64)
    if lots is not None:
        draws = lots[trees] + number
        for node in (SENTENCE, *nodes):
            draws = mixed(draws, rows[node] - rows[SENTENCE])
        kept = kept[np.argsort(draws[kept])[:sample]]
    rows = {node: rows[node][kept] for node in (SENTENCE, *nodes)}
    words = {node: rows[node] - rows[SENTENCE] for node in nodes}
    listed = _Listed(trees[kept], draws[kept], words, _values(matcher, rows))
    return listed, np.bincount(roles[trees], minlength=3)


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


def _values(matcher: Matcher, rows: Rows) -> dict[str, np.ndarray]:
    request = matcher.request
    columns: dict[str, Column] = {"whether": matcher.whether(rows)} if request.whether else {}
    if request.keys:
        columns["key"] = matcher.key(rows)
    columns |= {each.name: matcher.column(each, rows) for each in request.expressions}
    return {name: _cells(column) for name, column in columns.items()}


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
            comments = [(g.sentences, g.comment(each.test.feature)) for g in design.graphs.values()]
            key = each.test.feature.removeprefix(META)
            if isinstance(each, PartOfComment):
                key, comments = each.name, [(own, _parts(each, c)) for own, c in comments if c]
            table[each.name] = typed(key, comments)(table[each.name])
    return table


def _parts(expression: PartOfComment, comment: Texts) -> Texts:
    return lambda rows: expression.parts(comment(rows))


def typed(
    key: str, comments: Iterable[tuple[Catalogue, Texts | None]]
) -> Callable[[pd.Series], pd.Series]:
    """All of a comment's values settle its type, so that the type is the same for any request."""
    known = set[str]()
    runs = (comment(trees) for each, comment in comments if comment for trees in each.parts)
    for values in () if key in _NAMES else runs:
        new = {value for value in {*values} - known if value.lower() not in _UNKNOWN}
        if not all(map(_NUMBER.fullmatch, new)):
            known.clear()
            break
        known |= new
    if not known:
        return lambda cells: cells.mask(cells == "")
    numbers = {value: float(value) for value in known}
    kind = "Int64" if all(value.lstrip("+-").isdigit() for value in known) else float
    return lambda cells: cells.map(numbers).astype(kind)
