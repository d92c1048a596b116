"""Counts for each sentence that a job made of its shard, so that adding them up matches nothing."""

import hashlib
from collections.abc import Callable, Hashable

import numpy as np

from udshape.queries.graph import Graph
from udshape.queries.parts import Part
from udshape.trees.catalogue import COUNTS

# For each sentence of a part, two whole numbers, such as a sum and its number of terms.
BySentence = Callable[[Part], tuple[np.ndarray, np.ndarray]]
Names = tuple[str, str]  # of their columns


def column_names(graph: Graph, *about: Hashable) -> Names:
    """They hold all that the counts depend on, so counts that would differ are not found."""
    digest = hashlib.sha256(ascii((graph.sentences.tag_column, *about)).encode()).hexdigest()
    return f"{COUNTS} {digest[:16]} 1", f"{COUNTS} {digest[:16]} 2"


def stored_or(count: BySentence, graph: Graph, names: Callable[[], Names]) -> BySentence:
    index = graph.sentences.index
    if not any(name.startswith(COUNTS) for name in index) or not index.keys() >= {*names()}:
        return count
    first, second = (index[name] for name in names())
    return lambda part: (first(part.place).astype(np.int64), second(part.place).astype(np.int64))
