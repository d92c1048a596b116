"""A result's sentences and table, for a notebook and for `print`."""

import textwrap
from collections.abc import Iterable
from html import escape
from typing import Any

from udshape.progress import printable
from udshape.wording import cell

WIDTH = 160
MOST_ROWS = 40
# Jupyter would set the text between two dollar signs as mathematics.
NO_MATHEMATICS = 'class="tex2jax_ignore mathjax_ignore"'


def _cells(rows: Any, longest: int) -> Any:
    def short(value: object) -> str:
        text = printable(" ".join(cell(value).split()))
        return text if len(text) <= longest else f"{text[: longest - 3]}..."

    return rows[:MOST_ROWS].astype(object).map(short).rename(columns=short)


def _said(sentences: Iterable[str], rows: Any) -> list[str]:
    more = f"The first {MOST_ROWS} of {len(rows):,} rows:" * (len(rows) > MOST_ROWS)
    return [printable(text) for text in (*sentences, more) if text]


def as_text(sentences: Iterable[str], rows: Any) -> str:
    lines = [line for text in _said(sentences, rows) for line in textwrap.wrap(text, WIDTH)]
    table = (
        _cells(rows, 48).to_string(index=False, line_width=WIDTH - 10) if len(rows) else "No rows."
    )
    return "\n".join([*lines, table])


def as_html(sentences: Iterable[str], rows: Any, table: str = "") -> str:
    paragraphs = "".join(f"<p>{escape(text)}</p>" for text in _said(sentences, rows))
    table = table or _cells(rows, 100).to_html(index=False, border=0)
    return f"<div {NO_MATHEMATICS}>{paragraphs}{table}</div>"


class Shown:
    """A result that is no table itself. It shows as the sentences and the table of `_shown`."""

    def _shown(self) -> tuple[Iterable[str], Any]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(*self._shown())

    def _repr_html_(self) -> str:
        return as_html(*self._shown())
