"""From counts for each sentence to rates with intervals, and tests against a reference."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from udshape.analysis.comparing.conclusions import BLOCKS_NOTE, overlap_note
from udshape.analysis.counting.tallies import Tally
from udshape.analysis.inference.estimates import q_values
from udshape.analysis.inference.rates import Counted, Kind, compared
from udshape.analysis.samples.choosing import arranged
from udshape.analysis.samples.prepared import Prepared
from udshape.analysis.samples.sides import Side, Sides, TooFewTrees, own_side, with_one_kind_of_unit
from udshape.errors import UdshapeError
from udshape.progress import track
from udshape.queries.graph import Graph
from udshape.trees.forest import Forest

MAX_CORPORA = 2000
MAX_SHARES = 20_000
_CONTRAST = ["log_ratio", "log_ratio_low", "log_ratio_high", "p_value"]


class Evidence:
    """Corpora in their units, for any number of questions. The first is the reference."""

    def __init__(
        self,
        forests: Mapping[str, Forest],
        against: str | None = None,
        pair_by: str | None = None,
        *,
        prepared: Mapping[str, Prepared] | None = None,
    ) -> None:
        """`prepared` spares preparing the same forests again."""
        if len(forests) > MAX_CORPORA:
            raise UdshapeError(f"{len(forests):,} corpora are over the limit of {MAX_CORPORA:,}")
        if empty := [name for name, forest in forests.items() if not len(forest)]:
            raise UdshapeError(f"No sentence of {empty[0]} is left")
        forests = arranged(forests, against, pair_by)
        self.graphs = {name: Graph(forest) for name, forest in forests.items()}
        self._prepared = prepared or {
            name: Prepared.of(name, f, pair_by=pair_by) for name, f in forests.items()
        }
        self.reference, *self._others = forests

    @cached_property
    def alone(self) -> dict[str, tuple[str, Side]]:
        return {name: own_side(corpus) for name, corpus in self._prepared.items()}

    @cached_property
    def sides(self) -> dict[str, Sides]:
        reference, others = (
            self._prepared[self.reference],
            track(self._others, "Corpora", len(self._others)),
        )
        found, faults = {}, []
        for name in others:
            try:
                found[name] = Sides.of(reference, self._prepared[name], "all")
            except TooFewTrees as error:
                faults.append(error)
        if faults and not found:
            raise faults[0]
        return with_one_kind_of_unit(found)

    @property
    def notes(self) -> list[str]:
        notes = [
            f"{name}: {note}" if len(self.sides) > 1 else note
            for name, sides in self.sides.items()
            if (note := overlap_note(sides))
        ]
        notes += [
            f"{name} has too few pairs to test." for name in self._others if name not in self.sides
        ]
        if not self.sides:
            notes += [
                f"{corpus.n_copies:,} sentences of {name} are copies, which do not narrow the "
                f"interval."
                for name, corpus in self._prepared.items()
                if corpus.n_copies
            ]
        has_blocks = any(unit == "block" for unit, _ in self.alone.values())
        return notes + [BLOCKS_NOTE] * has_blocks

    def rates(self, tallies: Mapping[str, Tally], kind: Kind) -> pd.DataFrame:
        """A row for each corpus and value.

        Counts are of the whole corpus, and tests of its units.
        """
        parts = []
        for name, tally in tallies.items():
            if tally.totals.shape[1] * len(tallies) > MAX_SHARES:
                raise UdshapeError(
                    f"With `whether`, the key gives over the limit of {MAX_SHARES:,} rows"
                )
            (unit, side), scale = self.alone[name], 1 if kind == "mean" else 100
            count, total = (
                tally.counts.sum(axis=0),
                tally.totals.sum(axis=0).round().astype(np.int64),
            )
            rate = count / np.where(total > 0, total, np.nan)
            ends = np.full((2, len(count)), np.nan)
            for columns, counted in _counted(tally, side, kind):
                ends[:, columns] = counted.interval() if counted else np.nan
            low, high = scale * np.minimum(ends[0], rate), scale * np.maximum(ends[1], rate)
            part = {
                "corpus": name,
                "value": tally.values,
                "count": count,
                "total": np.resize(total, len(count)),
            }
            part |= {"rate": scale * rate, "low": low, "high": high}
            if self._others:
                part |= dict(zip(_CONTRAST, self._contrast(name, tallies, kind), strict=True))
                part |= {"q_value": np.nan, "reference": self.reference}
            if sides := self.sides.get(name):
                unit, side = sides.unit, sides.other
            parts.append(pd.DataFrame(part | {"unit": unit, "units": side.n_units}))
        return with_q_values(pd.concat(parts, ignore_index=True))

    def _contrast(self, name: str, tallies: Mapping[str, Tally], kind: Kind) -> np.ndarray:
        found = np.full((len(_CONTRAST), len(tallies[name].values)), np.nan)
        sides = self.sides.get(name)
        if not (sides and self.reference in tallies and sides.size > 1):
            return found
        ours = _counted(tallies[self.reference], sides.reference, kind)
        for (columns, a), (_, b) in zip(
            ours, _counted(tallies[name], sides.other, kind), strict=True
        ):
            if a and b and min(np.count_nonzero(a.totals), np.count_nonzero(b.totals)) > 1:
                rates = compared(a, b, paired=sides.paired)
                rates = replace(
                    rates, log_ratio=np.where(a.count + b.count > 0, rates.log_ratio, np.nan)
                )
                found[:, columns] = rates.log_ratio, *rates.interval(), rates.p_value
        return found


def with_q_values(rates: pd.DataFrame) -> pd.DataFrame:
    return rates.assign(q_value=q_values(rates.p_value.to_numpy())) if "p_value" in rates else rates


def _counted(tally: Tally, side: Side, kind: Kind) -> Iterator[tuple[slice, Counted | None]]:
    """The columns that share a total, by unit; None where that total is 0."""
    shape = side.n_units, tally.counts.shape[0]
    members = csr_array((np.ones(len(side), np.int64), (side.units, side.trees)), shape)
    counts, totals = (members @ tally.counts).tocsc(), (members @ tally.totals).tocsc()
    for n in range(totals.shape[1]):
        columns = slice(n, n + 1 if totals.shape[1] > 1 else None)
        of_units = totals[:, n : n + 1].toarray().ravel().astype(float)
        yield columns, Counted(counts[:, columns], of_units, kind) if of_units.any() else None
