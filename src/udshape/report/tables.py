"""A table as the page draws it: what a reader sees, and the true figures behind that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from udshape.formats.tables import to_csv
from udshape.render.result import Row, cells_of, records_of
from udshape.render.text import Marked
from udshape.report.terms import TERMS

_MOST_ROWS = 1000
# The columns that a heading's cell is sorted by, where it has another name than theirs.
_FIELDS = {
    "value": ["rate"],
    "95% interval": ["low", "excess_low"],
    "log2 ratio": ["log_ratio"],
    "log2 odds ratio": ["log_ratio"],
    "log2 slope": ["slope"],
    "log odds": ["log_odds"],
    "logDice": ["log_dice"],
    "yes": ["count"],
    "in": ["documents"],
    "nearest": ["relatives_rate"],
    "reference rate": ["reference_rate"],
    "d": ["cohens_d"],
    "p": ["p_value"],
    "q": ["q_value"],
}


@dataclass(frozen=True)
class PageTable:
    """`cells` words a row, and `about` gives a line to stand under its first cell.

    The `keys` are the columns that say which sentences lie behind a row. `saved` is the table for
    the CSV file, if it is not `rows`.
    """

    title: str
    rows: pd.DataFrame
    cells: Callable[[Row], dict[str, str]] = cells_of
    about: Callable[[Row], str] = lambda _: ""
    keys: tuple[str, ...] = ()
    remark: str = ""
    terms: Mapping[str, str] = field(default_factory=dict)
    saved: pd.DataFrame | None = None
    most: int = _MOST_ROWS

    @property
    def shown(self) -> pd.DataFrame:
        return self.rows[: self.most]

    def record(self) -> Row:
        rows = self.shown
        written, figures = rows.to_dict("records"), records_of(rows)
        cells = list(map(self.cells, written))
        values = [
            {heading: _value(row, heading, cell) for heading, cell in own.items()}
            for row, own in zip(figures, cells, strict=True)
        ]
        # A column that is blank throughout has nothing to say.
        headings = [heading for heading in cells[0] if any(own[heading] for own in cells)]
        keys, terms = [key for key in self.keys if key in rows], {**TERMS, **self.terms}
        return {
            "title": self.title,
            "remark": self.remark,
            "total": len(self.rows),
            "csv": to_csv(self.rows if self.saved is None else self.saved),
            "terms": [item for item in self.terms.items() if item[0] not in cells[0]],
            "columns": [
                {
                    "heading": heading,
                    "meaning": terms.get(heading, ""),
                    "kind": _kind(cells[0][heading], [own[heading] for own in values]),
                }
                for heading in headings
            ],
            "rows": [
                {
                    "cells": [own_cells[heading] for heading in headings],
                    "values": [own_values[heading] for heading in headings],
                    "about": self.about(row),
                    "where": {key: row[key] for key in keys} or None,
                }
                for row, own_cells, own_values in zip(figures, cells, values, strict=True)
            ],
        }


def in_turns(rows: pd.DataFrame) -> pd.DataFrame:
    """The corpora take turns, so that the first rows show them all."""
    return rows.iloc[rows.groupby("corpus").cumcount().argsort(kind="stable")]


def _value(row: Row, heading: str, cell: str) -> object:
    """The number that a cell rounds, or else its text."""
    for name in (*_FIELDS.get(heading, ()), heading):
        if name in row and (row[name] is None or type(row[name]) in (int, float)):
            return row[name]
    return cell or None


def _kind(first_cell: str, values: list[object]) -> str:
    if isinstance(first_cell, Marked):
        return "marked"
    return "text" if any(isinstance(value, str) for value in values) else "figure"
