"""Sinkhorn, stopped on its measured error, against POT with its defaults."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import ot
from threadpoolctl import threadpool_limits

from benchmarks.tools import Row, best_seconds, two_samples
from udshape import load_model, read_trees, wasserstein
from udshape.analysis.protocols import Protocol
from udshape.analysis.sampling import Pool
from udshape.distances.transport import EPSILON_SHARE
from udshape.study.pairwise import pairwise_row


def rows(ud_dir: Path, _: Path) -> Iterator[Row]:
    model, pools = load_model("common"), []
    for name in ("English-EWT", "Norwegian-Bokmaal", "Korean-Kaist"):
        forest = two_samples(read_trees(ud_dir / f"UD_{name}"), 2000)[0]
        pools.append(Pool(name, model.embed(forest), forest.lengths, forest.sentence_keys()))
    x, y = (pool.items[:1000].astype(float) for pool in pools[:2])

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

    protocol = Protocol(sample_size=1000, transport="sinkhorn")
    row = partial(pairwise_row, pools[0], pools[1:], protocol)
    one, two = best_seconds(partial(row, 1), partial(row, 2), repeats=3)
    yield Row(
        "Three pairs of corpora, ten trials, two threads",
        f"{two:.1f} s",
        f"one thread {one:.1f} s",
        one / two,
    )
