"""Sharing tasks of a few milliseconds among threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

Spread = Callable[..., Iterable]  # called as `map` is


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
