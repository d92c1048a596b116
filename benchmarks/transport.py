"""Sinkhorn, stopped on its measured error, against POT with its defaults."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import ot
from threadpoolctl import threadpool_limits

from benchmarks.tools import Row, best_seconds, two_samples
from udshape import load_model, read_trees, wasserstein
from udshape.distances.transport import EPSILON_SHARE


def rows(ud_dir: Path, _: Path) -> Iterator[Row]:
    model, names = load_model("common"), ("English-EWT", "Norwegian-Bokmaal")
    forests = (two_samples(read_trees(ud_dir / f"UD_{name}"), 1000)[0] for name in names)
    x, y = (model.embed(forest).astype(float) for forest in forests)

    def plain() -> float:
        costs = ot.dist(x, y, metric="euclidean")
        return ot.sinkhorn2(ot.unif(len(x)), ot.unif(len(y)), costs, EPSILON_SHARE * costs.mean())

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        ours, theirs = best_seconds(partial(wasserstein, x, y), plain, repeats=3)
        above = wasserstein(x, y).distance / wasserstein(x, y, "exact").distance - 1
    yield Row(
        "Sinkhorn, 1,000 a side",
        f"{ours:.2f} s, {above:.1%} above exact",
        f"POT's defaults {theirs:.2f} s",
        theirs / ours,
    )
