"""Table 3: the time that each ground distance takes, on one thread."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from udshape.analysis.measuring import mean_and_std
from udshape.distances import TREE_DISTANCES, tree_distance
from udshape.distances.reference import zss_distance
from udshape.distances.transport import euclidean
from udshape.models.model import Model
from udshape.seeds import generator
from udshape.trees.forest import Forest


def _seconds(task: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    task(*arguments)
    return time.perf_counter() - started


def _pair_by_pair(distance: Callable[[Forest, Forest], object], a: Forest, b: Forest) -> float:
    return sum(_seconds(distance, a[i], b[i]) for i in range(len(a)))


def _trial(model: Model, a: Forest, b: Forest) -> dict[str, tuple[float, float]]:
    """For each method, the seconds for the pairs (a[i], b[i]), and for the whole matrix."""
    times = {"ted (zss)": (_pair_by_pair(zss_distance, a, b), np.nan)}
    for name in TREE_DISTANCES:
        times[name] = _pair_by_pair(tree_distance(name), a, b), _seconds(tree_distance(name), a, b)
    embedding = _seconds(model.embed, a) + _seconds(model.embed, b)
    x, y = model.embed(a), model.embed(b)
    pairs, matrix = _seconds(lambda: np.linalg.norm(x - y, axis=1)), _seconds(euclidean, x, y)
    times["embedding (vectors at hand)"] = pairs, matrix
    times["embedding (with embedding)"] = pairs + embedding, matrix + embedding
    return times


def table3(model: Model, forest: Forest, *, pairs: int, trials: int, seed: int) -> pd.DataFrame:
    torch.set_num_threads(1)
    rng = generator(seed, "table3")
    with threadpool_limits(1):
        _trial(model, forest[:2], forest[:2])  # compiles the kernels
        draws = [rng.integers(len(forest), size=(2, pairs)) for _ in range(trials)]
        times = [_trial(model, forest[a], forest[b]) for a, b in draws]
    rows = []
    for method in times[0]:
        apart, matrix = np.transpose([trial[method] for trial in times])
        rows.append((method, pairs, *mean_and_std(apart), *mean_and_std(matrix)))
    columns = [
        "method",
        "pairs",
        "seconds_mean",
        "seconds_std",
        "matrix_seconds_mean",
        "matrix_seconds_std",
    ]
    return pd.DataFrame(rows, columns=columns).assign(model=model.hash)
