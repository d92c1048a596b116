"""Every corpus against every other."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from udshape.analysis.comparing.clusters import with_support
from udshape.analysis.comparing.conclusions import overlap_note, training_note
from udshape.analysis.comparing.corpora import Corpora, Pair
from udshape.analysis.inference.estimates import Estimate, q_values
from udshape.analysis.inference.measuring import measure
from udshape.analysis.inference.protocols import Protocol
from udshape.analysis.samples.schemes import label_note
from udshape.analysis.samples.sides import Sides, own_units
from udshape.parallel import in_parallel
from udshape.seeds import generator

N_RESAMPLES = 200
_MOST_UNITS = 2000  # more are resampled in groups, which has the same variance
_LEADING = ["a", "b", "distance", "floor", "excess", "excess_low", "excess_high", "p_value"]


def matrix_of(corpora: Corpora) -> tuple[pd.DataFrame, list[str]]:
    """The table, and what its reader should know."""
    options, (pairs, size) = corpora.options, corpora.all_pairs()
    rows = pair_rows(pairs, options.metric, options.protocol, size, corpora.threads)
    remarks = [
        f"{a} and {b}: {note}"
        for (a, b), sides in pairs.items()
        for note in (label_note(sides.reference, sides.other), overlap_note(sides))
        if note
    ]
    remarks += filter(None, [training_note(corpora.training)])
    return with_support(with_q_values(rows)), remarks


def pair_rows(
    pairs: Mapping[Pair, Sides], metric: str, protocol: Protocol, size: int, threads: int
) -> pd.DataFrame:
    """One row a pair. `resampled` holds its excess in each resample of the corpora's units."""
    names = list(pairs)
    threads_within = max(threads // max(len(names), 1), 1)

    def row(number: int) -> dict[str, Any]:
        (a, b), sides = names[number], pairs[names[number]]
        measured, estimate = measure(sides, metric, protocol, size=size, threads=threads_within)
        fields = dict(vars(measured))
        fields["a_units"], fields["b_units"] = fields.pop("reference_units"), fields.pop("units")
        fields |= {"metric": metric, "lengths": sides.lengths, "model": sides.first.corpus.model}
        return {"a": a, "b": b, **fields, "resampled": resampled(estimate, protocol.seed)}

    return pd.DataFrame(in_parallel(row, len(names), threads, "Pairs"))


def with_q_values(rows: pd.DataFrame) -> pd.DataFrame:
    table = rows[[*_LEADING, *rows.columns.drop(_LEADING)]]
    table.insert(len(_LEADING), "q_value", q_values(table.p_value.to_numpy()))
    return table


def resampled(found: Estimate, seed: int) -> np.ndarray:
    """A bootstrap to first order: a unit drawn twice adds its influence once more.

    Really repeating a document would put equal sentences on one side, and inflate the distance.
    A corpus's resamples follow from its content, so all its pairs share them.
    """
    excess = np.full(N_RESAMPLES, found.excess)
    for side, influences in zip(found.sides.both, found.influences, strict=True):
        corpus = found.sides.first.corpus if found.sides.paired else side.corpus
        trees = found.sides.first.trees if found.sides.paired else side.trees
        units = own_units(corpus) % _MOST_UNITS
        n_units = int(units.max()) + 1
        rng = generator(seed, "resamples", corpus.rank)
        times = rng.multinomial(n_units, np.full(n_units, 1 / n_units), N_RESAMPLES)
        excess += (times - 1) @ np.bincount(units[trees], influences, minlength=n_units)
    return excess
