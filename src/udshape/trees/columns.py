"""Columns that give their values when they are asked, so that a corpus need not be in memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np

from udshape.parallel import Once

T = TypeVar("T")
Rows = np.ndarray | slice  # places of sentences, in any order; a slice has no step
Column = Callable[[Rows], T]
ALL = slice(None)
ROWS_AT_A_TIME = 2**16


class Lazy(Mapping[str, T], Generic[T]):
    """Each value is made when it is asked for. With `keep`, that happens once."""

    def __init__(self, makers: Mapping[str, Callable[[], T]], *, keep: bool = True) -> None:
        self.makers, self._keep = makers, keep
        self.made: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name in self.made:
            return self.made[name]
        value = self.makers[name]()
        if self._keep:
            self.made[name] = value
        return value

    def __contains__(self, name: object) -> bool:
        return name in self.makers

    def __iter__(self) -> Iterator[str]:
        return iter(self.makers)

    def __len__(self) -> int:
        return len(self.makers)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Unread(Lazy[T]):
    """Columns that are still in their file."""


def _like(mapping: Mapping[str, T], makers: Mapping[str, Callable[[], T]]) -> Mapping[str, T]:
    """What is derived from a lazy mapping is lazy too."""
    return Lazy(makers) if isinstance(mapping, Lazy) else {n: make() for n, make in makers.items()}


def mapped(mapping: Mapping[str, T], change: Callable[[T], T]) -> Mapping[str, T]:
    def changed(name: str) -> T:
        return change(mapping[name])

    return _like(mapping, {name: partial(changed, name) for name in mapping})


def only(mapping: Mapping[str, T], names: Iterable[str]) -> Mapping[str, T]:
    return _like(mapping, {name: partial(mapping.__getitem__, name) for name in names})


def overlaid(mapping: Mapping[str, T], newer: Mapping[str, T]) -> Mapping[str, T]:
    makers = {name: partial(each.__getitem__, name) for each in (mapping, newer) for name in each}
    return _like(newer if isinstance(newer, Lazy) else mapping, makers)


def at(columns: Mapping[str, Column[T]], rows: Rows, *, keep: bool = True) -> Lazy[T]:
    return Lazy({name: partial(column, rows) for name, column in columns.items()}, keep=keep)


def deferred(make: Callable[[], Column[T]]) -> Column[T]:
    """A column that is worked out at its first use."""
    once = Once()
    return lambda rows: once("column", make)(rows)


def coded(values: np.ndarray, codes: np.ndarray) -> Column[np.ndarray]:
    """Sentence `i` has `values[codes[i]]`."""
    return lambda rows: values[codes[rows]]


def chosen(column: Column[T], places: np.ndarray | range) -> Column[T]:
    """The column of the sentences at these places."""

    def of_rows(rows: Rows) -> T:
        if isinstance(places, np.ndarray):
            return column(places[rows])
        if isinstance(rows, slice):
            return column(slice(places[rows].start, places[rows].stop))
        return column(rows + places.start)

    return of_rows


def split(rows: Rows, starts: np.ndarray) -> tuple[list[tuple[int, Rows]], np.ndarray | None]:
    """The pieces that hold these rows, each with its own rows. Piece `i` starts at `starts[i]`.

    Rows that do not rise come sorted. The array then has the place that each was moved to.
    """
    found: list[tuple[int, Rows]] = []
    if isinstance(rows, slice):
        start, end, _ = rows.indices(int(starts[-1]))
        first = int(np.searchsorted(starts, start, "right")) - 1
        for piece in range(first, int(np.searchsorted(starts, end))):
            found.append((piece, slice(max(start - starts[piece], 0), end - starts[piece])))
        return found or [(0, slice(0))], None
    moved = None
    if (np.diff(rows) < 0).any():
        order, moved = np.argsort(rows), np.empty(len(rows), np.int64)
        rows, moved[order] = rows[order], np.arange(len(rows))
    bounds = np.searchsorted(rows, starts)
    for piece in np.flatnonzero(np.diff(bounds)).tolist():
        found.append((piece, rows[bounds[piece] : bounds[piece + 1]] - starts[piece]))
    return found or [(0, slice(0))], moved


def joined(pieces: Sequence[Column[np.ndarray]], starts: np.ndarray) -> Column[np.ndarray]:
    """One piece after the other."""

    def of_rows(rows: Rows) -> np.ndarray:
        own, moved = split(rows, starts)
        values = np.concatenate([pieces[piece](its_rows) for piece, its_rows in own])
        return values if moved is None else values[moved]

    return pieces[0] if len(pieces) == 1 else of_rows


def slices(n_rows: int) -> list[slice]:
    """Runs of rows that are short enough to hold as text."""
    return [slice(*run) for run in pairwise([*range(0, n_rows or 1, ROWS_AT_A_TIME), n_rows])]


def has_values(column: Column[np.ndarray], is_asked: np.ndarray) -> bool:
    """Whether any of these sentences has a value that is not blank. Mostly the first few tell."""
    first = np.flatnonzero(is_asked[:100])
    runs = (np.flatnonzero(is_asked[run]) + run.start for run in slices(len(is_asked)))
    return any(column(first)) or any(any(column(rows)) for rows in runs)
