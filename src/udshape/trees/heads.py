"""Whether heads form a tree. Heads are 1-based, with 0 for the root."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

MAX_SENTENCE_WORDS = 1000
TOO_LONG = f"over the limit of {MAX_SENTENCE_WORDS:,} words"
SEVERAL_ROOTS = "more than one root"


def offsets_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def runs(offsets: np.ndarray, size: int) -> list[tuple[int, int]]:
    """Runs of trees with about `size` of something, whose running total is `offsets`."""
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], size))
    return list(pairwise([*np.unique(cuts[cuts < len(offsets) - 1]).tolist(), len(offsets) - 1]))


def head_places(heads: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each word, the place of its head among all the words. A root points at itself."""
    places, roots = (
        np.repeat(offsets[:-1] - 1, np.diff(offsets)) + heads,
        np.flatnonzero(heads == 0),
    )
    places[roots] = roots
    return places


def with_one_root(heads: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """In each sentence, further roots hang on the first."""
    roots = np.flatnonzero(heads == 0)
    starts = offsets[np.searchsorted(offsets, roots, "right") - 1]
    first_roots = roots[np.searchsorted(roots, starts)]
    joined = heads.copy()
    joined[roots] = np.where(roots == first_roots, 0, first_roots - starts + 1)
    return joined


def are_trees(heads: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each sentence, whether it is a tree within the limit of length."""
    lengths = np.diff(offsets)
    is_root = heads == 0
    is_stray = (heads < 0) | (heads > np.repeat(lengths, lengths))
    # Each step doubles the distance climbed. A word in a cycle never reaches the root.
    above = head_places(np.where(is_stray, 0, heads), offsets)
    for _ in range(MAX_SENTENCE_WORDS.bit_length()):
        if (has_root := is_root.take(above)).all():
            break
        above = above.take(above)
    else:
        has_root = is_root.take(above)
    sound = np.diff(np.searchsorted(np.flatnonzero(is_root), offsets)) == 1
    sound[np.searchsorted(offsets, np.flatnonzero(~has_root), "right") - 1] = False
    return sound & (lengths <= MAX_SENTENCE_WORDS)


def why_no_tree(heads: Sequence[int]) -> str | None:
    """The reason that one sentence is no tree, or None if it is one."""
    if not heads:
        return "no words"
    if min(heads) < 0 or max(heads) > len(heads):
        return f"HEAD out of range in a sentence of {len(heads)} words"
    if (roots := heads.count(0)) != 1:
        return SEVERAL_ROOTS if roots else "no root"
    # Climb from each word; meeting this climb's own trail is a cycle.
    trail = [-1] + [0] * len(heads)
    for start, word in enumerate(heads, 1):
        if not trail[start]:
            trail[start] = start
            while not trail[word]:
                trail[word] = start
                word = heads[word - 1]
            if trail[word] == start:
                return f"cycle through word {word}"
    return None


def word_places(offsets: np.ndarray, trees: np.ndarray | slice) -> np.ndarray | slice:
    """Where the words of these trees are, among all the words."""
    if isinstance(trees, slice) and trees.step in (None, 1):
        start, end, _ = trees.indices(len(offsets) - 1)
        return slice(offsets[start], offsets[end])
    starts = offsets[:-1][trees]
    lengths = offsets[1:][trees] - starts
    own = offsets_of(lengths)
    return np.repeat(starts - own[:-1], lengths) + np.arange(own[-1])
