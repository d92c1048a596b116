"""The rows of `distances.csv`: a corpus against the reference, by metric and length control."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields

import pandas as pd

from udshape.analysis.measuring import Measurement, costs_for, measure
from udshape.analysis.protocols import Protocol
from udshape.analysis.sampling import Pool, TooFewTrees

COLUMNS = [
    *("reference", "corpus", "metric", "lengths"),
    *(field.name for field in fields(Measurement)),
    *("status", "model"),
]


def distance_rows(
    pools: Mapping[str, Sequence[Pool]],
    protocols: Mapping[str, Protocol],
    controls: Sequence[str],
    threads: int = 1,
) -> pd.DataFrame:
    """For each metric, `pools` holds the reference and the corpus."""
    rows = []
    for metric, (reference, other) in pools.items():
        for lengths in controls:
            row = {"reference": reference.name, "corpus": other.name, "model": other.model}
            row |= {"metric": metric, "lengths": lengths}
            protocol = protocols[metric].model_copy(update={"lengths": lengths})
            try:
                found = measure(reference, other, costs_for(metric), protocol, threads=threads)
                rows.append(row | asdict(found) | {"status": "ok"})
            except TooFewTrees as error:
                rows.append(row | {"status": str(error)})
    return pd.DataFrame(rows, columns=COLUMNS)
