import numpy as np
import pytest
from helpers import synthetic

from udshape import Forest, UdshapeError, neighbors, ted_matrix
from udshape.analysis import neighbors as module

LONG = Forest.from_heads([[0] + [1] * 255, [0] + [1] * 256, [0] + [1] * 299])


@pytest.fixture(scope="module")
def data():
    queries = Forest.concatenate([synthetic("English", 30, seed=1), LONG])
    corpus = Forest.concatenate([LONG[1:], synthetic("English", 3000)])
    return queries, corpus, ted_matrix(queries, corpus)


@pytest.mark.parametrize("exact", [True, False])
def test_neighbours_are_the_nearest_by_ted(data, monkeypatch, exact):
    queries, corpus, ted = data
    monkeypatch.setattr(module, "_TREES_A_BLOCK", 700)
    monkeypatch.setattr(module, "_QUERIES_A_BLOCK", 8)
    found, true = neighbors(queries, corpus, 5, exact=exact, candidates=150), np.sort(ted)[:, :5]
    np.testing.assert_array_equal(found.distances, np.take_along_axis(ted, found.indices, 1))
    assert all(len(set(row)) == 5 for row in found.indices)
    assert np.mean(found.distances == true) >= (1 if exact else 0.95)
    assert found.indices[-3:, 0].tolist() == [0, 0, 1]  # trees too long to embed are found too


def test_k_is_at_most_the_corpus(data):
    assert neighbors(data[0], data[1][:4], 10).indices.shape == (33, 4)


def test_stored_vectors_are_reused_only_for_their_model_and_trees(data, tmp_path):
    queries, corpus, _ = data
    path = tmp_path / "vectors.parquet"
    first, written = neighbors(queries, corpus, embeddings=path), path.stat().st_mtime_ns
    np.testing.assert_array_equal(
        neighbors(queries, corpus, embeddings=path).indices, first.indices
    )
    with pytest.raises(UdshapeError, match="another model"):
        neighbors(queries, corpus, embeddings=path, model="common")
    with pytest.raises(UdshapeError, match="other trees"):
        neighbors(queries, corpus[::-1], embeddings=path)
    assert path.stat().st_mtime_ns == written
