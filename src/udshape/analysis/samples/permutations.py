"""Whole units given to the two sides at random, as they might be if no corpus differed.

A permutation is a row of booleans over the first side's units and then the second's, true for those
that go to the first side. For pairs, a permutation swaps the two versions of some units.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, product
from math import comb
from typing import NamedTuple

import numpy as np

from udshape.analysis.samples.sides import Side, Sides
from udshape.seeds import generator

N_PERMUTATIONS = 999
SIGNIFICANCE = 0.05
_CELLS_AT_A_TIME = 4_000_000
_MOST_AT_A_TIME = 250
_TRIES_AT_HALVING = 5


class Test(NamedTuple):
    p_value: float
    smallest_p: float  # that so many units allow
    sample_size: int  # sentences on the smaller side


def as_found(sides: Sides) -> np.ndarray:
    """The one permutation that leaves every unit where it is."""
    return np.repeat([True, False], [side.n_units for side in sides.both])[None]


def p_value(sides: Sides, statistic: Callable[[np.ndarray], np.ndarray], seed: int) -> float:
    """The share of permutations, the found one among them, whose `statistic` is as large as its."""
    found = statistic(as_found(sides))[0]
    permuted = np.concatenate(
        [statistic(permutations) for permutations in _other_permutations(sides, seed)]
    )
    # The margin keeps ties, such as a permutation's mirror image, from being lost to rounding.
    as_large = permuted >= found - 1e-9 * max(abs(found), np.abs(permuted).max()) - 1e-15
    return float((1 + as_large.sum()) / (1 + len(permuted)))


def smallest_p(sides: Sides) -> float:
    mirror_images = 2 if sides.first.n_units == sides.second.n_units else 1
    return max(mirror_images / _n_possible(sides), 1 / (N_PERMUTATIONS + 1))


def _n_possible(sides: Sides) -> int:
    """The number of permutations; where that is huge, some number that is large enough."""
    fewer, more = sorted(side.n_units for side in sides.both)
    return 2 ** min(fewer, 30) if sides.paired else comb(fewer + more, min(fewer, 30))


def _other_permutations(sides: Sides, seed: int) -> Iterator[np.ndarray]:
    """All of them if they are few, and else `N_PERMUTATIONS` random ones, in batches."""
    k, [found] = sides.first.n_units, as_found(sides)
    if _n_possible(sides) <= 2 * (N_PERMUTATIONS + 1):
        if sides.paired:
            kept = np.array(list(product([True, False], repeat=k)))
            yield np.hstack([kept, ~kept])[1:]
        else:
            chosen = np.array(list(combinations(range(len(found)), k)))
            permutations = np.zeros((len(chosen), len(found)), bool)
            np.put_along_axis(permutations, chosen, True, axis=1)
            yield permutations[1:]
        return
    rng = generator(seed, "permutations")
    batch = np.clip(_CELLS_AT_A_TIME // len(found), 1, _MOST_AT_A_TIME)
    for start in range(0, N_PERMUTATIONS, batch):
        n_drawn = min(batch, N_PERMUTATIONS - start)
        if sides.paired:
            kept = rng.random((n_drawn, k)) < 0.5
            yield np.hstack([kept, ~kept])
        else:
            yield rng.permuted(np.tile(found, (n_drawn, 1)), axis=1)


def even_split(sides: Sides, rng: np.random.Generator, share: float = 0.5) -> np.ndarray:
    """A split that gives the first side the same `share` of each corpus. Floors are made of these.

    Other splits keep part of a real difference between the sides, the more so the fewer the units.
    """
    of_first = _part(sides.first, share, rng)
    of_second = ~of_first if sides.paired else _part(sides.second, share, rng)
    return np.concatenate([of_first, of_second])


def _part(side: Side, share: float, rng: np.random.Generator) -> np.ndarray:
    """Random units, neither none nor all, with about `share` of the sentences."""
    sizes, best, least = side.by_unit(), np.zeros(side.n_units, bool), np.inf
    for _ in range(_TRIES_AT_HALVING):
        order = rng.permutation(side.n_units)
        misses = np.abs(np.cumsum(sizes[order])[:-1] / len(side) - share)
        if misses.min() < least:
            best, least = np.argsort(order) <= misses.argmin(), misses.min()
        if least < 0.05:
            break
    return best
