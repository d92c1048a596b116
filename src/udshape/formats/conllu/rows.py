"""Rows of cells with tabs between them. Only the cells that are asked for are copied."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from udshape.formats.word_rows import text_and_bounds


@dataclass(frozen=True)
class Rows:
    """Row `i` is `text[starts[i]:ends[i]]`, and its tabs begin at `tabs[first_tabs[i]]`."""

    text: np.ndarray
    tabs: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    first_tabs: np.ndarray
    widths: np.ndarray  # in cells

    @classmethod
    def of(cls, lines: pa.StringArray) -> Self:
        text, bounds = text_and_bounds(lines)
        tabs = np.flatnonzero(text == ord("\t")).astype(np.int32)
        n_before = np.searchsorted(tabs, bounds)
        return cls(text, tabs, bounds[:-1], bounds[1:], n_before[:-1], np.diff(n_before) + 1)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        """The rows must be in rising order."""
        names = ("starts", "ends", "first_tabs", "widths")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def lines(self) -> pa.StringArray:
        return texts_between(self.text, self.starts, self.ends)

    def to_lists(self) -> list[list[str]]:
        return [line.split("\t") for line in self.lines().to_pylist()]

    def cells_at(self, places: np.ndarray | int) -> pa.StringArray:
        """One cell of each row; "" if the row has none there."""
        starts, ends = self.starts, self.ends
        if isinstance(places, int) and len(self) and 0 <= places < self.widths.min() - 1:
            following = self.first_tabs + places  # a tab follows in every row, as is usual
            starts = self.tabs.take(following - 1) + 1 if places else starts
            return texts_between(self.text, starts, self.tabs.take(following))
        if len(self.tabs):
            following = self.first_tabs + places
            starts = np.where(places > 0, self.tabs.take(following - 1, mode="clip") + 1, starts)
            ends = np.where(places < self.widths - 1, self.tabs.take(following, mode="clip"), ends)
        is_missing = (places < 0) | (places >= self.widths)
        if is_missing.any():
            starts, ends = (np.where(is_missing, self.starts, each) for each in (starts, ends))
        return texts_between(self.text, starts, ends)


def texts_between(text: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> pa.StringArray:
    """Arrow's texts leave no gaps, so what lies between two is at first a text too."""
    bounds = np.full(2 * len(starts) + 1, len(text), np.int32)
    bounds[:-1:2], bounds[1::2] = starts, ends
    with_gaps = pa.StringArray.from_buffers(len(bounds) - 1, *map(pa.py_buffer, (bounds, text)))
    return with_gaps.take(np.arange(0, len(with_gaps), 2, dtype=np.int32))
