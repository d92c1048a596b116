"""The top constructions, each with the interval of its log ratio."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from udshape.wording import rate

_TYPE = 7
_ROW_INCHES = 0.17


def top_findings(figure: Figure, table: Any, names: tuple[str, str], top: int = 15) -> None:
    forest_plot(figure, {names: table[table.listed][:top].to_dict("records")})


def forest_plot(figure: Figure, panels: Mapping[tuple[str, str], Sequence[dict[str, Any]]]) -> None:
    """One panel for each reference and other corpus, with its rows of constructions."""
    heights = [max(len(rows), 1) * _ROW_INCHES for rows in panels.values()]
    longest = max((len(row["pattern"]) for rows in panels.values() for row in rows), default=0)
    figure.set_size_inches(max(2.3 + 0.06 * longest, 3.3), sum(heights) + 0.95 * len(panels))
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for [axes], ((reference, other), rows) in zip(grid, panels.items(), strict=True):
        title = textwrap.fill(f"{other} against {reference}", 36)
        axes.set_title(f"{title}\n(on the right, their rates per 100 words)", size=_TYPE)
        axes.axvline(0, color="#888888", linewidth=0.6)
        for place, row in enumerate(rows):
            axes.plot([row["low"], row["high"]], [place, place], color="black", linewidth=0.8)
            # An open mark: one side has none, so the ratio is only a rough bound.
            fill = "black" if row["count"] and row["reference_count"] else "white"
            axes.plot(row["log_ratio"], place, "o", color="black", markerfacecolor=fill, ms=3)
        if not rows:
            axes.text(0, 0, "No construction differs.", size=_TYPE, ha="center", va="center")
        axes.set_yticks(range(len(rows)), [row["pattern"] for row in rows])
        axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
        axes.set_xlabel("log\u2082 ratio, with 95% interval\n\u25cb: one side has none", size=_TYPE)
        rates = axes.secondary_yaxis("right")
        both = [f"{rate(row['rate'])} : {rate(row['reference_rate'])}" for row in rows]
        rates.set_yticks(range(len(rows)), both)
        for each in (axes, rates):
            each.tick_params(labelsize=_TYPE, width=0.5)
            each.tick_params(axis="y", length=0)
            each.spines[["left", "right", "top"]].set_visible(False)
