"""What a table of rates shows, in plain sentences: the answer, and what its reader should know."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from udshape.corpora.design import Design
from udshape.corpora.layout import Layout
from udshape.stats.rate_tests import FEWEST_TO_TEST, Test, in_mixed_strata
from udshape.stats.rates import units_needed
from udshape.wording import SIGNIFICANCE, counted, listed, probability, rate

if TYPE_CHECKING:
    from udshape.tasks.counting.rate_tables import RateTable

_MOST_SAID = 3
_NUMBER_OR_DATE = re.compile(r"-?\d[\d./-]*")


def conclusion(table: RateTable, noun: str) -> str:
    """`noun` is what the table's values are, where it has several: a value, or a feature."""
    rows, design = table.rows.dropna(subset="rate"), table.design
    if not len(rows):
        return "Nothing matches."
    is_one = len(table.values) == 1
    if "p_value" not in rows:
        return _rate_said(rows.iloc[0]) if is_one else _highest_said(rows)
    if design.options.trend:
        said = _trends_said(table, rows)
    elif not design.is_against_rest and design.reference not in {*rows.corpus}:
        said = (
            [_rate_said(row) for _, row in rows[:_MOST_SAID].iterrows()]
            if is_one
            else [_scale_said(rows)]
        )
    elif not is_one:
        said = [*_findings_said(table, rows, noun), _scale_said(rows)]
    elif len(design.corpora) == 2:
        said = _two_said(table, rows)
    else:
        said = _groups_said(table, rows)
    return " ".join(filter(None, said))


def _in_brackets(name: str, value: float) -> str:
    return f" ({name} {probability(value, '= ')})" if math.isfinite(value) else ""


def _on_scale(value: float, scale: str) -> str:
    return f"a mean of {rate(value)}" if scale == "mean" else f"{rate(value)} {scale}"


def _scale_said(rows: pd.DataFrame) -> str:
    if rows.scale.nunique() == 1 and rows.scale.iloc[0] != "mean":
        return f"Rates are {rows.scale.iloc[0]}, with 95% intervals."
    return "Intervals are 95%."


def _highest_said(rows: pd.DataFrame) -> str:
    """Of one corpus. Only rates on one scale can be ranked, so it takes the commonest scale."""
    rates = rows[(rows.scale != "mean") & (rows.value != "")]
    if len(rates) < 2:
        return _scale_said(rows)
    highest = rates[rates.scale == rates.scale.mode()[0]].nlargest(_MOST_SAID, "rate")
    named = listed([f"{row.value} ({rate(row.rate)})" for row in highest.itertuples()])
    first = highest.iloc[0]
    return f"In {first.corpus}, the highest rates {first.scale} are for {named}. Intervals are 95%."


def _rate_said(row: Any) -> str:
    units = counted(row.units, row.unit)
    interval = f"{rate(row.low)} to {rate(row.high)}, " if math.isfinite(row.low) else ""
    return f"{row.corpus} has {_on_scale(row.rate, row.scale)} ({interval}from {units})."


def _times(log_ratio: float) -> str:
    if abs(log_ratio) < 3:
        return f"{2**log_ratio:.2f}"
    return (
        f"{2**log_ratio:,.0f}"
        if log_ratio > 0
        else np.format_float_positional(2**log_ratio, 2, fractional=False)
    )


def _held_fixed(design: Design) -> str:
    """The keys within whose values the ratios are taken, if any."""
    if design.has_only_versions:
        return ""
    if design.options.control:
        return listed(design.options.control)
    is_adjusted = any(each.is_in_pairs and not each.paired for each in design.layouts.values())
    return str(design.options.pair_by) if is_adjusted else ""


def control_note(design: Design) -> str:
    if not (keys := _held_fixed(design)):
        return ""
    if design.options.trend:
        return f"Slopes and tests are within each value of {keys}."
    return (
        f"Ratios and tests are within each value of {keys}. The rates are of all values together, "
        "so a ratio need not be that of the two rates."
    )


def _ratio_said(row: Any, design: Design, *, with_interval: bool = False) -> str:
    within = f" within the same {keys}" if (keys := _held_fixed(design)) else ""
    if not (row["count"] and row.reference_rate):
        lacking, other = (
            (row.reference, row.corpus) if row["count"] else (row.corpus, row.reference)
        )
        return f"{lacking} has no instance, unlike {other}"
    if not math.isfinite(row.log_ratio):
        return f"{row.corpus} cannot be set against {row.reference}{within}"
    figure = "mean" if row.scale == "mean" else "rate"
    said = f"{row.corpus} has {_times(row.log_ratio)} times the {figure} of {row.reference}{within}"
    if with_interval and math.isfinite(row.log_ratio_low):
        said += f" (95% interval {_times(row.log_ratio_low)} to {_times(row.log_ratio_high)})"
    return said


def too_few(tests: Sequence[Test], layout: Layout) -> str:
    """Where no result could have been significant, that and what it would take."""
    least = min((test.smallest_p for test in tests), default=1.0)
    if least < SIGNIFICANCE and (layout.x is not None or min(s.n_units for s in layout.sides) > 1):
        return ""
    sizes, unit = [side.n_units for side in layout.sides], layout.unit
    if layout.strata is not None and not layout.is_in_pairs:
        labels = layout.groups if layout.x is None else layout.x
        if not in_mixed_strata(labels, layout.strata).any():
            what = "two sides" if layout.x is None else "two values of the trend"
            return f"No value of the control has {what}, so there is nothing to test."
    if layout.x is not None:
        within = "" if layout.strata is None else " within one value of the control"
        return (
            f"{counted(sizes[0], unit).capitalize()} cannot show a trend. It takes five or more "
            f"that are spread along it{within}."
        )
    if least < SIGNIFICANCE and sum(size > 1 for size in sizes) > 1 + (len(sizes) == 2):
        return ""
    if layout.is_in_pairs:
        have, needed = counted(sizes[0], "pair"), f"{units_needed(paired=True)} pairs"
    else:
        have = f"{listed([f'{n:,}' for n in sizes])} {unit}s"
        needed = f"{units_needed()} {unit}s a side"
        needed += "" if layout.strata is None else ", in values of the control that have both sides"
    return f"With {have}, no result could have been significant. It takes at least {needed}."


def _nothing_shown(table: RateTable, rows: pd.DataFrame, what: str) -> str:
    design = table.design
    layouts = [*(design.counted if design.options.trend else design.layouts).values()]
    reasons = [too_few(table.tests, each) for each in layouts or [design.together]]
    if all(reasons):
        return reasons[0]
    if rows.p_value.isna().all():
        return f"There are too few cases to test: it takes {FEWEST_TO_TEST}, in several units."
    return f"These data do not show {what}. Any size that the intervals allow remains possible."


def _two_said(table: RateTable, rows: pd.DataFrame) -> list[str]:
    if len(rows) < 2:
        return [_rate_said(rows.iloc[0])]
    first, row = rows.iloc[0], rows.iloc[1]
    said = [
        f"{row.corpus} has {_on_scale(row.rate, row.scale)}, and {first.corpus} has "
        f"{rate(first.rate)}."
    ]
    if row["count"] and first["count"] and math.isfinite(row.log_ratio):
        ratio = _ratio_said(row, table.design, with_interval=True)
        said.append(f"{ratio}." if _held_fixed(table.design) else f"So {ratio}.")
    p = _in_brackets("p", row.p_value)
    if row.p_value < SIGNIFICANCE:
        return [*said, f"That is more than chance{p}."]
    return [*said, _nothing_shown(table, rows, f"a difference from {first.corpus}{p}")]


def _groups_said(table: RateTable, rows: pd.DataFrame) -> list[str]:
    """Whether they differ at all, which is highest and lowest, and which stand out."""
    highest, lowest = rows.loc[rows.rate.idxmax()], rows.loc[rows.rate.idxmin()]
    extremes = (
        f"The lowest is {lowest.corpus}, with {_on_scale(lowest.rate, lowest.scale)}. "
        f"The highest is {highest.corpus}, with {rate(highest.rate)}"
    )
    if lowest.rate:
        extremes += f", or {_times(math.log2(highest.rate / lowest.rate))} times as much"
    extremes += "."
    groups = f"the {len(rows):,} {'groups' if table.design.are_groups else 'corpora'}"
    p = _in_brackets("p", table.p_value)
    if not table.p_value < SIGNIFICANCE:
        return [extremes, _nothing_shown(table, rows, f"a difference among {groups}{p}")]
    verdict = f"{groups.capitalize()} differ by more than chance{p}."
    alone = f"None of them alone is shown to differ from {rows.reference.iloc[0]}."
    return [verdict, extremes, *(_rows_said(table, rows, "") or [alone])]


def _findings_said(table: RateTable, rows: pd.DataFrame, noun: str) -> list[str]:
    if said := _rows_said(table, rows, noun):
        n_found, n_all = rows[rows.q_value < SIGNIFICANCE].value.nunique(), rows.value.nunique()
        verb = "differs" if n_found == 1 else "differ"
        return [f"Of {counted(n_all, noun)}, {n_found:,} {verb} by more than chance.", *said]
    if table.p_value < SIGNIFICANCE:
        p = _in_brackets("p", table.p_value)
        return [f"They differ on the whole{p}, but no one {noun} is shown to."]
    return [_nothing_shown(table, rows, f"a difference from {rows.reference.iloc[0]}")]


def _clearest(rows: pd.DataFrame, effect: str) -> pd.DataFrame:
    """Permutations give many rows one q. Among those, the interval farthest from none is first."""
    found = rows[rows.q_value < SIGNIFICANCE]
    beyond = np.fmax(found[f"{effect}_low"], -found[f"{effect}_high"])
    return found.assign(beyond=-beyond).sort_values(["beyond", "q_value"], kind="stable")


def _more(found: pd.DataFrame, of_several: str, of_one: str) -> list[str]:
    if (n_more := len(found) - _MOST_SAID) < 1:
        return []
    return [f"{counted(n_more, 'more row')} {of_one if n_more == 1 else of_several}."]


def _rows_said(table: RateTable, rows: pd.DataFrame, noun: str) -> list[str]:
    found, said = _clearest(rows, "log_ratio"), []
    for _, row in found[:_MOST_SAID].iterrows():
        subject = f"For {row.value}, " if noun else ""
        said.append(f"{subject}{_ratio_said(row, table.design)}{_in_brackets('q', row.q_value)}.")
    return said + _more(found, "differ", "differs")


def step_of(layout: Layout, key: str) -> tuple[float, str]:
    """A round step along a trend that suits its span, and the words for it."""
    assert layout.x is not None
    step = 10.0 ** math.floor(math.log10(np.ptp(layout.x) / 2 or 1))
    if not layout.is_dated:
        return step, f"each step of {step:g} in {key}"
    if step < 1:
        return 1 / 12, "each month"
    return step, {1: "each year", 10: "each decade", 100: "each century"}.get(
        int(step), f"each {step:,.0f} years"
    )


def widest(design: Design, corpus: str) -> Layout:
    """The layout whose span sets a corpus's step. Groups share one, so that slopes compare."""
    layouts = design.counted.values() if design.are_groups else [design.counted[corpus]]
    return max(layouts, key=lambda each: 0 if each.x is None else np.ptp(each.x))


def slope_said(row: Any, layout: Layout, key: str, figure: str = "the rate is") -> str:
    step, words = step_of(layout, key)
    said = f"with {words} {figure} multiplied by {2 ** (step * row['slope']):.2f}"
    if row["slope_low"] is not None and math.isfinite(row["slope_low"]):
        low, high = (2 ** (step * row[end]) for end in ("slope_low", "slope_high"))
        said += f" (95% interval {low:.2f} to {high:.2f})"
    return said


def _curve_said(table: RateTable, row: Any) -> str:
    layout, curve = table.design.counted[row.corpus], table.curve(row.corpus, row.value)
    start, end = curve.iloc[0], curve.iloc[-1]
    first, last = (
        f"in {math.floor(x)}" if layout.is_dated else f"at {x:g}" for x in (start.x, end.x)
    )
    what, scale = ("mean", "") if row.scale == "mean" else ("rate", f" {row.scale}")
    subject = "the odds are" if row.scale == "per 100 matches" else f"the {what} is"
    if len(table.values) > 1:
        what += f" of {row.value}"
    opening = (
        f"{rate(start.rate)}{scale}" if first == last else f"{rate(start.rate)}{scale} {first}"
    )
    verb = "rises" if row.slope > 0 else "falls"
    steps = widest(table.design, row.corpus)
    return (
        f"In {row.corpus}, the fitted {what} {verb if row.q_value < SIGNIFICANCE else 'goes'} from "
        f"{opening} to {rate(end.rate)} {last}: "
        f"{slope_said(row, steps, str(table.design.options.trend), subject)}."
    )


def _trends_said(table: RateTable, rows: pd.DataFrame) -> list[str]:
    is_one, found = len(table.rows) == 1, _clearest(rows, "slope")
    shown, said = rows if is_one else found[:_MOST_SAID], []
    for _, row in shown[np.isfinite(shown.slope)].iterrows():
        said.append(_curve_said(table, row))
        if row.q_value < SIGNIFICANCE:
            test = _in_brackets("p", row.p_value) if is_one else _in_brackets("q", row.q_value)
            said.append(f"That is more than chance{test}.")
    if not len(found):
        test = _in_brackets("p", rows.p_value.iloc[0]) if is_one else ""
        said.append(
            _nothing_shown(table, rows, f"a trend along {table.design.options.trend}{test}")
        )
    return said + _more(found, "show a trend", "shows a trend")


def unused_note(share: float, design: Design) -> str:
    if share < 0.005 or not design.options.control:
        return ""
    within = "one value of the trend" if design.options.trend else "one side only"
    return (
        f"{share:.0%} of the data lies in values of {listed(design.options.control)} that have "
        f"{within}, and takes no part in the test."
    )


def notes(table: RateTable) -> list[str]:
    """Why a figure is missing, and what the ratio means under a control."""
    rows, design = table.rows.dropna(subset="rate"), table.design
    found = [unused_note(table.unused, design)]
    if len(bare := rows[rows.low.isna()].corpus.unique()):
        found.append(
            f"Some rates of {listed(list(bare))} have no interval. An interval takes three units "
            "or more, of which none is most of the text."
        )
    is_reference = rows.corpus == rows.get("reference", "")
    if "reference" in rows and not design.is_against_rest:
        can_be_tested = rows.value.isin(rows.value[is_reference])
        if rows[~can_be_tested].value.duplicated().any():
            found.append(
                f"Where {design.reference} has no figure, the others are not tested. --against "
                "names another reference."
            )
        rows, is_reference = rows[can_be_tested], is_reference[can_be_tested]
    if (
        "p_value" in rows
        and rows[~is_reference].p_value.isna().any()
        and rows.p_value.notna().any()
    ):
        found.append(
            f"A row has no p if it has under {FEWEST_TO_TEST} cases, if nearly all of them are in "
            "one unit, or if its corpus is a single unit."
        )
    if design.is_against_rest and all(map(_NUMBER_OR_DATE.fullmatch, design.corpora)):
        found.append(
            "The groups are numbers or dates. To test a steady rise or fall along them, give the "
            "key to --trend in place of --by."
        )
    return list(filter(None, [*found, control_note(design)]))
