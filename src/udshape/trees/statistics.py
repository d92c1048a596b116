"""The usual measures of a corpus's trees."""

import numpy as np

from udshape.trees.catalogue import Catalogue
from udshape.trees.forest import Forest
from udshape.trees.heads import head_places
from udshape.trees.parts import by_parts
from udshape.trees.punctuation import bare_trees, word_counts

LABELS = {
    "length": "Words a sentence (no punctuation)",
    "depth": "Depth of a tree (edges)",
    "leaves": "Leaves (% of words)",
    "dependency_length": "Dependency length (words, no punctuation)",
    "head_final": "Dependents before their head (%)",
    "head_final_phrases": "Phrases before their head (%)",
    "non_projective": "Non-projective trees (%)",
}


def word_depths(forest: Forest) -> np.ndarray:
    """The edges between each word and its root."""
    above, is_dependent = head_places(forest.heads, forest.offsets), forest.heads > 0
    depth = is_dependent.astype(np.int16)
    while is_dependent[above].any():  # each step doubles the distance climbed
        depth, above = depth + depth[above], above[above]
    return depth


def depths(forest: Forest) -> np.ndarray:
    return by_parts(lambda part: np.maximum.reduceat(word_depths(part), part.offsets[:-1]), forest)


def levels(depth: np.ndarray) -> list[np.ndarray]:
    """The places of the words at each depth."""
    return np.split(np.argsort(depth, kind="stable"), np.cumsum(np.bincount(depth))[:-1])


def is_projective(forest: Forest) -> np.ndarray:
    """For each tree, whether every subtree covers an unbroken span."""
    return by_parts(_is_projective, forest)


def _is_projective(forest: Forest) -> np.ndarray:
    head, word = head_places(forest.heads, forest.offsets), np.arange(len(forest.heads))
    first, last, size = word.copy(), word.copy(), np.ones_like(word)
    for level in reversed(levels(word_depths(forest))[1:]):
        for gather, values in ((np.minimum, first), (np.maximum, last), (np.add, size)):
            gather.at(values, head[level], values[level])
    return np.logical_and.reduceat(last - first + 1 == size, forest.offsets[:-1])


def statistics(trees: Forest | Catalogue) -> dict[str, float]:
    """The means named in `LABELS`, without punctuation.

    A phrase is a dependent that has dependents of its own.
    """
    sums, sizes = np.sum(list(Catalogue.of(trees).map(lambda part, _: _sums(part))), axis=0).T
    return dict(zip(LABELS, (sums / sizes.clip(1)).tolist(), strict=True))


def _sums(forest: Forest) -> np.ndarray:
    """For each of the `LABELS`, the sum of its values and their number."""
    forest = bare_trees(forest)
    forest = forest[word_counts(forest) > 0]
    if not len(forest):
        return np.zeros((len(LABELS), 2), np.int64)
    head, word = head_places(forest.heads, forest.offsets), np.arange(len(forest.heads))
    is_dependent, is_before = head != word, word < head
    is_leaf = np.bincount(head[is_dependent], minlength=len(word)) == 0
    values = {
        "length": forest.lengths,
        "depth": depths(forest),
        "leaves": 100 * is_leaf,
        "dependency_length": np.abs(word - head)[is_dependent],
        "head_final": 100 * is_before[is_dependent],
        "head_final_phrases": 100 * is_before[is_dependent & ~is_leaf],
        "non_projective": 100 * ~is_projective(forest),
    }
    return np.array([(values[name].sum(), len(values[name])) for name in LABELS])
