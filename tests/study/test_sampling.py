import numpy as np
import ot
import pandas as pd
import pytest
from helpers import TINY, synthetic
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from udshape import UdshapeError
from udshape.analysis.measuring import measure
from udshape.analysis.protocols import Protocol
from udshape.analysis.sampling import Pool, Sampler
from udshape.analysis.significance import permutation_test
from udshape.distances.transport import euclidean
from udshape.paper.table2 import independent_trials, table2_row
from udshape.study import pairwise as pairwise_module
from udshape.study.corpus import Corpus, classes_of, store_corpus
from udshape.study.distances import distance_rows
from udshape.study.pairwise import pairwise, pairwise_row
from udshape.study.runs import Run


def pool(name, keys, shift=0.0):
    """A sentence's length and vector follow from its key."""
    keys = np.array(sorted(keys))
    vectors = np.array([np.random.default_rng(key).normal(size=2) for key in keys]) + shift
    return Pool(name, vectors, keys % 4 + 1, keys)


KEYS = st.sets(st.integers(0, 60), min_size=8)


@given(KEYS, KEYS, st.sampled_from(["all", "2-3", "matched"]))
def test_samples_are_disjoint_and_keep_the_length_control(ours, theirs, lengths):
    a, b = pool("a", ours), pool("b", theirs)
    sampler = Sampler(a, b, Protocol(sample_size=9, lengths=lengths))
    assume(sampler.sample_size)
    samples = [p.keys[chosen] for p, chosen in zip((a, b, a), sampler.trial(0), strict=True)]
    assert [len(set(keys)) for keys in samples] == [sampler.sample_size] * 3
    assert not set(samples[0]) & {*samples[1], *samples[2]}
    histograms = {tuple(sorted(keys % 4 + 1)) for keys in samples}
    assert lengths != "matched" or len(histograms) == 1
    assert lengths != "2-3" or set(sum(histograms, ())) <= {2, 3}


def test_a_measurement_equals_pots_solver_on_its_samples():
    a, b, protocol = (
        pool("a", range(200)),
        pool("b", range(200, 300), 1),
        Protocol(sample_size=40, trials=3),
    )
    draws = map(Sampler(a, b, protocol).trial, range(3))
    costs = [(cdist(a.items[i], b.items[j]), cdist(a.items[i], a.items[k])) for i, j, k in draws]
    distance, floor = np.mean([[ot.emd2([], [], c) for c in pair] for pair in costs], axis=0)
    found = measure(a, b, euclidean, protocol)
    assert (found.distance, found.floor, found.excess) == pytest.approx(
        (distance, floor, distance - floor)
    )
    assert measure(a, b, euclidean, protocol, threads=3) == found


def test_table_2_lets_samples_overlap_and_uses_a_small_pool_whole():
    a = pool("a", range(40))
    assert independent_trials(a, a, euclidean, Protocol(sample_size=200, lengths="2")) == (0, 0, 10)
    assert measure(a, a, euclidean, Protocol(sample_size=200)).distance > 0.1
    with pytest.raises(UdshapeError, match="has 40 held-out trees, and S needs 200"):
        table2_row([a, a], [a, a], *[Protocol(sample_size=200)] * 2)


def test_an_empty_window_is_a_status_and_not_a_value():
    a, protocols = pool("a", range(40)), {"embedding": Protocol(sample_size=5)}
    rows = distance_rows({"embedding": [a, a]}, protocols, ["all", "10-20"])
    assert rows.distance.notna().tolist() == [True, False]
    assert rows.status[1].startswith("Too few trees")


def test_pairwise_is_symmetric_disjoint_and_independent_of_order(monkeypatch):
    def apart(x, y):
        assert euclidean(x, y).min() > 0
        return euclidean(x, y)

    monkeypatch.setattr(pairwise_module, "euclidean", apart)

    def table(*pools):
        rows = [
            pairwise_row(p, pools[:i], Protocol(sample_size=20, trials=3))
            for i, p in enumerate(pools)
        ]
        return pairwise(pd.concat(rows)).pivot(index="corpus", columns="other", values="excess")

    pools = pool("gold", range(40)), pool("twin", range(40)), pool("far", range(50, 90), 5)
    excess = table(*pools)
    assert excess.equals(table(*pools[::-1]))
    np.testing.assert_array_equal(excess, excess.T)
    assert not np.diag(excess).any()
    assert abs(excess.gold.twin) < 0.5 < 5 < excess.gold.far


@pytest.mark.parametrize("lengths", ["all", "matched"])
def test_p_values_are_uniform_under_the_null_and_small_otherwise(lengths):
    def p(seed, shift=0):
        a, b = (
            pool(name, range(start, start + 16), s)
            for name, start, s in (("a", 40 * seed, 0), ("b", 40 * seed + 20, shift))
        )
        return permutation_test(
            a, b, euclidean, Protocol(sample_size=16, lengths=lengths, seed=seed)
        )[0]

    assert 0.35 < np.mean([p(seed) for seed in range(30)]) < 0.65
    assert p(0, shift=3) == 1 / 200


def test_holdout_is_set_aside_first_whatever_k_is(tmp_path):
    store_corpus(tmp_path / "A.parquet", synthetic("Hindi", 100), seed=0, max_words=256)
    corpus = Corpus.load(tmp_path / "A.parquet")

    def ids(trained, K, halves=False, holdout=30):
        run = Run(train_on=["A"], halves=halves, K=K, holdout=holdout, recipe=TINY)
        return [set(forest.ids) for forest in classes_of([corpus], run, trained=trained).values()]

    [few], [most], [held] = ids(True, 20), ids(True, 999), ids(False, 999)
    assert (len(few), len(most), len(held)) == (20, 70, 30)
    assert few < most and not most & held
    assert ids(False, 20) == [set(corpus.forest.ids) - few]
    a, b = ids(True, 999, halves=True)
    assert (len(a), len(b), a | b) == (35, 35, most)
    with pytest.raises(UdshapeError, match="100 trees, and holdout sets 100"):
        ids(True, 5, holdout=100)
