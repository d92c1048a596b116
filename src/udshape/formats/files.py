"""Finding, opening and hashing files."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from xopen import xopen

from udshape.errors import UdshapeError
from udshape.formats.writing import PathLike as PathLike

_CONLLU_NAME = re.compile(r"[^.].*\.conll(u|up|x)?(\.(gz|bz2|xz|zst))?", re.IGNORECASE)


@contextmanager
def open_text(path: PathLike, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Open a text file, compressed or not; "-" is standard input."""
    try:
        "".encode(encoding)
    except LookupError:
        raise UdshapeError(f"Unknown encoding {encoding!r}; try utf-16 or cp1252") from None
    try:
        with xopen(os.fspath(path), "rt", encoding=encoding, threads=0) as file:
            yield file
    except UnicodeError as error:
        near = ""
        if isinstance(error, UnicodeDecodeError):
            near = f" near {error.object[max(0, error.start - 20) : error.end + 20]!r}"
        raise UdshapeError(
            f"{path} is not {encoding.upper()} text{near}. Save it as UTF-8, or name its "
            "encoding with the encoding option (such as utf-16 or cp1252)."
        ) from None
    except OSError as error:
        raise UdshapeError(f"Cannot read {path}: {error.strerror or error}") from None
    except Exception as error:
        # Each of xopen's decompressors has an error class of its own.
        if type(error).__name__ in ("EOFError", "IsalError", "LZMAError", "ZstdError", "error"):
            raise UdshapeError(f"{path} is damaged or cut off ({error}). Copy it again.") from None
        raise


def holds_trees(path: PathLike) -> bool:
    """Whether a path, by its name alone, is CoNLL-U, Parquet or a folder."""
    path = Path(path)
    return (
        path.is_dir()
        or path.suffix.lower() == ".parquet"
        or bool(_CONLLU_NAME.fullmatch(path.name))
    )


def tree_files(path: PathLike) -> list[Path]:
    """The path itself or, for a folder, the CoNLL-U files at its top level."""
    path = Path(path).expanduser()
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.glob("*") if _CONLLU_NAME.fullmatch(file.name))
    if not files:
        raise UdshapeError(f"The folder {path} has no CoNLL-U files at its top level")
    return files


def sha256(path: PathLike) -> str:
    """The hash of a file, or of all the files in a folder."""
    path = Path(path)
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = "".join(f"{sha256(file)} {file.relative_to(path)}\n" for file in files)
        return hashlib.sha256(listing.encode()).hexdigest()
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UdshapeError(f"Cannot read {path}: {error.strerror}") from None


def check_version(path: PathLike, found: int, supported: int) -> None:
    if found > supported:
        raise UdshapeError(
            f"{path} has format version {found}, and this udshape reads up to {supported}. "
            "Upgrade udshape to open it."
        )


def damaged(path: PathLike, what: str, cause: object) -> UdshapeError:
    return UdshapeError(
        f"{path} is damaged, or is not {what} ({str(cause).strip()}). "
        "Restore it, or delete it and run the command that made it again."
    )
