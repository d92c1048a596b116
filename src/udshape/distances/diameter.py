"""The largest distance within a cloud of vectors, exactly and in bounded memory."""

import numpy as np

from udshape.distances.transport import euclidean

_BLOCK_SIZE = 1024
_ROUNDING_MARGIN = 1 + 1e-6  # radii may have been computed in 32 bits


def diameter(vectors: np.ndarray) -> float:
    """max |x - y| over all pairs of `vectors` (n x width).

    With radii measured from the mean, |x - y| <= radius(x) + radius(y). So blocks of vectors are
    compared from the outermost in, and only while that sum is above the largest distance found.
    """
    if len(vectors) < 2:
        return 0.0
    radii = np.linalg.norm(vectors - vectors.mean(axis=0), axis=1).astype(np.float64)
    outermost_first = np.argsort(-radii)
    blocks = np.split(outermost_first, range(_BLOCK_SIZE, len(vectors), _BLOCK_SIZE))
    largest = 0.0
    for i, outer in enumerate(blocks):
        for inner in blocks[i:]:
            if (radii[outer[0]] + radii[inner[0]]) * _ROUNDING_MARGIN <= largest:
                break
            largest = max(largest, float(euclidean(vectors[outer], vectors[inner]).max()))
    return largest
