"""Exact search for the nearest vectors, without comparing every pair."""

from typing import NamedTuple

import numpy as np

from udshape.distances.nearest import Nearest

_BAND_SIZE = 2048


class _Band(NamedTuple):
    """Vectors of similar radius."""

    members: np.ndarray
    min_radius: float
    max_radius: float


class VectorIndex:
    """Vectors (n x width) in bands by their *radius*, the distance from `centre`.

    By the triangle inequality, |x - y| >= |radius(x) - radius(y)|. So a query skips each band
    whose radii are further from its own than the k-th nearest vector found so far. Any centre
    gives the right answer; one that spreads the radii widely gives it soonest.
    """

    def __init__(self, vectors: np.ndarray, centre: np.ndarray) -> None:
        self._vectors, self._centre = vectors, centre
        self._squared_norms = np.einsum("ij,ij->i", vectors, vectors)
        # |x - c|^2 = |x|^2 - 2 x.c + |c|^2, which needs no second copy of the vectors.
        radii = np.sqrt((self._squared_norms - 2 * (vectors @ centre) + centre @ centre).clip(0))
        cuts = np.arange(_BAND_SIZE, len(vectors), _BAND_SIZE)
        self._bands = [
            _Band(np.sort(members), radii[members[0]], radii[members[-1]])
            for members in np.split(np.argsort(radii, kind="stable"), cuts)
        ]

    def nearest(self, queries: np.ndarray, k: int) -> np.ndarray:
        """len(queries) x k: the places of each query's nearest vectors, nearest first."""
        # It holds |q - x|^2 - |q|^2 = |x|^2 - 2 q.x, which has the order of the distances.
        found = Nearest(len(queries), k)
        squared_norms = np.einsum("ij,ij->i", queries, queries)
        radii = np.linalg.norm(queries - self._centre, axis=1)

        def visit(band: _Band, is_due: np.ndarray) -> None:
            gaps = np.maximum(band.min_radius - radii, radii - band.max_radius).clip(0)
            rows = np.flatnonzero(is_due & (gaps**2 - squared_norms < found.worst))
            if len(rows):
                block = (-2 * queries[rows]) @ self._vectors[band.members].T
                block += self._squared_norms[band.members]
                found.offer(block, rows, band.members)

        # Each query goes outward from its own band and then inward, so near bands come early.
        for band in self._bands:
            visit(band, radii <= band.max_radius)
        for band in reversed(self._bands):
            visit(band, radii > band.max_radius)
        return found.result()[0]
