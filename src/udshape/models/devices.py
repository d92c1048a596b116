"""Where a model runs, and on how many threads. Without a GPU's driver, torch is not loaded."""

import ctypes
import os
import re
from numbers import Integral
from pathlib import Path

from udshape.errors import UdshapeError
from udshape.parallel import usable_cores


def choose_device(name: str | None = None) -> str:
    """The device named, or else "cuda" where there is a GPU, and "cpu" where there is none."""
    if name is None:
        return "cuda" if count_gpus() else "cpu"
    name = str(name)  # it may be a torch.device
    if not (match := re.fullmatch(r"cpu|cuda(?::(0|[1-9][0-9]*))?", name)):
        raise UdshapeError(f'No device {name!r}: give "cpu", "cuda" or one such as "cuda:1"')
    if name != "cpu" and int(match[1] or 0) >= (n_gpus := count_gpus()):
        raise UdshapeError(f"The GPU {name!r} was asked for, but torch finds {n_gpus or 'none'}")
    return name


def count_gpus() -> int:
    if not _has_gpu_driver():
        return 0
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def _has_gpu_driver() -> bool:
    if Path("/dev/kfd").exists() or Path("/dev/dxg").exists():  # AMD's ROCm; any GPU under WSL
        return True
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True


def choose_threads(threads: int | None) -> int:
    if threads is None:
        return default_threads()
    if not isinstance(threads, Integral) or threads < 1:
        raise UdshapeError(f"threads must be a whole number, 1 or more (got {threads!r})")
    return threads


def default_threads() -> int:
    """The usable cores, or OMP_NUM_THREADS if fewer. Snakemake sets that to a rule's threads."""
    limit = re.match(r"\s*([1-9][0-9]*)", os.environ.get("OMP_NUM_THREADS", ""))
    return min(usable_cores(), int(limit[1])) if limit else usable_cores()
