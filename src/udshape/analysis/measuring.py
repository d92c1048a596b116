"""A comparison: a ground distance, a sampling protocol and a transport solver."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from udshape.analysis.protocols import Protocol
from udshape.analysis.sampling import Pool, Sampler
from udshape.distances import TREE_DISTANCES, tree_distance
from udshape.distances.transport import euclidean, transport

T = TypeVar("T")
# From two samples of a pool's items to the matrix of their distances.
Costs = Callable[[Any, Any], np.ndarray]


@dataclass(frozen=True)
class Measurement:
    """Means over trials, with standard deviations. `excess` is `distance - floor`."""

    distance: float
    distance_std: float
    floor: float
    floor_std: float
    excess: float
    excess_std: float
    sample_size: int
    share_kept: float


def costs_for(metric: str) -> Costs:
    return tree_distance(metric) if metric in TREE_DISTANCES else euclidean


def mean_and_std(values: Sequence[float] | np.ndarray) -> tuple[float, float]:
    return float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else 0.0


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(trial: Callable[[int], T], n_trials: int, threads: int) -> list[T]:
    """A thread a trial, with BLAS on one, so that `threads` does not change the result."""
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(trial, range(n_trials)))


def measure(
    reference: Pool,
    other: Pool,
    costs: Costs,
    protocol: Protocol,
    *,
    threads: int = 1,
) -> Measurement:
    """The distance of `other` from `reference`, and that of the reference from itself."""
    sampler = Sampler(reference, other, protocol)
    sampler.require(2)

    def trial(number: int) -> list[float]:
        ours, theirs, rest = sampler.trial(number)
        sample = reference.items[ours]
        return [
            transport(costs(sample, second), protocol.transport).distance
            for second in (other.items[theirs], reference.items[rest])
        ]

    distances, floors = np.array(in_parallel(trial, protocol.trials, threads)).T
    return Measurement(
        *mean_and_std(distances),
        *mean_and_std(floors),
        *mean_and_std(distances - floors),
        sampler.sample_size,
        sampler.share_kept,
    )
