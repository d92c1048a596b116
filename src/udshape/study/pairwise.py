"""Every corpus against every other, in the embedding."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from udshape.analysis.measuring import in_parallel, mean_and_std
from udshape.analysis.protocols import Protocol
from udshape.analysis.sampling import Pool
from udshape.distances.transport import euclidean, transport
from udshape.seeds import generator
from udshape.study.corpus import require_held_out


class _Shuffled:
    """A corpus with one order for each trial, whose start is its sample against every partner."""

    def __init__(self, pool: Pool, protocol: Protocol) -> None:
        needed = 2 * protocol.sample_size
        require_held_out([pool], needed, "the floor of pairwise.csv")
        self.pool = pool
        self.orders = [
            generator(protocol.seed, "pairwise", pool.name, trial).choice(len(pool), needed, False)
            for trial in range(protocol.trials)
        ]


def _distance(a: _Shuffled, b: _Shuffled, protocol: Protocol, threads: int) -> tuple[float, float]:
    # By name, so that the order of the config does not matter.
    a, b = sorted((a, b), key=lambda side: side.pool.name)

    def trial(number: int) -> float:
        ours, theirs = a.orders[number][: protocol.sample_size], b.orders[number]
        if a is b:
            theirs = theirs[protocol.sample_size :]
        else:
            taken = np.isin(b.pool.keys[theirs], a.pool.keys[ours])
            theirs = theirs[np.argsort(taken, kind="stable")[: protocol.sample_size]]
        x, y = np.asarray(a.pool.items[ours]), np.asarray(b.pool.items[theirs])
        return transport(euclidean(x, y), protocol.transport).distance

    return mean_and_std(in_parallel(trial, protocol.trials, threads))


def pairwise_row(
    pool: Pool, earlier: Iterable[Pool], protocol: Protocol, threads: int = 1
) -> pd.DataFrame:
    """One corpus against itself, which is its floor, and against those listed before it."""
    ours = _Shuffled(pool, protocol)
    rows = [(pool.name, *_distance(ours, ours, protocol, threads))]
    for other in earlier:
        rows.append((other.name, *_distance(ours, _Shuffled(other, protocol), protocol, threads)))
    table = pd.DataFrame(rows, columns=["other", "distance", "distance_std"])
    return table.assign(corpus=pool.name, sample_size=protocol.sample_size, model=pool.model)


def pairwise(rows: pd.DataFrame) -> pd.DataFrame:
    """Both orders of every pair. A pair's floor is the mean of its two corpora's floors."""
    is_own = rows.corpus == rows.other
    floors = rows[is_own].set_index("corpus").distance
    mirrored = rows[~is_own].rename(columns={"corpus": "other", "other": "corpus"})
    every_pair = pd.MultiIndex.from_product([floors.index] * 2, names=["corpus", "other"])
    table = pd.concat([rows, mirrored]).set_index(["corpus", "other"]).loc[every_pair].reset_index()
    table.insert(4, "floor", (table.corpus.map(floors) + table.other.map(floors)) / 2)
    table.insert(5, "excess", table.distance - table.floor)
    return table
