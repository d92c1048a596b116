"""Rates with their intervals, and the features and constructions that differ."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from udshape.render.figures.palette import nth_style
from udshape.render.figures.ratio_grids import ratio_grid, short_label
from udshape.wording import SIGNIFICANCE, rate

_TYPE = 8
_ROW_INCHES = 0.2
_SMALL_TYPE, _SMALL_ROW_INCHES = 7, 0.17
_MOST_ROWS, _MOST_FEATURES = 25, 30
_MOST_SERIES = 3  # corpora; the dots of more cannot be told apart
_FEW_YEARS = 4  # a shorter span has months on its axis


def dots(
    figure: Figure,
    table: pd.DataFrame,
    rows: str,
    columns: list[str],
    label: str,
    corpora: Sequence[str] = (),
) -> Axes:
    """`columns` are the value and its interval. Unless they are the rows, corpora have colours.

    They take them in the order of `corpora`, or else of the table.
    """
    names = list(dict.fromkeys(table[rows]))
    series = [("", table)]
    if rows != "corpus":
        series = [(name, table[table.corpus == name]) for name in corpora or table.corpus.unique()]
    height = min(_ROW_INCHES * len(names) * max(len(series) / 2, 1), 40)
    figure.set_size_inches(5.5, 0.9 + height + 0.25 * (len(series) > 1))
    axes = figure.subplots()
    for n, (corpus, part) in enumerate(series):
        colour, marker = nth_style(n)
        y = part[rows].map(names.index).to_numpy(float) + 0.7 * ((n + 0.5) / len(series) - 0.5)
        value, low, high = part[columns].to_numpy(float).T
        axes.hlines(y, *_drawn_ends(value, low, high), color=colour, linewidth=1)
        is_open = (
            (part.q_value >= SIGNIFICANCE).to_numpy() & (columns[0] == "log_ratio")
            if "q_value" in part
            else False
        )
        fills = np.where(np.resize(is_open, len(y)), "white", colour)
        axes.scatter(
            value, y, 16, fills, marker=marker, edgecolors=colour, zorder=3, label=f" {corpus}"
        )
    axes.set_yticks(
        range(len(names)),
        list(map(short_label, names)),
    )
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.set_xlabel(label, size=_TYPE)
    axes.tick_params(labelsize=_TYPE, width=0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", linewidth=0.3)
    axes.spines[["left", "right", "top"]].set_visible(False)
    if len(series) > 1:
        figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=_TYPE)
    return axes


def _drawn_ends(value: Any, low: Any, high: Any) -> np.ndarray:
    """An interval that is open at one end is drawn from its other end to the estimate."""
    ends = np.array([low, high], float)
    return np.where(np.isfinite(ends), ends, value)


def rates(figure: Figure, table: pd.DataFrame, scale: str) -> None:
    """Of `count`. With a key, its commonest values."""
    label, rows = f"{scale}, with 95% interval", "corpus"
    if "key" in table:
        if len(keys := table.key.unique()) > _MOST_ROWS:
            label += f"\nthe commonest {_MOST_ROWS} of {len(keys):,} values"
        table, rows = table[table.key.isin(keys[:_MOST_ROWS])], "key"
    dots(figure, table, rows, ["rate", "low", "high"], label).set_xlim(left=0)


def trends(
    figure: Figure,
    panels: Mapping[str, str],
    units: pd.DataFrame,
    curves: pd.DataFrame,
    key: str | None,
    n_things: int,
) -> None:
    """A panel for each thing, by its name and scale. Without a `key`, the axis is one of years."""
    n_columns = min(len(panels), 3)
    n_rows = -(-len(panels) // n_columns)
    figure.set_size_inches(
        (5.5, 3.4) if len(panels) == 1 else (2.7 * n_columns, 2.1 * n_rows + 0.3)
    )
    grid, corpora = figure.subplots(n_rows, n_columns, squeeze=False).ravel(), units.corpus.unique()
    by_day = key is None and np.ptp(units.x) < _FEW_YEARS and (units.x % 1).any()

    def along(years: pd.Series) -> Any:
        return ((years - 1970) * 365.2425).to_numpy().astype("datetime64[D]") if by_day else years

    for axes, (name, scale) in zip(grid, panels.items(), strict=False):
        for n, corpus in enumerate(corpora):
            colour, marker = nth_style(n)
            points, curve = (t[(t.value == name) & (t.corpus == corpus)] for t in (units, curves))
            areas = 4 + 36 * points.total / points.total.max()
            axes.scatter(
                along(points.x), points.rate, areas, colour, marker=marker, alpha=0.5, linewidths=0
            )
            axes.fill_between(
                along(curve.x), curve.low, curve.high, color=colour, alpha=0.2, linewidth=0
            )
            axes.plot(along(curve.x), curve.rate, color=colour, label=f" {corpus}")
        axes.set_title(
            textwrap.shorten(name, 40, placeholder="...") if " " in name else name, size=_TYPE
        )
        axes.set_xlabel(key or "", size=_TYPE)
        axes.set_ylabel(scale, size=_TYPE)
        axes.set_ylim(bottom=0)
        axes.tick_params(labelsize=_TYPE, width=0.5)
        if by_day:
            axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
        else:
            axes.xaxis.set_major_locator(
                MaxNLocator("auto", steps=[1, 2, 5, 10], integer=key is None)
            )
            axes.ticklabel_format(axis="x", useOffset=False)
        axes.spines[["right", "top"]].set_visible(False)
    for axes in grid[len(panels) :]:
        axes.remove()
    if len(corpora) > 1:
        handles = grid[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside upper center", ncols=3, frameon=False, fontsize=_TYPE)
    caption = "A point is a unit, larger for a larger total. The band is the 95% interval."
    caption += (
        f"\nThese are the clearest {len(panels)} of {n_things:,}." if n_things > len(panels) else ""
    )
    figure.supxlabel(caption, size=_SMALL_TYPE)


def features(figure: Figure, table: pd.DataFrame) -> None:
    """Of `profile`: those that differ, by their ratio. If none does, or nothing is tested, all."""
    if "q_value" not in table:
        axes = dots(
            figure,
            table,
            "feature",
            ["rate", "low", "high"],
            "mean, or rate per 100, with 95% interval",
        )
        axes.set_xscale("symlog", linthresh=0.1)
        axes.xaxis.set_major_formatter("{x:g}")  # and no powers of ten, which are mathematics
        axes.set_xlim(0, 1.5 * max(axes.get_xlim()[1], 1))
        return
    tested, reference = table.dropna(subset="log_ratio"), table.reference.iloc[0]
    # Permutations give many rows one q, so they are ranked by their intervals, as in the text.
    ranked = tested.assign(beyond=np.fmax(tested.log_ratio_low, -tested.log_ratio_high))
    ranked = ranked.sort_values("beyond", ascending=False)
    found = ranked[ranked.q_value < SIGNIFICANCE].feature.unique()
    shown = tested[tested.feature.isin(found[:_MOST_FEATURES])] if len(found) else tested
    cut = f"\nthe clearest {_MOST_FEATURES} of {len(found)} that differ"
    cut = cut if len(found) > _MOST_FEATURES else ""
    if tested.corpus.nunique() > _MOST_SERIES:
        label = f"log\u2082 ratio, against {reference}\n\u00d7: may be chance{cut}"
        corpora = table.corpus[table.corpus != reference].unique()
        ratio_grid(figure, shown, list(corpora), label)
        return
    against = f"{shown.corpus.iloc[0]} against" if shown.corpus.nunique() == 1 else "against"
    label = textwrap.fill(f"log\u2082 ratio, {against} {reference}, with 95% interval", 60)
    if (shown.q_value >= SIGNIFICANCE).any():
        label += "\n\u25cb: may be chance"
    # The features go by their largest ratios. The corpora keep their order, and so their colours.
    order = shown.groupby("feature").log_ratio.max().sort_values(ascending=False, kind="stable")
    shown = shown.set_index("feature").loc[order.index].reset_index()
    columns = ["log_ratio", "log_ratio_low", "log_ratio_high"]
    axes = dots(figure, shown, "feature", columns, label + cut, list(tested.corpus.unique()))
    axes.axvline(0, color="#888888", linewidth=0.6)


def forest_plot(figure: Figure, panels: Mapping[str, Sequence[dict[str, Any]]], label: str) -> None:
    """A panel for each title, with its rows of constructions: ratios, or slopes."""
    heights = [max(len(rows), 1) * _SMALL_ROW_INCHES for rows in panels.values()]
    longest = max((len(row["pattern"]) for rows in panels.values() for row in rows), default=0)
    figure.set_size_inches(max(2.3 + 0.06 * longest, 3.3), sum(heights) + 0.95 * len(panels))
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for [axes], (heading, rows) in zip(grid, panels.items(), strict=True):
        title = textwrap.fill(heading, 36)
        axes.set_title(f"{title}\n(on the right, their rates per 100 words)", size=_SMALL_TYPE)
        axes.axvline(0, color="#888888", linewidth=0.6)
        for place, row in enumerate(rows):
            names = (
                ("slope", "slope_low", "slope_high")
                if "slope" in row
                else ("log_ratio", "low", "high")
            )
            value, *ends = (row[name] for name in names)
            axes.plot(_drawn_ends(value, *ends), [place, place], color="black", linewidth=0.8)
            # An open mark: one side has none, so the ratio is only a rough bound.
            fill = "black" if row["count"] and row.get("reference_count", True) else "white"
            axes.plot(value, place, "o", color="black", markerfacecolor=fill, ms=3)
        if not rows:
            said = "No construction is shown to differ."
            axes.text(
                0.5, 0.5, said, size=_SMALL_TYPE, ha="center", va="center", transform=axes.transAxes
            )
        axes.set_yticks(range(len(rows)), [row["pattern"] for row in rows])
        axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
        axes.set_xlabel(label, size=_SMALL_TYPE)
        rates = axes.secondary_yaxis("right")
        both = [
            " : ".join(rate(row[n]) for n in ("rate", "reference_rate") if n in row) for row in rows
        ]
        rates.set_yticks(range(len(rows)), both)
        for each in (axes, rates):
            each.tick_params(labelsize=_SMALL_TYPE, width=0.5)
            each.tick_params(axis="y", length=0)
            each.spines[["left", "right", "top"]].set_visible(False)


def odds_ratios(figure: Figure, table: pd.DataFrame, scale: str) -> None:
    """Of `collocations`. A value that was not tested may be chance too."""
    table = table.fillna({"q_value": 1}).sort_values("log_ratio", ascending=False)
    label = textwrap.fill(f"{scale}, with 95% interval", 60)
    if (table.q_value >= SIGNIFICANCE).any():
        label += "\n\u25cb: may be chance"
    axes = dots(figure, table, "key", ["log_ratio", "low", "high"], label)
    axes.axvline(0, color="#888888", linewidth=0.6)
