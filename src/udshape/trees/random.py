"""The simple random trees of the paper's Supplement C."""

import numpy as np

from udshape.compiling import compiled
from udshape.trees.forest import Forest
from udshape.trees.heads import offsets_of


def random_forest(
    shape: str, lengths: np.ndarray, rng: np.random.Generator, *, name: str, window: int = 1
) -> Forest:
    """One star, balanced, uniform or Markov tree for each of `lengths`.

    In a Markov tree a new node attaches to one of the last `window` nodes, and follows it.
    """
    offsets = offsets_of(lengths)
    starts = np.repeat(offsets[:-1], lengths)
    nodes = np.arange(offsets[-1]) - starts  # in order of creation
    earlier = np.maximum(nodes, 1)  # how many nodes could be the parent; a root's draw is unused
    match shape:
        case "star":
            parents = np.zeros_like(nodes)
        case "balanced":
            parents = (earlier - 1) // 2
        case "uniform":
            parents = rng.integers(earlier)
        case "markov":
            parents = rng.integers(np.maximum(nodes - window, 0), earlier)
        case _:
            raise ValueError(f"unknown shape {shape!r}")

    n_before = np.zeros_like(nodes)
    if shape != "markov":
        arity = np.bincount((starts + parents)[nodes > 0], minlength=len(nodes))
        n_before = rng.integers(
            np.maximum(arity, 1)
        )  # as in the paper, the last child always follows
    return Forest.from_arrays(linearise(parents, n_before, offsets)[0], offsets, name)


@compiled()
def linearise(
    parents: np.ndarray, n_before: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Put nodes in projective word order; return the heads, and each node's new index.

    Nodes come in order of creation, the root first, with `parents` counted within the tree.
    A node's first `n_before` children precede it, and the others follow.
    """
    heads = np.zeros(len(parents), np.int16)
    places = np.zeros(len(parents), np.int64)
    for tree in range(len(offsets) - 1):
        start = offsets[tree]
        length = offsets[tree + 1] - start
        scratch = np.zeros((5, length), np.int64)
        below = scratch[0]  # the node's descendants
        rank = scratch[1]  # its place among its siblings
        seen = scratch[2]  # its children so far
        left_width = scratch[3]  # the descendants that precede it
        cursor = scratch[4]  # where the node's next child subtree starts
        for node in range(1, length):
            rank[node] = seen[parents[start + node]]
            seen[parents[start + node]] += 1
        for node in range(length - 1, 0, -1):
            parent = parents[start + node]
            below[parent] += below[node] + 1
            if rank[node] < n_before[start + parent]:
                left_width[parent] += below[node] + 1

        places[start] = start + left_width[0]
        for node in range(1, length):
            parent = parents[start + node]
            if rank[node] == n_before[start + parent]:
                cursor[parent] += 1  # step over the head itself
            cursor[node] = cursor[parent]
            cursor[parent] += below[node] + 1
            places[start + node] = start + cursor[node] + left_width[node]
            heads[places[start + node]] = places[start + parent] - start + 1
    return heads, places
