"""Arrays and notes in one safetensors file, with a format version and a checksum."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, check_version, damaged, reading_errors
from udshape.formats.writing import atomic

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 1

Arrays = dict[str, np.ndarray]


def as_arrays(tensors: Mapping[str, "Tensor"]) -> Arrays:
    return {name: tensor.numpy(force=True).copy() for name, tensor in tensors.items()}


def checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(name.encode() + array.tobytes())
    return digest.hexdigest()


def write_checkpoint(path: PathLike, arrays: Arrays, notes: dict[str, Any]) -> None:
    notes = {"format_version": FORMAT_VERSION, "sha256": checksum(arrays), **notes}
    with atomic(path) as scratch:
        scratch.write_bytes(save(arrays, {"udshape": json.dumps(notes)}))


def _starts_as_safetensors(path: PathLike) -> bool:
    """Such a file starts with its header's length in eight bytes, of which the last four are 0."""
    with reading_errors(str(path), "utf-8"), Path(path).open("rb") as file:
        return not any(file.read(8)[4:])


def read_checkpoint(path: PathLike) -> tuple[Arrays, dict[str, Any]]:
    if not Path(path).is_file():
        raise UdshapeError(f"Cannot read {path}: No such file")
    if not _starts_as_safetensors(path):  # named by mistake, so it is no damaged file to delete
        raise UdshapeError(
            f"{path} is not a udshape checkpoint. Name one that `udshape train` wrote."
        )
    try:
        with safe_open(path, "np") as file:
            notes = json.loads((file.metadata() or {})["udshape"])
            check_version(path, notes["format_version"], FORMAT_VERSION)
            names = file.keys()
            arrays = {name: file.get_tensor(name).copy() for name in names}
        if checksum(arrays) != notes["sha256"]:
            raise ValueError("its weights do not match their checksum")
    except (SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(path, "a udshape checkpoint", error) from None
    return arrays, notes
