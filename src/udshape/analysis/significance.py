"""A permutation test of whether two samples come from one distribution."""

import numpy as np

from udshape.analysis.measuring import Costs, in_parallel
from udshape.analysis.protocols import Protocol
from udshape.analysis.sampling import Pool, Sampler
from udshape.distances.transport import transport
from udshape.seeds import generator
from udshape.trees.forest import Forest

MAX_TEST_SIZE = 300
PERMUTATIONS = 199


def permutation_test(
    reference: Pool, other: Pool, costs: Costs, protocol: Protocol, threads: int = 1
) -> tuple[float, int]:
    """p = (1 + permutations as far apart as the samples) / 200, and the trees on each side.

    Under `matched`, trees change sides only with trees of their own length.
    """
    sampler = Sampler(reference, other, protocol)
    ours, theirs = sampler.for_test(min(MAX_TEST_SIZE, protocol.sample_size))
    a, b = reference.items[ours], other.items[theirs]
    both = (
        Forest.concatenate([a, b])
        if isinstance(a, Forest) and isinstance(b, Forest)
        else np.r_[a, b]
    )
    pooled = costs(both, both).astype(np.float64)
    strata = np.r_[sampler.strata(reference, ours), sampler.strata(other, theirs)]
    places = np.argsort(strata, kind="stable")

    def distance(number: int) -> float:
        """Number 0 is the samples as they were drawn."""
        order = np.arange(len(strata))
        if number:
            chance = generator(protocol.seed, "permutation", number).random(len(strata))
            order[places] = np.lexsort((chance, strata))
        return transport(pooled[np.ix_(*np.split(order, 2))], "exact").distance

    distances = np.array(in_parallel(distance, 1 + PERMUTATIONS, threads))
    # The margin keeps ties, which TED's whole numbers give, from being lost to rounding.
    return float(np.mean(distances >= distances[0] * (1 - 1e-9))), len(ours)
