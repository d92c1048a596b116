"""t-SNE with the repulsion computed on a grid, so that a step takes time linear in the points.

The gradient is van der Maaten and Hinton's. With w = 1 / (1 + d^2) between two places, point i
moves by sum_j (p_ij w_ij - w_ij^2 / Z) (y_j - y_i), where Z is the sum of all w. Places are
complex numbers, x + iy.
"""

from functools import lru_cache

import numpy as np
from scipy import fft
from scipy.sparse import csr_array

_PERPLEXITY = 20
# Each phase's steps, its exaggeration of the attraction, and its momentum.
_PHASES = ((120, 12, 0.5), (280, 1, 0.8))
_LONGEST_STEP = 5
_MOST_WITHOUT_GRID = 400
_CELLS = 192
_ROWS_AT_A_TIME = 500


def tsne(vectors: np.ndarray) -> np.ndarray:
    """From n distinct vectors to n x 2 places. It starts from PCA, and draws nothing at random."""
    vectors = (vectors - vectors.mean(axis=0)).astype(np.float32)
    affinities = _affinities(vectors, min(_PERPLEXITY, (len(vectors) - 1) / 3))
    repulsion = _exact_repulsion if len(vectors) <= _MOST_WITHOUT_GRID else _grid_repulsion
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, [-1, -2]]
    start = vectors @ axes
    start *= 1e-2 / start[:, 0].std()
    places = np.zeros(start.shape, np.float32)
    as_complex = places.view(np.complex64).ravel()  # the same memory
    for n_steps, exaggeration, momentum in _PHASES:
        places += start  # exaggeration can merge points, which no force would part again
        rate = len(vectors) / max(exaggeration, 4)
        step, gains = np.zeros_like(places), np.ones_like(places)
        for _ in range(n_steps):
            force = exaggeration * _attraction(as_complex, affinities) + repulsion(as_complex)
            force = np.column_stack([force.real, force.imag])
            gains = np.where(force * step > 0, gains + 0.2, gains * 0.8).clip(0.01)
            step = (momentum * step + rate * gains * force).clip(-_LONGEST_STEP, _LONGEST_STEP)
            places += step
    return places


def _affinities(vectors: np.ndarray, perplexity: float) -> csr_array:
    """p_ij, between each vector and its nearest ones."""
    n, k = len(vectors), round(3 * perplexity)
    norms = (vectors**2).sum(axis=1)
    nearest, squares = np.empty((n, k), np.int64), np.empty((n, k))
    for start in range(0, n, _ROWS_AT_A_TIME):
        rows = slice(start, start + _ROWS_AT_A_TIME)
        block = norms - 2 * vectors[rows] @ vectors.T  # less a constant in each row
        np.fill_diagonal(block[:, rows], np.inf)
        nearest[rows] = np.argpartition(block, k - 1, axis=1)[:, :k]
        squares[rows] = np.take_along_axis(block, nearest[rows], axis=1)
    squares -= squares.min(axis=1, keepdims=True)
    squares /= squares.max(axis=1, keepdims=True).clip(1e-12)

    # Bisection for the width that gives each row the perplexity.
    log_precision = np.zeros((n, 1))
    for halving in range(14):
        shares = np.exp(-np.exp(log_precision) * squares) + 1e-30
        shares /= shares.sum(axis=1, keepdims=True)
        entropy = -(shares * np.log(shares)).sum(axis=1, keepdims=True)
        log_precision += np.sign(entropy - np.log(perplexity)) * 8 / 2**halving
    one_way = csr_array((shares.ravel(), nearest.ravel(), np.arange(n + 1) * k), (n, n))
    return ((one_way + one_way.T) / (2 * n)).astype(np.float32)


def _attraction(places: np.ndarray, affinities: csr_array) -> np.ndarray:
    gaps = places.take(affinities.indices) - places.repeat(np.diff(affinities.indptr))
    gaps *= affinities.data / (1 + gaps.real**2 + gaps.imag**2)
    return np.add.reduceat(gaps, affinities.indptr[:-1])


def _exact_repulsion(places: np.ndarray) -> np.ndarray:
    gaps = places[:, None] - places
    w = 1 / (1 + gaps.real**2 + gaps.imag**2)
    return (w**2 * gaps).sum(axis=1) / (w.sum() - len(places))


def _grid_repulsion(places: np.ndarray) -> np.ndarray:
    """Each point is shared among the corners of its cell, and the sums become convolutions."""
    x, y = places.real - places.real.min(), places.imag - places.imag.min()
    # A cell's width changes in steps, so that one kernel serves for a while.
    width = 1.1 ** np.ceil(np.log(max(x.max(), y.max(), 1) / (_CELLS - 2)) / np.log(1.1))
    (right, column), (up, row) = np.modf(x / width), np.modf(y / width)
    corners = (row * _CELLS + column).astype(int) + np.array([[0], [1], [_CELLS], [_CELLS + 1]])
    shares = np.array([(1 - right) * (1 - up), right * (1 - up), (1 - right) * up, right * up])
    mass = np.bincount(corners.ravel(), shares.ravel(), _CELLS**2).astype(np.float32)
    spectrum = fft.fft2(mass.reshape(_CELLS, _CELLS), (2 * _CELLS, 2 * _CELLS))

    of_w, of_force = _kernels(float(width))
    total = (np.abs(spectrum) ** 2 * of_w).mean() - len(places)  # Z, by Parseval's theorem
    field = fft.ifft2(spectrum * of_force)[:_CELLS, :_CELLS].ravel()
    return (field[corners] * shares).sum(axis=0) / total


@lru_cache(maxsize=2)
def _kernels(width: float) -> tuple[np.ndarray, np.ndarray]:
    """The spectra of w and of w^2 times the gap, on a grid padded so that nothing wraps round."""
    frequencies = fft.fftfreq(2 * _CELLS)
    offsets = width * 2 * _CELLS * frequencies
    gaps = (offsets + 1j * offsets[:, None]).astype(np.complex64)
    w = 1 / (1 + np.abs(gaps) ** 2)
    # Sharing among corners blurs, once on the way in and once on the way out. This undoes it.
    blur = (np.sinc(frequencies) * np.sinc(frequencies[:, None])).astype(np.float32) ** 4
    return fft.fft2(w).real / blur, fft.fft2(w**2 * gaps) / blur
