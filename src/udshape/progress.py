"""Progress and notices, on standard error."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track as bar

T = TypeVar("T")

# Messages quote file names and sentences, which must not be read as markup.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

_SECONDS_BEFORE_BAR = 1
_SECONDS_BETWEEN_LINES = 10
_REJECTED_SHOWN = 3


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`. Slow work gets a bar on a terminal, and an occasional line in a log."""
    remaining, last = iter(items), time.monotonic()
    for done, item in enumerate(remaining, 1):
        yield item
        waited = time.monotonic() - last
        if console.is_terminal and waited > _SECONDS_BEFORE_BAR:
            yield from bar(
                remaining, escape(description), total, done, console=console, transient=True
            )
        elif waited > _SECONDS_BETWEEN_LINES:
            console.print(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))
            last = time.monotonic()


def report_skipped(
    name: str, rejected: Sequence[object], too_long: int = 0, max_words: int = 0
) -> None:
    """Say what a corpus lost on the way in."""
    if rejected:
        console.print(f"{name}: sentences skipped as no trees: {len(rejected):,}")
        for sentence in rejected[:_REJECTED_SHOWN]:
            console.print(f"  {sentence}")
        if len(rejected) > _REJECTED_SHOWN:
            console.print("  (`udshape inspect` lists them all)")
    if too_long:
        console.print(f"{name}: trees left out for having over {max_words} words: {too_long:,}")
