"""Keeping a workflow's jobs off each other's GPUs."""

import getpass
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from udshape.models.devices import count_gpus
from udshape.progress import console


@contextmanager
def own_device() -> Iterator[str]:
    """A GPU that no other udshape job of this user holds, or the CPU if there are none."""
    # A Slurm job may see its node's GPUs without having been given one.
    given_no_gpu = "SLURM_JOB_ID" in os.environ and "CUDA_VISIBLE_DEVICES" not in os.environ
    if given_no_gpu or not count_gpus():
        yield "cpu"
        return
    import torch

    gpus = [torch.cuda.get_device_properties(i).uuid for i in range(torch.cuda.device_count())]
    folder = Path(tempfile.gettempdir())
    with first_free([folder / f"udshape-{getpass.getuser()}-{gpu}.lock" for gpu in gpus]) as index:
        yield f"cuda:{index}"


@contextmanager
def first_free(paths: Sequence[Path]) -> Iterator[int]:
    """Hold the first lock that is or becomes free. The system frees a killed job's lock."""
    waited = False
    while True:
        for index, path in enumerate(paths):
            try:
                held = FileLock(path).acquire(blocking=False)
            except Timeout:
                continue
            with held:
                yield index
            return
        if not waited:
            console.print("Waiting for a free GPU")
        waited = True
        time.sleep(0.5)
