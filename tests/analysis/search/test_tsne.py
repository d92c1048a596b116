import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness
from sklearn.manifold._t_sne import _joint_probabilities

from udshape.analysis.search import tsne
from udshape.analysis.search.projection import quick_layout


@pytest.mark.parametrize("n_distinct", [1, 2, 4, 5, 40])
def test_equal_vectors_and_no_others_share_a_point(n_distinct):
    vectors = np.tile(np.random.default_rng(0).normal(size=(n_distinct, 8)), (3, 1))
    points = quick_layout(vectors)
    assert points.shape == (3 * n_distinct, 2)
    assert np.isfinite(points).all()
    assert len(np.unique(points, axis=0)) == n_distinct
    np.testing.assert_array_equal(points[:n_distinct], points[-n_distinct:])


def test_affinities_are_scikit_learns():
    vectors = np.random.default_rng(0).normal(size=(61, 5)).astype(np.float32)
    squares = squareform(pdist(vectors, "sqeuclidean"))
    expected = squareform(_joint_probabilities(squares, 20, 0))
    np.testing.assert_allclose(tsne._affinities(vectors, 20).toarray(), expected, atol=1e-5)


@pytest.mark.parametrize(("spread", "error"), [(0.5, 0.01), (5, 0.03), (15, 0.12)])
def test_the_grid_approximates_the_repulsion(spread, error):
    """A wider map has wider cells, which blur the force between close points."""
    places = np.random.default_rng(0).normal(0, spread, 2000).astype(np.float32).view(np.complex64)
    exact = tsne._exact_repulsion(places)
    assert np.linalg.norm(tsne._grid_repulsion(places) - exact) < error * np.linalg.norm(exact)


def test_neighbours_stay_neighbours():
    digits = load_digits().data[:200]
    assert trustworthiness(digits, tsne.tsne(digits)) > 0.98  # PCA reaches 0.88
