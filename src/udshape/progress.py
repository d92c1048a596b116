"""Progress and notices, on standard error."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track as bar

T = TypeVar("T")

# Messages quote file names and sentences, which must not be read as markup.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

_SECONDS_BETWEEN_LINES = 10
_REJECTED_SHOWN = 3


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a bar on a terminal and an occasional line in a log."""
    if console.is_terminal:
        yield from bar(items, description, total=total, console=console, transient=True)
        return
    last = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            console.print(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))
            last = time.monotonic()


def report_skipped(name: str, rejected: Sequence[object], too_long: int, max_words: int) -> None:
    """Say what a corpus lost on the way in."""
    if rejected:
        console.print(f"{name}: sentences skipped as no trees: {len(rejected):,}")
        for sentence in rejected[:_REJECTED_SHOWN]:
            console.print(f"  {sentence}")
        if len(rejected) > _REJECTED_SHOWN:
            console.print("  (`udshape inspect` lists them all)")
    if too_long:
        console.print(f"{name}: trees left out for having over {max_words} words: {too_long:,}")
