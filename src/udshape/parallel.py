"""Work spread over threads, with results that do not depend on their number."""

import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from operator import length_hint
from typing import Any, Generic, TypeVar

from threadpoolctl import threadpool_limits

from udshape.progress import track

T = TypeVar("T")
Spread = Callable[..., Iterable]  # called as `map` is
# Between its calls to Arrow and NumPy a part needs the interpreter, which threads take in turns.
_MOST_PARTS_AT_ONCE = 8


class _ThisThread(threading.local):
    # For the thread's own pool and each one around that, whether its results are no longer wanted.
    abandoned: tuple[threading.Event, ...] = ()


_this_thread = _ThisThread()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """After Ctrl-C or an error in the block, its tasks end at their next `stop_if_abandoned`."""
    abandoned = threading.Event()
    events = (*_this_thread.abandoned, abandoned)

    def enrol() -> None:
        _this_thread.abandoned = events

    with ThreadPoolExecutor(threads, initializer=enrol) as pool:
        try:
            yield pool
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)


def stop_if_abandoned() -> None:
    """Long tasks call this often, since Ctrl-C reaches only the main thread."""
    if any(event.is_set() for event in _this_thread.abandoned):
        raise CancelledError


def in_parallel(task: Callable[[int], T], n_tasks: int, threads: int, title: str = "") -> list[T]:
    """`task(0)`, `task(1)` and so on, each with BLAS on one thread. A `title` shows progress."""
    with threadpool_limits(1, "blas"), thread_pool(threads) as pool:
        results = pool.map(task, range(n_tasks))
        return list(track(results, title, n_tasks) if title else results)


def in_order(parts: Iterable[Callable[[], T]], threads: int | None = None) -> Iterator[T]:
    """The result of each part. They start in order, and only a few ahead of the caller.

    Errors come in order too, be they a part's or one in making the next part.
    """
    threads = min(threads or usable_cores(), length_hint(parts, _MOST_PARTS_AT_ONCE))
    threads, parts = min(threads, _MOST_PARTS_AT_ONCE), iter(parts)
    if threads <= 1:
        yield from (part() for part in parts)
        return
    started = deque[Future[T]]()
    with thread_pool(threads) as pool:
        while True:
            try:
                started.append(pool.submit(next(parts)))
            except StopIteration:
                break
            except Exception:
                yield from (each.result() for each in started)
                raise
            if len(started) > threads:
                yield started.popleft().result()
        yield from (each.result() for each in started)


@dataclass(frozen=True)
class Ready(Generic[T]):
    """A part whose work is done."""

    result: T

    def __call__(self) -> T:
        return self.result


class cached_property(functools.cached_property[T]):
    """For what parts work out side by side. Python 3.11's has one lock for all instances."""

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self.attrname, self.func(instance))


class Once:
    """Works each thing out once, however many threads ask for it."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._results:
                self._results[key] = compute()
            return self._results[key]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Once, ()


def settle_torch() -> None:
    """Call this before torch computes on several threads.

    Its MKL picks routines at their first use. A thread that comes meanwhile can get a rough one,
    whose tanh is off by 5e-5 (https://github.com/pytorch/pytorch/issues/188792).
    """
    import torch

    torch.ones(1, device="cpu").sqrt()


@contextmanager
def spread_over(threads: int) -> Iterator[Spread]:
    """A `map` on this many threads, each with BLAS to itself.

    The calling thread is one of them, since waking a thread costs as much as a small task.
    """

    def spread(task: Callable, *arguments: Iterable) -> list:
        *calls, last = zip(*arguments, strict=False)
        futures = [pool.submit(task, *call) for call in calls]
        # The pool works from the front, and this thread takes back what it finds at the end.
        last_result = task(*last)
        taken_back = {
            future: task(*call)
            for future, call in zip(futures[::-1], calls[::-1], strict=True)
            if future.cancel()
        }
        results = [taken_back[f] if f.cancelled() else f.result() for f in futures]
        return [*results, last_result]

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(max(threads - 1, 1)) as pool:
        yield spread if threads > 1 else map
