"""A forest part by part, so that wide numbers for each word never exist for a whole corpus."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from udshape.trees.forest import Forest
from udshape.trees.heads import offsets_of, runs

WORDS_A_PART = 2**17  # a few such arrays fit the processor's cache


class Span(NamedTuple):
    """Some adjacent trees and their words. `offsets` count from the first of those words."""

    trees: slice
    words: slice
    offsets: np.ndarray

    def shapes(self, forest: Forest) -> Forest:
        """These trees with nothing but their heads."""
        return Forest(forest.heads[self.words], self.offsets, {}, {})


def spans(offsets: np.ndarray) -> Iterator[Span]:
    """There is at least one."""
    for start, end in runs(offsets, WORDS_A_PART) or [(0, len(offsets) - 1)]:
        first, last = offsets[[start, end]].tolist()
        yield Span(slice(start, end), slice(first, last), offsets[start : end + 1] - first)


def by_parts(of_shapes: Callable[[Forest], np.ndarray], forest: Forest) -> np.ndarray:
    """The same as `of_shapes(forest)`, if that reads heads alone, and each tree by itself."""
    return np.concatenate([of_shapes(span.shapes(forest)) for span in spans(forest.offsets)])


def sums_by_tree(of_words: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Of whole numbers."""
    if len(of_words) and np.diff(offsets).all():  # `reduceat` cannot sum nothing
        return np.add.reduceat(of_words, offsets[:-1], dtype=np.int64)
    return np.diff(offsets_of(of_words)[offsets])
