"""An open input, with its first bytes at hand to tell what it is."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, TextIO

from xopen import xopen

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, name_of, reading_errors

START_BYTES = 2**16
MAX_UNPACKED_BYTES = 2 * 10**9


@dataclass
class Source:
    name: str
    encoding: str
    start: bytes
    file: IO[bytes]  # decompressed, and at its first byte
    path: Path | None = None  # if it is on disk and not compressed, so it can be read in any order
    columns: Collection[str] | None = None  # those wanted, if not all
    position: Callable[[], int] = int  # in the file on disk, for a progress bar

    def wants(self, column: str) -> bool:
        return self.columns is None or column in (*self.columns, "id", "head", "form")

    @cached_property
    def start_text(self) -> str:
        """Legible even under a wrong encoding, which reading then reports."""
        text = self.start.decode(self.encoding, "replace").replace("\0", "").lstrip("\ufeff\ufffd")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def check_encoding(self) -> None:
        """UTF-16 without a byte order mark is valid UTF-8, with a null after each letter."""
        text = codecs.getincrementaldecoder(self.encoding)().decode(self.start)
        if text.count("\0") > len(text) / 10:
            raise UdshapeError(
                f"{self.name} is not {self.encoding.upper()} text. "
                "If it is UTF-16, say so with the encoding option."
            )

    def text(self) -> TextIO:
        return io.TextIOWrapper(self.file, self.encoding)

    def whole(self) -> IO[bytes]:
        """For the formats whose index is at their end."""
        if self.path:
            return self.file
        content = io.BytesIO()
        while block := self.file.read(2**20):
            content.write(block)
            refuse_size(self.name, content.tell())
        content.seek(0)
        return content


def refuse_size(name: str, n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise UdshapeError(
            f"{name} unpacks to over the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. "
            "Unpack it yourself, and name the files that you need."
        )


@contextmanager
def open_source(path: PathLike, encoding: str) -> Iterator[Source]:
    """A file, compressed or not; "-" is standard input."""
    name = name_of(path)
    with reading_errors(name, encoding), xopen(os.fspath(path), "rb", threads=0) as file:
        start, position = file.read(START_BYTES), partial(_position, file)
        is_plain = isinstance(getattr(file, "raw", None), io.FileIO)
        if is_plain and name != "-" and Path(path).is_file():
            file.seek(0)
            yield Source(name, encoding, start, file, Path(path).absolute(), position=position)
        else:
            rewound = io.BufferedReader(_Rewound(start, file))
            yield Source(name, encoding, start, rewound, position=position)


def _position(file: IO[bytes]) -> int:
    try:
        return os.lseek(file.fileno(), 0, os.SEEK_CUR)
    except (OSError, ValueError):  # a pipe has none, and nor has a file that is read to its end
        return sys.maxsize


@contextmanager
def open_member(
    member: IO[bytes], name: str, encoding: str, count: Callable[[int], None]
) -> Iterator[Source]:
    """A file in an archive, which may be compressed again. `count` is told of each read."""
    with reading_errors(name, encoding):
        packed = io.BufferedReader(_Rewound(member.read(START_BYTES), member))
        with xopen(packed, "rb", threads=0) as file:
            start = file.read(START_BYTES)
            yield Source(name, encoding, start, io.BufferedReader(_Rewound(start, file, count)))


class _Rewound(io.RawIOBase):
    """A stream with the bytes that were taken from it put back in front."""

    def __init__(
        self, taken: bytes, rest: IO[bytes], count: Callable[[int], None] = lambda _: None
    ) -> None:
        self._taken, self._rest, self._count = io.BytesIO(taken), rest, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._taken.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        self._count(len(data))
        return len(data)
