"""Writing files and folders whole or not at all.

Each writer works in a hidden folder of its own beside the output, and holds a lock in it.
The system frees the lock of a killed writer, which tells the next one what it may clear.
"""

import errno
import hashlib
import json
import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike

_MAX_LINKS = 40  # as in Linux
_REMEDIES = {
    errno.ENOSPC: "Free some disk space, then run the same command again.",
    errno.EDQUOT: "Free some of your disk quota, then run the same command again.",
}


def cannot_write(path: PathLike, error: OSError) -> UdshapeError:
    cause = os.strerror(error.errno) if error.errno else str(error)
    remedy = _REMEDIES.get(error.errno or 0, "Choose a place that you can write to.")
    return UdshapeError(f"Cannot write {path}: {cause}. {remedy}")


def write_text(path: PathLike, text: str) -> None:
    with atomic(path) as scratch:
        # The text may quote a file name that is not UTF-8.
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: PathLike, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, which becomes `path` if the block succeeds.

    A symbolic link is written through. A pipe or a device gets a copy of the finished file.
    """
    path = Path(path).absolute()
    try:
        descriptor = _descriptor_named_by(path)
        if descriptor is not None or _is_pipe_or_device(path):
            with tempfile.TemporaryDirectory() as folder:
                scratch = Path(folder, path.name)
                yield scratch
                _copy_to_stream(scratch, path if descriptor is None else os.dup(descriptor))
        else:
            target = Path(os.path.realpath(path))
            with _workspace(target) as workspace:
                # It has the name that was asked for, as some writers choose a format by it.
                scratch = workspace / "new" / path.name
                scratch.parent.mkdir()
                yield scratch
                _flush_to_disk(scratch)
                _publish(scratch, target, workspace / "old")
    except OSError as error:
        raise cannot_write(path, error) from None


def _descriptor_named_by(path: Path) -> int | None:
    """1 for /dev/stdout, and so on. If the shell opened a file there, it must not be replaced."""
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == descriptors:
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _is_pipe_or_device(path: Path) -> bool:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def _copy_to_stream(scratch: Path, destination: Path | int) -> None:
    with open(destination, "wb") as stream, scratch.open("rb") as file:  # noqa: PTH123
        shutil.copyfileobj(file, stream)


@contextmanager
def _workspace(target: Path) -> Iterator[Path]:
    """A folder beside `target` that no other writer uses or clears."""
    target.parent.mkdir(parents=True, exist_ok=True)
    # A hash, as the name itself may be too long to add to.
    prefix = ".partial." + hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]
    _clear_abandoned(target, prefix)
    while True:
        workspace = target.with_name(f"{prefix}.{secrets.token_hex(8)}")
        workspace.mkdir()
        try:
            try:
                lock = (workspace / "lock").open("ab")
            except FileNotFoundError:
                continue  # another writer cleared the folder before it was locked
            with lock:
                with suppress(OSError):  # without locks, nothing is ever cleared
                    _lock(lock, wait=True)
                if not _is_still_in_place(lock.fileno(), workspace / "lock"):
                    continue
                yield workspace
                return
        finally:
            shutil.rmtree(workspace, ignore_errors=True)


def _lock(file: BinaryIO, *, wait: bool) -> None:
    if sys.platform == "win32":
        raise OSError("Windows has no such locks")
    import fcntl

    fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)


def _is_still_in_place(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


def _clear_abandoned(target: Path, prefix: str) -> None:
    for workspace in target.parent.glob(f"{prefix}.*"):
        with suppress(OSError):  # most often, its writer is alive and holds the lock
            with (workspace / "lock").open("ab") as lock:
                _lock(lock, wait=False)
                if not _is_still_in_place(lock.fileno(), workspace / "lock"):
                    continue
                for name in ("new", "old"):
                    shutil.rmtree(workspace / name, ignore_errors=True)
                (workspace / "lock").unlink()  # last, as a new lock can then take its name
            workspace.rmdir()
    # The scratch name of udshape 0.1.
    unlocked = target.parent / f".partial.{target.name}"
    shutil.rmtree(unlocked, ignore_errors=True)
    with suppress(OSError):
        unlocked.unlink()


def _flush_to_disk(scratch: Path) -> None:
    for file in scratch.rglob("*") if scratch.is_dir() else [scratch]:
        if file.is_file():
            with file.open("rb+") as written:
                os.fsync(written.fileno())


def _publish(scratch: Path, target: Path, old: Path) -> None:
    """A folder cannot be renamed over one that has files, so that one moves to `old` first."""
    while True:
        try:
            scratch.replace(target)
            return
        except OSError as error:
            if not scratch.is_dir() or error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
        shutil.rmtree(old, ignore_errors=True)
        with suppress(FileNotFoundError):  # another writer has just moved it
            target.replace(old)
