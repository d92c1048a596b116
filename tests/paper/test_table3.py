"""Table 3's bookkeeping, with a clock that only the timed methods advance."""

import statistics
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import STORIES
from threadpoolctl import threadpool_info, threadpool_limits

from udshape import read_trees
from udshape.paper import table3 as module

# The seconds that each method takes for each pair of words in its two arguments.
RATES = {"ted (zss)": 11, "ted": 2, "kernel": 3, "pq-gram": 5}


class Bench:
    def __init__(self, monkeypatch):
        self.now, self.threads, self.embedded = 0.0, set(), []
        self.model = SimpleNamespace(hash="abc", embed=self.embed)
        monkeypatch.setattr(module, "perf_counter", lambda: self.now)
        monkeypatch.setattr(module, "zss_distance", self.distance("ted (zss)"))
        monkeypatch.setattr(module, "tree_distance", self.distance)
        monkeypatch.setattr(module, "_row_distances", lambda x, y: self.spend(len(x) / 4))
        monkeypatch.setattr(module, "euclidean", lambda x, y: self.spend(len(x) * len(y) / 4))

    def spend(self, seconds):
        self.now += float(seconds)
        self.threads.update(pool["num_threads"] for pool in threadpool_info())

    def distance(self, name):
        rate = RATES.get(name, 1)
        return lambda a, b: self.spend(rate * int(a.lengths.sum()) * int(b.lengths.sum()))

    def embed(self, forest, threads):
        self.threads.add(threads)
        self.spend(7 * forest.lengths.sum())
        self.embedded.append(forest.lengths.tolist())
        return np.zeros((len(forest), 2))

    def table(self):
        return module.table3(self.model, read_trees(STORIES), pairs=4, trials=3, seed=0)


def test_each_row_has_its_own_methods_time(monkeypatch):
    bench = Bench(monkeypatch)
    table = bench.table().set_index("method")
    _warm_up, *trials = zip(bench.embedded[::2], bench.embedded[1::2], strict=True)
    assert [(len(a), len(b)) for a, b in trials] == [(4, 4)] * 3
    assert len({tuple(side) for trial in trials for side in trial}) == 6

    def expected(a, b):
        """For each method, the seconds for the pairs and for the matrix."""
        pairs, matrix = sum(m * n for m, n in zip(a, b, strict=True)), sum(a) * sum(b)
        embedding = 7 * sum(a + b)
        return {method: (rate * pairs, rate * matrix) for method, rate in RATES.items()} | {
            "embedding (vectors at hand)": (1, 4),
            "embedding (with embedding)": (1 + embedding, 4 + embedding),
        }

    seconds = [expected(a, b) for a, b in trials]
    for method in seconds[0]:
        for place, column in enumerate(["seconds", "matrix_seconds"]):
            found = table.loc[method, [f"{column}_mean", f"{column}_std"]]
            values = [trial[method][place] for trial in seconds]
            if (method, column) == ("ted (zss)", "matrix_seconds"):
                assert found.isna().all()
            else:
                wanted = [statistics.mean(values), statistics.stdev(values)]
                assert found.tolist() == pytest.approx(wanted), (method, column)
    assert (set(table.pairs), set(table.model)) == ({4}, {"abc"})


def test_it_times_one_thread_and_gives_the_others_back(monkeypatch):
    bench = Bench(monkeypatch)
    with threadpool_limits(2):
        before = threadpool_info()
        bench.table()
        assert (bench.threads, threadpool_info()) == ({1}, before)
