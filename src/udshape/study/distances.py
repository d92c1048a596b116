"""The rows of `distances.csv`: a corpus against the reference, by metric and length control."""

from collections.abc import Mapping, Sequence
from dataclasses import fields

import pandas as pd

from udshape.analysis.inference.measuring import Measurement, measure
from udshape.analysis.inference.metrics import METRICS
from udshape.analysis.inference.protocols import Protocol
from udshape.analysis.samples.prepared import Prepared
from udshape.errors import UdshapeError

_FIGURES = [field.name for field in fields(Measurement)]
_FIRST_FIGURES = _FIGURES[: _FIGURES.index("share_kept") + 1]
COLUMNS = [
    *("reference", "corpus", "metric", "lengths", *_FIRST_FIGURES, "status", "model"),
    *_FIGURES[len(_FIRST_FIGURES) :],
]


def distance_rows(
    compared: Mapping[str, Sequence[Prepared]],
    protocols: Mapping[str, Protocol],
    controls: Sequence[str],
    threads: int = 1,
) -> pd.DataFrame:
    """For each metric, `compared` holds the reference and the corpus."""
    rows = []
    for metric, (reference, other) in compared.items():
        for lengths in controls:
            row = {"reference": reference.name, "corpus": other.name, "model": other.model}
            row |= {"metric": metric, "lengths": lengths}
            try:
                sides = METRICS[metric].sides(reference, other, lengths)
                [found] = measure([sides], METRICS[metric], protocols[metric], threads=threads)
                rows.append(row | vars(found.figures) | {"status": "ok"})
            except UdshapeError as error:  # too few trees, or none of the metric's labels
                rows.append(row | {"status": str(error)})
    return pd.DataFrame(rows, columns=COLUMNS)
