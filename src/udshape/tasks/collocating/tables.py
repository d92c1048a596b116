"""From cases to a row for each value, with its test, its spread and an example."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array
from scipy.special import gammainc

from udshape.corpora.blocks import bundles
from udshape.corpora.contrasts import Side
from udshape.queries.graph import Graph
from udshape.stats.association import Candidates, Crossing, Margin, associations, log_dice
from udshape.tasks.collocating.cases import Cases
from udshape.trees.labels import Labels

FEWEST_UNITS = 3  # that a value must occur in to be tested
MOST_UNITS = 2000  # more are tested in bundles, or time would grow as values times units
_IDEAL_EXAMPLE = 10  # words


def table_of(cases: Cases, graph: Graph, side: Side, *, of_forms: bool = False) -> pd.DataFrame:
    """Of two forms, every value has a row. Otherwise only those do that have the outcome."""
    unit_of_tree = np.zeros(len(graph.sentences), np.int64)
    unit_of_tree[side.trees] = side.units
    units = unit_of_tree[cases.trees]
    bundle_of_unit = np.zeros(side.n_units, np.int64)
    bundle_of_unit[side.units] = bundles(side.units, MOST_UNITS)
    columns = bundle_of_unit[units]

    if isinstance(cases.outcomes, Labels):
        listed = np.arange(len(units))
        names, rows, crossing = _pairs(cases.values, cases.outcomes, columns)
        candidates = _candidate_pairs(cases.values, cases.outcomes, units)
    else:
        listed = np.flatnonzero(cases.outcomes | of_forms)
        names, rows, crossing = _values(cases, listed, columns)
        candidates = _candidate_values(cases, units, of_forms=of_forms)

    spread, tables = _counts(rows, units[listed]), crossing.tables()
    n_units, log_ratio = np.diff(spread.indptr), tables.log_ratio()
    tested = (n_units >= FEWEST_UNITS) & np.isfinite(log_ratio)
    with_outcome = np.bincount(crossing.values, crossing.with_outcome.sums())
    is_typical = np.ones(len(rows), bool)
    if of_forms:
        is_typical = cases.outcomes == (log_ratio > 0)[rows]
    return pd.DataFrame(
        {
            "key": names,
            "count": tables.count.astype(int),
            "total": tables.total.astype(int),
            "expected": tables.expected,
            "log_ratio": log_ratio,
            **associations(crossing, tested, candidates)._asdict(),
            "log_dice": log_dice(tables.count, tables.total, with_outcome),
            "documents": n_units,
            "largest_share": spread.max(axis=1).toarray().ravel() / spread.sum(axis=1),
            **_examples(graph, cases.trees[listed], cases.words[:, listed], rows, is_typical),
        }
    )


def _counts(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray | None = None) -> csr_array:
    """How many cases each row has in each column."""
    weights = np.ones(len(rows)) if weights is None else weights.astype(float)
    return coo_array((weights, (rows, columns))).tocsr()


def _of_spread_values(
    values: Labels, units: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """For each value that occurs in enough units, its number of cases, or their `weights`."""
    is_spread = np.diff(_counts(values.codes, units).indptr) >= FEWEST_UNITS
    return np.bincount(values.codes, weights)[is_spread]


def _chance_of_test(expected: np.ndarray) -> np.ndarray:
    """That a Poisson count reaches `FEWEST_UNITS`. Cases that cluster reach fewer units."""
    return gammainc(FEWEST_UNITS, expected)


def _candidate_values(cases: Cases, units: np.ndarray, *, of_forms: bool) -> Candidates:
    assert isinstance(cases.outcomes, np.ndarray)
    strata = cases.strata.codes
    shares = np.bincount(strata, cases.outcomes) / np.bincount(strata).clip(1)
    expected = _of_spread_values(cases.values, units, shares[strata])
    ones = np.ones(len(expected))
    return Candidates(ones if of_forms else _chance_of_test(expected), ones)


def _candidate_pairs(first: Labels, second: Labels, units: np.ndarray) -> Candidates:
    """Values that are equally common are taken together, since pairs are too many to list."""
    (left, n_left), (right, n_right) = (
        np.unique(_of_spread_values(each, units), return_counts=True) for each in (first, second)
    )
    expected = np.outer(left, right).ravel() / len(units)
    return Candidates(_chance_of_test(expected), np.outer(n_left, n_right).ravel())


def _pairs(
    first: Labels, second: Labels, columns: np.ndarray
) -> tuple[list[str], np.ndarray, Crossing]:
    """The names of the pairs that occur, each case's pair, and their counts."""
    width = len(second.names)
    pairs, rows = np.unique(first.codes.astype(int) * width + second.codes, return_inverse=True)
    (left, right), own = np.divmod(pairs, width), np.arange(len(pairs))
    crossing = Crossing(
        own,
        Margin(_counts(rows, columns), own),
        Margin(_counts(first.codes, columns), left),
        Margin(_counts(second.codes, columns), right),
        Margin(_counts(np.zeros_like(rows), columns), np.zeros_like(own)),
    )
    names = [f"{first.names[a]}, {second.names[b]}" for a, b in zip(left, right, strict=True)]
    return names, rows, crossing


def _values(
    cases: Cases, listed: np.ndarray, columns: np.ndarray
) -> tuple[list[str], np.ndarray, Crossing]:
    """The names of the `listed` cases' values, each such case's value, and their counts."""
    assert isinstance(cases.outcomes, np.ndarray)
    codes = cases.values.codes.astype(int)
    strata = cases.strata.codes.astype(int)
    used, rows = np.unique(codes[listed], return_inverse=True)
    width = strata.max() + 1
    parts, part_of_case = np.unique(codes * width + strata, return_inverse=True)
    own = np.flatnonzero(np.isin(parts // width, used))
    crossing = Crossing(
        np.searchsorted(used, parts[own] // width),
        Margin(_counts(part_of_case, columns, cases.outcomes), own),
        Margin(_counts(part_of_case, columns), own),
        Margin(_counts(strata, columns, cases.outcomes), parts[own] % width),
        Margin(_counts(strata, columns), parts[own] % width),
    )
    return [cases.values.names[code] for code in used], rows, crossing


def _examples(
    graph: Graph, trees: np.ndarray, words: np.ndarray, rows: np.ndarray, is_typical: np.ndarray
) -> dict[str, list[str]]:
    """For each row a typical case, in a sentence that is neither a fragment nor long."""
    order = np.lexsort((np.abs(graph.sentences.lengths[trees] - _IDEAL_EXAMPLE), ~is_typical, rows))
    chosen = order[np.unique(rows[order], return_index=True)[1]]
    forest = graph.sentences.part(trees[chosen])
    texts = [
        forest.text(tree, sorted({word - 1 for word in own if word}) or None)
        for tree, own in enumerate(words[:, chosen].T.tolist())
    ]
    return {"sentence_id": forest.ids.tolist(), "example": texts}
