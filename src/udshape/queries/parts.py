"""Some sentences as Grew sees them: each one's words, after an anchor that heads its root."""

from collections.abc import Callable, Iterator
from typing import Self, TypeVar

import numpy as np

from udshape.parallel import Once, cached_property
from udshape.queries.graph import META, Graph
from udshape.trees.columns import ALL
from udshape.trees.forest import Forest
from udshape.trees.heads import offsets_of
from udshape.trees.labels import Labels
from udshape.trees.statistics import levels, word_depths

T = TypeVar("T")


def in_parts(graph: Graph, work: Callable[["Part"], T], title: str = "Matching") -> Iterator[T]:
    """For each part of a corpus, on all cores."""
    return graph.sentences.map(lambda forest, place: work(Part(graph, forest, place)), title)


class Part:
    """Nodes are numbered through the part. Its sentence `i` has its anchor at `anchors[i]`.

    `place` has its sentences' places in the `whole`.
    """

    def __init__(self, whole: Graph, forest: Forest, place: slice) -> None:
        self.whole, self.forest, self.place = whole, forest, place
        bounds = forest.offsets + np.arange(len(forest) + 1)
        self.anchors, self.ends, self.size = bounds[:-1], bounds[1:], int(bounds[-1])
        self.kept = Once()  # requests that are asked together share most of their conditions

    @classmethod
    def of(cls, whole: Graph, place: slice = ALL) -> Self:
        place = slice(*place.indices(len(whole.sentences))[:2])
        return cls(whole, whole.sentences.part(place), place)

    def feature(self, name: str) -> Labels:
        """One value a node, which is "" where it does not have the feature."""

        def of_nodes() -> Labels:
            labels = self.whole.labels(name, self.forest, self.place)
            spread = self.of_sentences if name.startswith(META) else self.of_nodes
            return Labels(spread(labels.codes), labels.names)

        return self.kept(("feature", name), of_nodes)

    def of_nodes(self, of_words: np.ndarray) -> np.ndarray:
        found = np.zeros(self.size, of_words.dtype)
        found[self._is_word] = of_words
        return found

    @cached_property
    def _is_word(self) -> np.ndarray:
        found = np.ones(self.size, bool)
        found[self.anchors] = False
        return found

    def of_sentences(self, values: np.ndarray) -> np.ndarray:
        """For each node, the value of its sentence."""
        return np.repeat(values, self.forest.lengths + 1)

    @cached_property
    def heads(self) -> np.ndarray:
        """An anchor's is `size`, which is no node."""
        heads = self.of_sentences(self.anchors) + self.of_nodes(self.forest.heads)
        heads[self.anchors] = self.size
        return heads

    @cached_property
    def trees(self) -> np.ndarray:
        return self.of_sentences(np.arange(len(self.forest)))

    @cached_property
    def _levels(self) -> list[np.ndarray]:
        """The words at each depth, from the roots down."""
        return levels(self.of_nodes(word_depths(self.forest) + 1))[1:]

    def _gathered(self, gather: np.ufunc, values: np.ndarray, step: int = 0) -> np.ndarray:
        """From the leaves up, each head takes in its dependents' `values`, each plus `step`."""
        for level in reversed(self._levels):
            gather.at(values, self.heads[level], values[level] + step)
        return values

    @cached_property
    def sizes(self) -> np.ndarray:
        """The nodes in each node's subtree, itself among them."""
        return self._gathered(np.add, np.ones(self.size, np.int64))

    @cached_property
    def widths(self) -> np.ndarray:
        """The nodes from the first of each subtree to its last, with those in its gaps."""
        first = self._gathered(np.minimum, np.arange(self.size))
        return self._gathered(np.maximum, np.arange(self.size)) - first + 1

    @cached_property
    def heights(self) -> np.ndarray:
        """The edges on the longest way down from each node."""
        return self._gathered(np.maximum, np.zeros(self.size, np.int64), step=1)

    @cached_property
    def subtrees(self) -> tuple[np.ndarray, np.ndarray]:
        """Each node's place in a walk from the anchor down, and the size of its subtree."""
        heads, sizes, places = self.heads, self.sizes, np.arange(self.size)
        for level in self._levels:
            level = level[np.argsort(heads[level], kind="stable")]
            before = offsets_of(sizes[level])[:-1]
            eldest = np.searchsorted(heads[level], heads[level])
            places[level] = places[heads[level]] + 1 + before - before[eldest]
        return places, sizes
