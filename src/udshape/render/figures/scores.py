"""Parses against gold."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from udshape.errors import UdshapeError
from udshape.render.figures.rates import dots

_MOST_KINDS = 15


def scores(figure: Figure, table: pd.DataFrame) -> None:
    rows = table.rename(columns={"system": "corpus"})
    dots(figure, rows, "metric", ["f1", "low", "high"], "F1 in percent, with 95% interval")


def changes(figure: Figure, table: pd.DataFrame) -> None:
    """The commonest kinds of difference. They are counts, and have no interval."""
    if not len(table):
        raise UdshapeError("No word differs, so there is no figure to draw")
    labels = (" " + table.gold + " \u2192 " + table.parsed).where(table.gold != "", "")
    rows = table.assign(corpus=table.system, kind=table.column + labels)
    rows = rows.groupby(["corpus", "kind"], sort=False)["count"].sum().reset_index()
    rows = rows[rows.kind.isin(rows.kind.unique()[:_MOST_KINDS])]
    axes = dots(figure, rows, "kind", ["count"] * 3, "words that differ, for the commonest kinds")
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
