"""Where the pieces of a corpus wait between two passes through it."""

import pickle
import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from tempfile import SpooledTemporaryFile, gettempdir
from threading import Lock
from typing import IO, Any, TypeVar

import numpy as np

from udshape.errors import UdshapeError
from udshape.parallel import Ready
from udshape.trees.columns import Column

T = TypeVar("T")
BYTES_IN_MEMORY = 2**25
_AT_HAND = 32  # values; adjacent parts of a pass often ask for the same one


class Shelf:
    """Values in memory while they are few, and then in a temporary file that has no name."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115 (it lives as long as the shelf)
        self._lock, self._size = Lock(), 0
        self._at_hand = lru_cache(_AT_HAND)(partial(_read, self._file, self._lock))
        weakref.finalize(self, self._file.close)

    def put(self, value: T) -> Callable[[], T]:
        """The result fetches the value, which must not be changed."""
        return self.put_unmade(Ready(value))

    def put_unmade(self, make: Callable[[], T]) -> Callable[[], T]:
        """The same for a value that is cheaper to keep as what makes it."""
        content = pickle.dumps(make, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            start = self._file.seek(self._size)
            try:
                self._size += self._file.write(content)
                self._file.flush()
            except OSError as error:
                raise UdshapeError(
                    f"Cannot write to {gettempdir()}: {error.strerror}. A large corpus needs room "
                    "there while it is counted. Set TMPDIR to a folder that has more."
                ) from None
        return partial(self._fetch, start, len(content))

    def column(self, values: np.ndarray) -> Column[np.ndarray]:
        fetch = self.put(values)
        return lambda rows: fetch()[rows]

    def _fetch(self, start: int, size: int) -> Any:
        return self._at_hand(start, size)

    def once(self, make: Callable[[], T]) -> Callable[[], T]:
        """The same for a value that is not made until it is first fetched."""
        fetch = make

        def made() -> T:
            nonlocal fetch
            if fetch is not make:
                return fetch()
            fetch = self.put(value := make())
            return value

        return made


def _read(file: IO[bytes], lock: Lock, start: int, size: int) -> Any:
    with lock:
        file.seek(start)
        content = file.read(size)
    return pickle.loads(content)()
