"""Questions are answered one at a time on the main thread, where a signal can stop them.

That is how Ctrl-C stops a command, so every task is ready for it. The corpora stay in memory.
"""

import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from traceback import walk_stack
from types import FrameType
from typing import Any, TypeVar

from udshape.errors import UdshapeError
from udshape.wording import duration

T = TypeVar("T")
_SECONDS_BETWEEN_LOOKS = 0.05


class _Stopped(BaseException):
    """As with KeyboardInterrupt, no `except Exception` of a library swallows it."""


@dataclass
class _Job:
    work: Callable[[], Any]
    result: Future = field(default_factory=Future)
    started: float | None = None
    is_unwanted: bool = False


class Worker:
    def __init__(self, time_limit: float) -> None:
        self.time_limit = time_limit
        self._jobs = SimpleQueue[_Job]()
        self._running: _Job | None = None

    def work_forever(self) -> None:
        """Call this on the main thread. Ctrl-C ends it."""
        signal.signal(signal.SIGUSR1, self._interrupt)
        while True:
            try:  # Ctrl-C may reach another thread, and is then seen only when this one wakes
                job = self._jobs.get(timeout=5 * _SECONDS_BETWEEN_LOOKS)
            except Empty:
                continue
            if job.result.set_running_or_notify_cancel():
                try:
                    job.result.set_result(self._run(job))
                except (_Stopped, MemoryError) as error:  # its traceback would hold large arrays
                    job.result.set_exception(error.with_traceback(None))
                except Exception as error:
                    job.result.set_exception(error)

    def _run(self, job: _Job) -> Any:
        try:
            job.started, self._running = time.monotonic(), job
            return job.work()
        finally:
            self._running = None

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        """It waits for a later signal while a module is half loaded, or a task is cleaning up."""
        job = self._running
        if job and job.is_unwanted and not job.result.done() and sys.exception() is None:
            files = (each.f_code.co_filename for each, _ in walk_stack(frame))
            if "<frozen importlib._bootstrap>" not in files:
                raise _Stopped

    def result_of(
        self, work: Callable[[], T], has_left: Callable[[], bool], seconds: float | None = None
    ) -> T:
        """Call this on another thread. The work stops at the limit, or if the asker `has_left`."""
        job, limit = _Job(work), min(seconds or self.time_limit, self.time_limit)
        self._jobs.put(job)
        while not wait([job.result], _SECONDS_BETWEEN_LOOKS).done:
            is_late = job.started is not None and time.monotonic() - job.started > limit
            if job.is_unwanted or is_late or has_left():
                job.is_unwanted = True
                if job.result.cancel():
                    break
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
        if job.result.cancelled() or isinstance(job.result.exception(), _Stopped):
            advice = ", or start udshape serve with a longer --time-limit"
            raise UdshapeError(
                f"The work was stopped after {duration(limit)}. Narrow the request or the sentences"
                f"{advice if limit == self.time_limit else ''}."
            )
        return job.result.result()
