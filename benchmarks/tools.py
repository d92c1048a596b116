"""Timing, and the rows of the table."""

import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from udshape import Forest

# From the study of configs/small.yaml. Their rows are left out until it has run.
REPARSED = [Path(f"results/small/trees/English-EWT-{name}.parquet") for name in ("UDPipe", "Spacy")]
ROOT = Path(__file__).parents[1]
RELEASE = "d50c295"


class Row(NamedTuple):
    measure: str
    ours: str
    peer: str = ""
    ratio: float | None = None


def best_seconds(*tasks: Callable[[], object], repeats: int) -> list[float]:
    """Each task's best time. They take turns, so that a slow spell of the machine hits them all."""
    times = np.empty((repeats, len(tasks)))
    for repeat, task in np.ndindex(times.shape):
        started = time.perf_counter()
        tasks[task]()
        times[repeat, task] = time.perf_counter() - started
    return times.min(axis=0).tolist()


# A process inherits its parent's peak memory, so a small one in between does the measuring.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print("\\n", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end="")
"""


def process_with_output(
    *arguments: object, environment: dict[str, str] | None = None
) -> tuple[float, float, str]:
    """The seconds, peak gigabytes and output of a new Python, start-up included."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(done.stderr)
    output, _, peak = done.stdout.rpartition("\n")
    return time.perf_counter() - started, int(peak) * 1024 / 1e9, output


def process(*arguments: object) -> tuple[float, float]:
    return process_with_output(*arguments)[:2]


def with_release(scratch: Path) -> dict[str, str]:
    """An environment in which Python imports the last release, taken from the git history."""
    # Kept between runs, so that its kernels compile once.
    archive, folder = scratch / "release.tar", ROOT / "build" / f"release-{RELEASE}"
    if not folder.exists():
        command = ["git", "archive", "-o", archive, RELEASE]
        subprocess.run(command, cwd=ROOT, check=True)
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
    return os.environ | {"PYTHONPATH": str(folder / "src")}


def two_samples(forest: Forest, size: int, seed: int = 0) -> tuple[Forest, Forest]:
    order = np.random.default_rng(seed).permutation(len(forest))
    return forest[order[:size]], forest[order[size : 2 * size]]
