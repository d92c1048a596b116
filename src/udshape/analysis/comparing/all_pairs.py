"""Every corpus against every other."""

from collections.abc import Iterable

import pandas as pd

from udshape.analysis.comparing.clusters import with_support
from udshape.analysis.comparing.conclusions import overlap_note
from udshape.analysis.comparing.corpora import Corpora
from udshape.analysis.inference.estimates import q_values
from udshape.analysis.inference.measuring import Measured
from udshape.analysis.inference.metrics import Metric
from udshape.analysis.samples.schemes import label_note

_LEADING = ["a", "b", "distance", "floor", "excess", "excess_low", "excess_high", "p_value"]


def matrix_of(corpora: Corpora) -> tuple[pd.DataFrame, list[str]]:
    """The table, and what its reader should know."""
    measured = corpora.measure(corpora.all_pairs())
    remarks = [
        f"{' and '.join(sides.names)}: {note}"
        for sides, *_ in measured
        for note in (label_note(sides.reference, sides.other), overlap_note(sides))
        if note
    ]
    remarks += filter(None, [corpora.training_note])
    return with_support(with_q_values(pair_rows(measured, corpora.metric))), remarks


def pair_rows(measured: Iterable[Measured], metric: Metric) -> pd.DataFrame:
    rows = []
    for sides, figures, resampled in measured:
        row = dict(zip("ab", sides.names, strict=True)) | vars(figures)
        row["a_units"], row["b_units"] = row.pop("reference_units"), row.pop("units")
        row |= {"metric": metric.name, "lengths": sides.lengths, "model": sides.first.corpus.model}
        rows.append(row | {"resampled": resampled})
    return pd.DataFrame(rows)


def with_q_values(rows: pd.DataFrame) -> pd.DataFrame:
    table = rows[[*_LEADING, *rows.columns.drop(_LEADING)]]
    table.insert(len(_LEADING), "q_value", q_values(table.p_value.to_numpy()))
    return table
