"""A study's matrix, in its own embedding. Each job measures one corpus against the earlier ones."""

import json
from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd

from udshape.analysis.comparing.all_pairs import pair_rows, with_q_values
from udshape.analysis.comparing.clusters import with_support
from udshape.analysis.inference.measuring import measure
from udshape.analysis.inference.metrics import METRICS
from udshape.analysis.inference.protocols import Protocol
from udshape.analysis.samples.prepared import Prepared

_NAMES = {"a": "corpus", "b": "other", "a_units": "units", "b_units": "other_units"}
_LEADING = [
    "corpus",
    "other",
    "distance",
    "distance_std",
    "floor",
    "excess",
    "sample_size",
    "model",
]


def pairwise_row(
    corpus: Prepared, earlier: Iterable[Prepared], protocol: Protocol, threads: int = 1
) -> pd.DataFrame:
    """One corpus against itself, and against those listed before it, which are read in turn."""
    metric, rows = METRICS["embedding"], []
    for other in chain([corpus], earlier):
        sides = metric.sides(corpus, other, protocol.lengths)
        rows.append(pair_rows(measure([sides], metric, protocol, threads=threads), metric))
    table = pd.concat(rows)
    # In brackets, since a CSV cell that starts with a minus sign is marked as text.
    resampled = [json.dumps(np.round(row, 5).tolist()) for row in table.resampled]
    return table.assign(resampled=resampled)


def pairwise(rows: pd.DataFrame, corpora: list[str]) -> pd.DataFrame:
    """Both orders of every pair among `corpora`, with q and support for just that set."""
    rows = rows[rows.a.isin(corpora) & rows.b.isin(corpora)]
    own, pairs = rows[rows.a == rows.b].drop(columns="resampled"), rows[rows.a != rows.b]
    if len(pairs):
        resampled = [np.array(json.loads(text)) for text in pairs.resampled]
        pairs = with_support(with_q_values(pairs.assign(resampled=resampled)))
    swapped = pairs.rename(columns={"a": "b", "b": "a", "a_units": "b_units", "b_units": "a_units"})
    table = pd.concat([pairs, swapped, own.assign(q_value=1.0, support=1.0)]).rename(columns=_NAMES)
    every_pair = pd.MultiIndex.from_product([corpora] * 2, names=_LEADING[:2])
    table = table.set_index(_LEADING[:2]).loc[every_pair].reset_index()
    return table[[*_LEADING, *table.columns.drop([*_LEADING, "resampled"], errors="ignore")]]


def as_pairs(table: pd.DataFrame) -> pd.DataFrame:
    """`pairwise.csv` under the names that `udshape.matrix` has for its columns."""
    return table.rename(columns={ours: theirs for theirs, ours in _NAMES.items()})
