"""Lines, paragraphs and tables on standard output."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from udshape.progress import write_result
from udshape.wording import cell

_WIDEST_PARAGRAPH = 100


def shown(text: str, most: int = 300) -> str:
    """A file's control characters must not steer the terminal."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    return text if len(text) <= most else f"{text[:most]}..."


def say(*lines: str) -> None:
    write_result("\n".join(shown(line, 1000) for line in lines) + "\n")


def paragraph(text: str) -> None:
    """It is wrapped on a terminal, and one line in a file."""
    if text and sys.stdout and sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, _WIDEST_PARAGRAPH)
        say(*textwrap.wrap(text, width, subsequent_indent="  ", break_on_hyphens=False))
    elif text:
        say(text)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], n_names: int = 1) -> None:
    """The first `n_names` columns hold text, and the others figures."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for place, heading in enumerate(headings):
        drawn.add_column(
            shown(heading), justify="left" if place < n_names else "right", overflow="fold"
        )
    for row in rows:
        drawn.add_row(*map(shown, row))
    console = Console(color_system=None, markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 200
    say(*"".join(part.text for part in console.render(drawn)).splitlines())


def print_frame(rows: Any) -> None:
    """A pandas table, with its leading columns of text on the left."""
    is_text = [kind.kind not in "iuf" for kind in rows.dtypes]
    cells = ([cell(value) for value in row] for row in rows.itertuples(index=False))
    table(list(map(str, rows.columns)), cells, [*is_text, False].index(False))
