"""Notices and progress. They go through `logging`, so the caller decides where they show."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from udshape.wording import printable

T = TypeVar("T")

log = logging.getLogger("udshape")
# Messages quote file names and sentences, which must not be read as markup.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


_collected: ContextVar[list[str]] = ContextVar("notices")


class _ToList(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.notices: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if _collected.get(None) is self.notices:  # and not those of another thread's task
            self.notices.append(record.getMessage().strip())


@contextmanager
def unshown_notices() -> Iterator[list[str]]:
    """Gathers the block's notices, unless they are printed as they come."""
    handler = _ToList()
    token = _collected.set(handler.notices)
    if _SHOWN not in log.handlers:
        log.addHandler(handler)
    try:
        yield handler.notices
    finally:
        log.removeHandler(handler)
        _collected.reset(token)


@contextmanager
def gathered_notices(*, except_from: Collection[str] = ()) -> Iterator[list[str]]:
    """A copy of each notice that this thread gives in the block, unless those modules give it."""
    notices: list[str] = []
    thread = threading.get_ident()

    def copy(record: logging.LogRecord) -> bool:
        is_notice = record.levelno >= logging.WARNING and record.module not in except_from
        if is_notice and record.thread == thread:
            notices.append(record.getMessage().strip())
        return True

    log.addFilter(copy)
    try:
        yield notices
    finally:
        log.removeFilter(copy)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.print(printable(record.getMessage()))


_SHOWN = _ToStandardError()


def show_notices() -> None:
    """Print notices and progress on standard error, as commands and a study's jobs do."""
    log.addHandler(_SHOWN)
    log.setLevel(logging.INFO)
    log.propagate = False


_SECONDS_BEFORE_BAR = 1
_SECONDS_BETWEEN_LINES = 10
_REJECTED_SHOWN = 3


def track(
    items: Iterable[T],
    description: str,
    total: int | None = None,
    share_done: Callable[[], float] | None = None,
) -> Generator[T, None, None]:
    """Yield `items`. Slow work gets a bar on a terminal, and an occasional line in a log.

    `share_done` tells how far the work is, where the items cannot be counted beforehand.
    """
    last, bar = time.monotonic(), None
    with ExitStack() as stack:
        for done, item in enumerate(items, 1):
            yield item
            waited = time.monotonic() - last
            if bar is None and waited > _SECONDS_BEFORE_BAR and _shows_bars():
                bar = stack.enter_context(Progress(console=console, transient=True))
                task = bar.add_task(
                    escape(printable(description)), total=1 if share_done else total
                )
            if bar is not None:
                bar.update(task, completed=share_done() if share_done else done)
            elif waited > _SECONDS_BETWEEN_LINES:
                said = f"{done:,} of {total:,}" if total else f"{done:,}"
                log.info(f"{description}: {f'{share_done():.0%}' if share_done else said}")
                last = time.monotonic()


def _shows_bars() -> bool:
    return _SHOWN in log.handlers and console.is_terminal


def report_skipped(
    name: str, rejected: Sequence[object], too_long: int = 0, max_words: int = 0
) -> None:
    """Say what a corpus lost on the way in."""
    if rejected:
        log.warning(f"{name}: sentences skipped as no trees: {len(rejected):,}")
        for sentence in rejected[:_REJECTED_SHOWN]:
            log.warning(f"  {sentence}")
        if len(rejected) > _REJECTED_SHOWN:
            log.warning("  (`udshape inspect` lists them all)")
    if too_long:
        log.warning(f"{name}: trees left out for having over {max_words} words: {too_long:,}")
