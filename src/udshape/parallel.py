"""Work spread over threads, with results that do not depend on their number."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from udshape.progress import track

T = TypeVar("T")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(task: Callable[[int], T], n_tasks: int, threads: int, title: str = "") -> list[T]:
    """`task(0)`, `task(1)` and so on, each with BLAS on one thread. A `title` shows progress."""
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        results = pool.map(task, range(n_tasks))
        return list(track(results, title, n_tasks) if title else results)
