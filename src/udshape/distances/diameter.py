"""The largest distance within a cloud of vectors, exactly and in bounded memory."""

import numpy as np

from udshape.distances.transport import euclidean

_BLOCK = 1024


def diameter(vectors: np.ndarray) -> float:
    """Blocks are compared from the outside in, while their radii could still beat the best."""
    if len(vectors) < 2:
        return 0.0
    radii = np.linalg.norm(vectors - vectors.mean(axis=0), axis=1).astype(np.float64)
    order = np.argsort(-radii)
    blocks = np.split(order, range(_BLOCK, len(order), _BLOCK))
    best = 0.0
    for i, ours in enumerate(blocks):
        for theirs in blocks[i:]:
            if (radii[ours[0]] + radii[theirs[0]]) * (1 + 1e-6) <= best:  # radii may be float32
                break
            best = max(best, float(euclidean(vectors[ours], vectors[theirs]).max()))
    return best
