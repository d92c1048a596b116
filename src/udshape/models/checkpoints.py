"""Tensors and notes in one safetensors file, with a format version and a checksum."""

import hashlib
import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, atomic, check_version, damaged

FORMAT_VERSION = 1


def checksum(tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(name.encode() + tensor.detach().cpu().numpy().tobytes())
    return digest.hexdigest()


def write_checkpoint(path: PathLike, tensors: dict[str, Tensor], notes: dict[str, Any]) -> None:
    notes = {"format_version": FORMAT_VERSION, "sha256": checksum(tensors), **notes}
    with atomic(path) as scratch:
        scratch.write_bytes(save(tensors, {"udshape": json.dumps(notes)}))


def read_checkpoint(path: PathLike) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if not Path(path).is_file():
        raise UdshapeError(f"Cannot read {path}: No such file")
    try:
        with safe_open(path, "pt") as file:
            notes = json.loads((file.metadata() or {})["udshape"])
            check_version(path, notes["format_version"], FORMAT_VERSION)
            names = file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
        if checksum(tensors) != notes["sha256"]:
            raise ValueError("its weights do not match their checksum")
    except (SafetensorError, OSError, ValueError, KeyError) as error:
        raise damaged(path, "a udshape checkpoint", error) from None
    return tensors, notes
