"""Reading in a second process. In a thread, the reader would keep the GIL from the embedding."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from queue import Empty
from typing import Any, TypeVar

from udshape.errors import UdshapeError

T = TypeVar("T")

# Pieces that may wait while a batch of files is embedded.
_MOST_WAITING = 48


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _produce(read: Callable[[str], Iterable[Any]], paths: list[str], queue: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent deals with Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        for path in paths:
            for chunk in read(path):
                queue.put(chunk)
            queue.put(None)
    except UdshapeError as error:
        queue.put(error)


@contextmanager
def read_in_background(
    read: Callable[[str], Iterable[T]], paths: list[str]
) -> Iterator[list[Iterable[T]]]:
    """Yield `read(path)` for each path. They must be consumed in order."""
    context = multiprocessing.get_context("spawn")
    queue = context.Queue(_MOST_WAITING)
    reader = context.Process(target=_produce, args=(read, paths, queue), daemon=True)

    def chunks() -> Iterator[T]:
        while True:
            ended = not reader.is_alive()
            try:
                item = queue.get(timeout=1)
            except Empty:
                if ended:
                    raise UdshapeError(
                        "The reading process was stopped; is memory short?"
                    ) from None
                continue
            if isinstance(item, UdshapeError):
                raise item
            if item is None:
                return
            yield item

    reader.start()
    try:
        yield [chunks() for _ in paths]
    finally:
        reader.terminate()
        reader.join()
