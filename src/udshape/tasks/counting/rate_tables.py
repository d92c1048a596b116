"""From tallies to a table of rates, with their intervals and tests."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack, vstack

from udshape.corpora.contrasts import Side
from udshape.corpora.design import REST, Design
from udshape.corpora.layout import Layout, controls_of
from udshape.corpora.unit_table import unit_names
from udshape.stats import rates, trends
from udshape.stats.intervals import q_values
from udshape.stats.rate_tests import Counts, Kind, Test, adaptive_q_values
from udshape.tasks.counting.counters import Tallies, Tally
from udshape.trees.heads import offsets_of, runs

_POINTS_OF_A_CURVE = 50
_CELLS_OF_A_BATCH = 400_000
_KINDS: dict[str, Kind] = {"mean": "mean", "per 100 matches": "share"}  # by scale


class Thing(NamedTuple):
    """What is counted: a feature, or a request with its key's values. `scale` is its rate's."""

    tallies: Tallies
    scale: str


class _OfUnits(NamedTuple):
    """One side's tallies."""

    counts: csr_array
    totals: csr_array
    bounded: list[bool]  # whether a count never passes its total


def table_rows(design: Design) -> dict[str, np.ndarray]:
    """For each tree, a row that it shares only with trees that have its unit in every test."""
    layouts = [*design.counted.values(), *design.layouts.values()]
    layouts += [design.together] if len(design.corpora) > 2 else []
    rows = {name: np.zeros(len(each.sentences), np.int32) for name, each in design.corpora.items()}
    for side in {id(side): side for layout in layouts for side in layout.sides}.values():
        units = np.zeros(len(side.corpus.sentences), np.int32)
        units[side.trees] = side.units + 1
        rows[side.corpus.name] = divided(rows[side.corpus.name], units)
    return rows


def divided(rows: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Rows that no two trees with different `numbers` share."""
    pairs = rows.astype(np.int64) * (numbers.max(initial=0) + 1) + numbers
    return pd.factorize(pairs)[0].astype(np.int32)


class RateTable:
    """`rows` has one for each corpus and each `value`: a feature's name, or a value of a key.

    `tests` has those that were made. `p_value` is that of the test that all the corpora agree, and
    `unused` the largest share of a test's data that lay in strata with nothing to compare.
    """

    def __init__(self, design: Design, things: Mapping[str, Thing]) -> None:
        self.design, self._things, self._seed = design, things, design.options.seed
        self._values = {
            name: [value or name for value in next(iter(each.tallies.found.values()), Tally).values]
            for name, each in things.items()
        }
        sizes = list(map(len, self._values.values()))
        self.values = np.array([v for each in self._values.values() for v in each], object)
        scales = np.repeat([each.scale for each in things.values()], sizes)
        self.scales, is_mean = scales.astype(object), scales == "mean"
        self._kinds = {
            name: [_KINDS.get(each.scale, "events")] * len(self._values[name])
            for name, each in things.items()
        }
        self._factors = np.where(is_mean, 1, 100)
        self.tests: list[Test] = []
        self.p_value, self.unused = np.nan, 0.0
        self.rows = self._along_trend() if design.options.trend else self._between_corpora()

    @cached_property
    def _batches(self) -> list[list[str]]:
        """The names of things that are taken together, so that the tables stay small."""
        found = (each.tallies.found.values() for each in self._things.values())
        n_cells = [sum(tally.counts.nnz for tally in tallies) + 1 for tallies in found]
        return [list(self._things)[a:b] for a, b in runs(offsets_of(n_cells), _CELLS_OF_A_BATCH)]

    def _members(self, side: Side) -> csr_array:
        name = side.corpus.name
        found = (each.tallies.found.get(name) for each in self._things.values())
        no_rows = np.zeros(len(side.corpus.sentences), np.uint8)
        return side.members(next((tally.rows for tally in found if tally), no_rows))

    def _of_units(self, corpus: str, members: csr_array, names: list[str]) -> _OfUnits:
        n_rows, counts, totals, bounded = members.shape[1], [], [], []
        for name in names:
            thing, n_values = self._things[name], len(self._values[name])
            tally = thing.tallies.found.get(corpus)
            counts.append(tally.counts if tally else csr_array((n_rows, n_values)))
            totals.append(tally.totals if tally else csr_array((n_rows, 1)))
            bounded += [(not tally or tally.is_bounded) and thing.scale != "mean"] * n_values
        return _OfUnits(members @ hstack(counts, "csr"), members @ hstack(totals, "csr"), bounded)

    def _few_at_a_time(self, layout: Layout) -> Iterator[Counts]:
        members = {side.corpus.name: self._members(side) for side in layout.sides}
        for names in self._batches:
            sides = (self._of_units(corpus, own, names) for corpus, own in members.items())
            counts, totals, bounded = zip(*sides, strict=True)
            kinds = [kind for name in names for kind in self._kinds[name]]
            of_units = vstack(counts, "csr"), vstack(_of_one_width(totals), "csr")
            yield layout.with_order(Counts.of(*of_units, kinds, np.all(bounded, axis=0)))

    def counts(self, layout: Layout) -> Counts:
        return Counts.side_by_side(list(self._few_at_a_time(layout)))

    def _rates(self, layout: Layout) -> pd.DataFrame:
        """Of a layout with one side. A corpus that does not annotate a thing has no count of it."""
        [side] = layout.sides
        parts = (vars(rates.rates(counts)[0]) for counts in self._few_at_a_time(layout))
        found = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
        name = side.corpus.name
        is_known = np.repeat(
            [name in each.tallies.found for each in self._things.values()],
            list(map(len, self._values.values())),
        )
        table = pd.DataFrame({"corpus": name, "value": self.values, "scale": self.scales})
        for column in ("count", "total"):
            sums = found[column].round().astype(np.int64)
            table[column] = sums if is_known.all() else np.where(is_known, sums, np.nan)
        for column in ("rate", "low", "high"):
            table[column] = self._factors * found[column]
        return table.assign(unit=layout.unit, units=np.where(is_known, found.units, side.n_units))

    def _between_corpora(self) -> pd.DataFrame:
        design = self.design
        parts = {name: self._rates(layout) for name, layout in design.counted.items()}
        if len(parts) == 1:
            return parts[design.reference]
        tested = self._against_rest() if design.is_against_rest else self._against_first()
        blank = pd.DataFrame(
            np.nan, range(len(self.values)), [*next(iter(tested.values()), _TESTED)]
        )
        reference = REST if design.is_against_rest else design.reference
        table = pd.concat(
            [part.join(tested.get(name, blank)) for name, part in parts.items()], ignore_index=True
        )
        table = table.assign(reference=reference)
        return table[[*table.columns.drop(["unit", "units"]), "unit", "units"]]

    def _against_rest(self) -> dict[str, pd.DataFrame]:
        layout = self.design.together
        agreement, each = self._all_together()
        return {
            side.corpus.name: self._compared(found, layout, number).assign(
                groups_p_value=agreement.p_value
            )
            for number, (side, found) in enumerate(zip(layout.sides, each, strict=True))
        }

    def _all_together(self) -> tuple[Test, list[rates.Comparison]]:
        bundles = self.design.together.bundled()
        agreement, each = rates.compare_groups(
            self.counts(bundles), bundles.groups, bundles.strata, seed=self._seed
        )
        self._note_agreement(agreement)
        return agreement, each

    def _against_first(self) -> dict[str, pd.DataFrame]:
        tested, design = {}, self.design
        for name, layout in design.layouts.items():
            bundles = layout.bundled()
            counts, is_other = self.counts(bundles), bundles.groups == 1
            found = rates.compare(
                counts, is_other, bundles.strata, paired=layout.paired, seed=self._seed
            )
            tested[name] = self._compared(found, layout, 1)
        if len(tested) == 1:
            self._note_agreement(self.tests[0])
        elif tested:
            p_values = np.array([each.p_value for each in tested.values()])
            adjusted = adaptive_q_values(p_values.ravel()).reshape(p_values.shape)
            for table, q_value, test in zip(tested.values(), adjusted, self.tests, strict=True):
                table["q_value"] = np.maximum(q_value, test.overall_p)
            if any(each.paired or len(each.shared.first) for each in design.contrasts.values()):
                # Corpora that overlap cannot be dealt out together, so Simes's test joins theirs.
                overall = q_values(np.array([test.overall_p for test in self.tests]))
                self.p_value = float(np.fmin.reduce(overall))
            else:
                self._all_together()
        return tested

    def _note_agreement(self, test: Test) -> None:
        self.p_value = float(test.p_value[0] if len(self.values) == 1 else test.overall_p)

    def _note_unused(self, share: float, layout: Layout) -> None:
        """A test without a side, which annotates nothing of this, tells nothing of the strata."""
        known = {name for each in self._things.values() for name in each.tallies.found}
        n_known = sum(side.corpus.name in known for side in layout.sides)
        if n_known >= min(len(layout.sides), 2):
            self.unused = max(self.unused, share)

    def _compared(self, found: rates.Comparison, layout: Layout, side: int) -> pd.DataFrame:
        self.tests.append(found.test)
        self._note_unused(found.unused, layout)
        # Standard deviations are of documents, and within strata the rates alone would mislead.
        has_d = layout.unit != "block" and (layout.strata is None or layout.paired)
        figures = (
            self._factors * found.reference.rate,
            *(found.log_ratio, found.low, found.high),
            self._cohens_d(layout, side) if has_d and len(self._things) > 1 else np.nan,
            *(found.test.p_value, found.test.q_value),
        )
        return pd.DataFrame(dict(zip(_TESTED, figures, strict=True)))

    def _cohens_d(self, layout: Layout, side: int) -> np.ndarray:
        is_own = layout.groups == side
        return np.concatenate([rates.cohens_d(c, is_own) for c in self._few_at_a_time(layout)])

    def _along_trend(self) -> pd.DataFrame:
        parts = []
        for layout in self.design.counted.values():
            bundles = layout.bundled()
            assert bundles.x is not None
            found = trends.trend(self.counts(bundles), bundles.x, bundles.strata, self._seed)
            self.tests.append(found.test)
            self._note_unused(found.unused, layout)
            table = self._rates(layout)
            slopes: dict[str, object] = {
                "slope": found.slope,
                "slope_low": found.low,
                "slope_high": found.high,
            }
            slopes |= {"p_value": found.test.p_value, "q_value": found.test.overall_p}
            parts.append(table.iloc[:, :-2].assign(**slopes).join(table.iloc[:, -2:]))
        table = pd.concat(parts, ignore_index=True)
        if len(parts) == 1:
            self._note_agreement(self.tests[0])
        return table.assign(
            q_value=np.maximum(table.q_value, adaptive_q_values(table.p_value.to_numpy()))
        )

    def curve(self, corpus: str, value: str) -> pd.DataFrame:
        """The rate that the trend fits, from the first unit to the last, with its 95% band."""
        layout, place = self.design.counted[corpus], np.flatnonzero(self.values == value)[:1]
        assert layout.x is not None
        at = np.linspace(layout.x.min(), layout.x.max(), _POINTS_OF_A_CURVE)
        bundles = layout.bundled()
        assert bundles.x is not None
        found = trends.curve(self.counts(bundles).things(place), bundles.x, at, bundles.strata)
        fitted, low, high = self._factors[place] * found[:, :, 0]
        return pd.DataFrame({"x": at, "rate": fitted, "low": low, "high": high})

    def units(self, values: np.ndarray | None = None) -> pd.DataFrame:
        """A row for each unit and thing, with all that its test saw."""
        places = np.arange(len(self.values))
        places = places if values is None else places[np.isin(self.values, values)]
        parts = []
        for name, layout in self.design.counted.items():
            [side], counts = layout.sides, self.counts(layout).things(places)
            about = {"corpus": name, "unit": unit_names(layout.unit, side)}
            if side.corpus.controls is not None:
                about["control"] = controls_of(side)
            about |= {} if layout.x is None else {"x": layout.x}
            table = pd.DataFrame(about).merge(pd.Series(self.values[places], name="value"), "cross")
            table["count"] = counts.table.toarray().ravel().round().astype(np.int64)
            totals = np.broadcast_to(counts.totals.toarray(), counts.table.shape)
            table["total"] = totals.ravel().round().astype(np.int64)
            table["rate"] = (
                table["count"] / table.total * np.tile(self._factors[places], side.n_units)
            )
            parts.append(table[table.total > 0])
        return pd.concat(parts, ignore_index=True)


_TESTED = (
    *("reference_rate", "log_ratio", "log_ratio_low", "log_ratio_high"),
    *("cohens_d", "p_value", "q_value"),
)


def _of_one_width(totals: tuple[csr_array, ...]) -> tuple[csr_array, ...]:
    """A corpus that lacks a thing has one column of no totals, where others may have many."""
    width = max(each.shape[1] for each in totals)
    return tuple(t if t.shape[1] == width else csr_array((t.shape[0], width)) for t in totals)
