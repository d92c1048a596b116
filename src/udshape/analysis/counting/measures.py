"""Measures of whole trees, which no request can give. Each is a sum and a total for each tree."""

from collections.abc import Callable

import numpy as np

from udshape.analysis.counting.tallies import Tally
from udshape.queries.vocabulary import NotAnnotated
from udshape.trees.forest import Forest, has_words
from udshape.trees.groups import numbered
from udshape.trees.heads import head_places
from udshape.trees.punctuation import is_punctuation
from udshape.trees.statistics import dependency_lengths, depths

WINDOW = 20  # dependencies


def _means(forest: Forest, values: np.ndarray, trees: np.ndarray) -> Tally:
    return Tally.of(*(np.bincount(trees, weights, len(forest)) for weights in (values, None)))


def _diversity(forest: Forest) -> Tally:
    """The distinct constructions in a window that moves through each document."""
    tags, relations = forest.tag_labels, forest.relation_labels.without_subtypes()
    if not (tags.known and relations.known):
        raise NotAnnotated("it lacks tags or relations")
    head, trees = head_places(forest.heads, forest.offsets), forest.tree_of_word()
    documents = numbered(
        zip(forest.documents, np.where(forest.documents == "", forest.paths, ""), strict=True)
    )[0][trees]
    words = np.flatnonzero(forest.heads > 0)
    words = words[np.argsort(documents[words], kind="stable")]
    parts = tags.codes[head[words]], relations.codes[words], tags.codes[words], words < head[words]
    kinds = np.ravel_multi_index(parts, (len(tags.names), len(relations.names), len(tags.names), 2))
    # A dependency is new in the windows that start after the last of its kind.
    order, place, last = (
        np.argsort(kinds, kind="stable"),
        np.arange(len(words)),
        np.full(len(words), -1),
    )
    last[order[1:]] = np.where(kinds[order[1:]] == kinds[order[:-1]], order[:-1], -1)
    opens = np.bincount(np.maximum(last, place - WINDOW) + 1, minlength=len(words))
    starts = np.flatnonzero(documents[words[: 1 - WINDOW]] == documents[words[WINDOW - 1 :]])
    return _means(forest, (np.cumsum(opens) - place)[starts], trees[words[starts]])


def _word_length(forest: Forest) -> Tally:
    if not all(map(has_words, forest.words[forest.lengths > 3])) or not forest.forms.known:
        raise NotAnnotated("it lacks words")
    is_word, letters = ~is_punctuation(forest), np.array(list(map(len, forest.forms.names)))
    return _means(forest, letters[forest.forms.codes[is_word]], forest.tree_of_word()[is_word])


MEASURES: dict[str, Callable[[Forest], Tally]] = {
    "length": lambda forest: Tally.of(forest.lengths, np.ones(len(forest))),
    "depth": lambda forest: Tally.of(depths(forest).astype(np.int64), np.ones(len(forest))),
    "dependency_length": lambda forest: _means(forest, *dependency_lengths(forest)),
    "diversity": _diversity,
    "word_length": _word_length,
}
