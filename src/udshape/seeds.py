"""Random streams named after what they are for, so that none depends on another."""

from hashlib import blake2b

import numpy as np


def seed_for(seed: int, *names: object) -> int:
    """A 63-bit seed that depends on `seed` and `names` alone."""
    digest = blake2b("\0".join(map(str, (seed, *names))).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


def generator(seed: int, *names: object) -> np.random.Generator:
    return np.random.default_rng(seed_for(seed, *names))
