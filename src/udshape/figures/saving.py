"""Figures as files, with type that stays type."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from udshape.formats.writing import PathLike, atomic

# Without these, two runs would give different files.
_UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


@contextmanager
def saved_figure(paths: Iterable[PathLike], dpi: int = 300) -> Iterator[Figure]:
    """Yield a figure to draw on. Names in it are never read as mathematics."""
    with matplotlib.rc_context(
        {
            "pdf.fonttype": 42,
            "svg.fonttype": "none",
            "svg.hashsalt": "udshape",
            "text.parse_math": False,
        }
    ):
        figure = Figure(layout="constrained")
        yield figure
        for path in map(Path, paths):
            with atomic(path) as scratch:
                figure.savefig(scratch, dpi=dpi, metadata=_UNDATED.get(path.suffix.lower()))
