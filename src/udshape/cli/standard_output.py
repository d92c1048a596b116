"""Standard output that neither steers the terminal nor fails with a traceback."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any

from udshape.errors import UdshapeError
from udshape.progress import printable


class _Guarded:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._failing_cleanly():
            self._stream.write(printable(text))
        return len(text)

    def flush(self) -> None:
        with self._failing_cleanly():
            self._stream.flush()

    @contextmanager
    def _failing_cleanly(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python would try to write what is still buffered as it exits, and complain again.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if error.errno == errno.EPIPE:  # the reader, such as `head`, has all that it wants
                sys.exit(1)
            cause = "it is closed" if error.errno == errno.EBADF else error.strerror
            raise UdshapeError(f"Cannot write to standard output: {cause}") from None


@contextmanager
def guarded_output() -> Iterator[None]:
    # In place of a closed stream, one that refuses every write.
    stream: Any = sys.stdout or open(os.open(os.devnull, os.O_RDONLY), "w")  # noqa: PTH123, SIM115
    # Sentences may hold letters that the terminal's encoding lacks.
    stream.reconfigure(errors="backslashreplace")
    guarded: Any = _Guarded(stream)
    with redirect_stdout(guarded):
        try:
            yield
        finally:
            guarded.flush()
