"""One pass through a corpus that counts many things, and keeps only a row for each unit."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from udshape.errors import UdshapeError
from udshape.queries.graph import Graph
from udshape.queries.parts import Part, in_parts
from udshape.stats.rate_tests import Kind
from udshape.trees.sums import Cells, Sums

_MOST_TOTALS = 50_000_000  # cells
_NO_KEY = np.array([""], object)


@dataclass(frozen=True)
class Tally:
    """`counts` has a column for each of a key's `values`. `totals` has too, or one for all.

    Tree `i` is counted in the row `rows[i]`.
    """

    counts: csr_array
    totals: csr_array
    rows: np.ndarray
    values: Sequence[str] = ("",)
    is_bounded: bool = True  # whether no sentence's count is over its total


class Tallies(NamedTuple):
    """For the corpora that can answer, and for the others the reason why not."""

    found: dict[str, Tally]
    kind: Kind
    lacking: dict[str, str]


class Counted(NamedTuple):
    """What one part adds. `within` has, for a value of the key, the key of its total."""

    counts: list[Cells]
    totals: list[Cells]
    is_bounded: bool
    within: Mapping[str, str] = {}


class Counter(NamedTuple):
    """`of_part` takes a part and its sentences' rows. Counters with one `total` share its sums."""

    of_part: Callable[[Part, np.ndarray], Counted]
    total: Hashable


class Order(NamedTuple):
    """One thing to count: a counter for each corpus that can answer, and reasons for the others."""

    counters: Mapping[str, Counter]
    kind: Kind
    lacking: dict[str, str]
    has_key: bool = False


def by_row(rows: np.ndarray, of_sentences: np.ndarray) -> list[Cells]:
    """The cells of a thing that has no key."""
    some = np.flatnonzero(of_sentences)
    return [Cells.summed(rows[some], np.zeros_like(some), of_sentences[some], _NO_KEY)]


class _Table(NamedTuple):
    sums: csr_array
    keys: np.ndarray

    def columns(self, wanted: Sequence[str]) -> csr_array:
        """One that the table lacks is empty."""
        if list(self.keys) == list(wanted):
            return self.sums
        place = {key: number for number, key in enumerate(self.keys)}
        padded = self.sums.copy()
        padded.resize(self.sums.shape[0], len(place) + 1)
        by_column, chosen = padded.tocsc(), [place.get(key, len(place)) for key in wanted]
        if np.diff(by_column.indptr)[chosen].sum() > _MOST_TOTALS + self.sums.nnz:
            raise UdshapeError(
                "The key has too many values within each value of its comment. Group by the "
                "comment with --by, and keep the rest as the key."
            )
        return by_column[:, chosen].tocsr()


class _Summed(NamedTuple):
    counts: _Table
    totals: _Table
    is_bounded: bool
    within: dict[str, str]


def tallied(
    orders: Mapping[str, Order],
    graphs: Mapping[str, Graph],
    rows: Mapping[str, np.ndarray] | None = None,
) -> dict[str, Tallies]:
    """`rows` has each tree's row of the tables. Without it, each tree has a row of its own."""
    rows = rows or {corpus: np.arange(len(graph.sentences)) for corpus, graph in graphs.items()}
    summed = {
        corpus: _summed(
            {name: o.counters[corpus] for name, o in orders.items() if corpus in o.counters},
            graph,
            rows[corpus],
        )
        for corpus, graph in graphs.items()
    }
    return {
        name: _tallies(order, {corpus: summed[corpus][name] for corpus in order.counters}, rows)
        for name, order in orders.items()
    }


def _summed(counters: Mapping[str, Counter], graph: Graph, rows: np.ndarray) -> dict[str, _Summed]:
    def of_part(part: Part) -> list[Counted]:
        return [counter.of_part(part, rows[part.place]) for counter in counters.values()]

    n_rows = int(rows.max(initial=0)) + 1
    counts = {name: Sums(n_rows) for name in counters}
    totals = {counter.total: Sums(n_rows) for counter in counters.values()}
    adds_total = {counter.total: name for name, counter in counters.items()}
    is_bounded, within = dict.fromkeys(counters, True), defaultdict[str, dict[str, str]](dict)
    for found in in_parts(graph, of_part, "Counting") if counters else ():
        for (name, counter), counted in zip(counters.items(), found, strict=True):
            for cells in counted.counts:
                counts[name].add(cells)
            for cells in counted.totals if adds_total[counter.total] == name else ():
                totals[counter.total].add(cells)
            is_bounded[name] &= counted.is_bounded
            within[name].update(counted.within)
    of_totals = {total: _Table(*sums.table()) for total, sums in totals.items()}
    return {
        name: _Summed(
            _Table(*counts[name].table()), of_totals[c.total], is_bounded[name], within[name]
        )
        for name, c in counters.items()
    }


def _tallies(
    order: Order, summed: Mapping[str, _Summed], rows: Mapping[str, np.ndarray]
) -> Tallies:
    """All the corpora get the same values."""
    within = {value: key for each in summed.values() for value, key in each.within.items()}
    matched = (value for each in summed.values() for value in each.counts.keys)
    values = [value for value in dict.fromkeys([*matched, *sorted(within)]) if value] or [""]
    if order.kind == "share" and order.has_key:
        of_totals = values
    else:
        of_totals = [within.get(value, "") for value in values] if within else [""]
    found = {
        corpus: Tally(
            each.counts.columns(values),
            each.totals.columns(of_totals),
            rows[corpus],
            values,
            each.is_bounded,
        )
        for corpus, each in summed.items()
    }
    return Tallies(found, order.kind, order.lacking)
