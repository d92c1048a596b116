"""Features that measure whole trees. None of them sees punctuation."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from math import prod
from typing import NamedTuple

import numpy as np

from udshape.parallel import in_order
from udshape.queries.graph import Graph
from udshape.queries.parts import Part
from udshape.stats.rate_tests import Kind
from udshape.tasks.counting.counters import Counted, Counter, Order, by_row
from udshape.tasks.counting.shard_counts import BySentence, Names, column_names, stored_or
from udshape.trees.catalogue import Catalogue
from udshape.trees.forest import Forest
from udshape.trees.groups import numbered_pairs
from udshape.trees.heads import head_places, offsets_of
from udshape.trees.parts import sums_by_tree
from udshape.trees.punctuation import bare_trees, is_punctuation, word_counts
from udshape.trees.statistics import depths, is_projective

WINDOW = 20  # dependencies


Sums = tuple[np.ndarray, np.ndarray]  # for each sentence, that of its values and their number


class Measure(NamedTuple):
    """`needs` names the columns that it reads."""

    name: str
    of: BySentence
    scale: str
    needs: tuple[str, ...] = ()
    kind: Kind = "mean"

    def order(self, graphs: Mapping[str, Graph]) -> Order:
        reasons = {name: self.lacks(graph) for name, graph in graphs.items()}
        counters = {name: self._counter(g) for name, g in graphs.items() if not reasons[name]}
        return Order(counters, self.kind, {n: f"{n} {why}" for n, why in reasons.items() if why})

    def lacks(self, graph: Graph) -> str:
        columns = (graph.sentences.tag_column if each == "tags" else each for each in self.needs)
        return next(filter(None, map(graph.annotation.lacks_column, columns)), "")

    def by_sentence(self, graph: Graph) -> dict[Names, BySentence]:
        """For a shard. A window may reach into another one."""
        return {} if self.of is _diversity else {column_names(graph, self.name): self.of}

    def _counter(self, graph: Graph) -> Counter:
        measure = stored_or(self.of, graph, lambda: column_names(graph, self.name))

        def count(part: Part, rows: np.ndarray) -> Counted:
            sums, sizes = measure(part)
            return Counted(by_row(rows, sums), by_row(rows, sizes), bool((sums <= sizes).all()))

        return Counter(count, self)


def _bare(part: Part) -> Forest:
    return part.kept("bare", lambda: bare_trees(part.forest))


def _of_sentences(values: Callable[[Forest], np.ndarray]) -> BySentence:
    def sums(part: Part) -> Sums:
        # A row of dashes is no sentence.
        is_sentence = part.kept("is a sentence", lambda: word_counts(part.forest) > 0)
        return values(_bare(part)) * is_sentence, is_sentence

    return sums


def _means(values: np.ndarray, is_counted: np.ndarray, offsets: np.ndarray) -> Sums:
    """Of each tree's `values`, which start at `offsets`."""
    return sums_by_tree(np.where(is_counted, values, 0), offsets), sums_by_tree(is_counted, offsets)


def _dependency_length(part: Part) -> Sums:
    bare = _bare(part)
    lengths = np.abs(np.arange(len(bare.heads)) - head_places(bare.heads, bare.offsets))
    return _means(lengths, lengths > 0, bare.offsets)


def _kinds_of_dependencies(forest: Forest) -> np.ndarray:
    """A number for each word but the roots."""
    tags, relations = forest.tag_labels, forest.relation_labels.without_subtypes()
    shape = len(tags.names), len(relations.names), len(tags.names), 2
    words = np.flatnonzero(forest.heads)
    head = head_places(forest.heads, forest.offsets)[words]
    parts = tags.codes[head], relations.codes[words], tags.codes[words], words < head
    return np.ravel_multi_index(parts, shape).astype(np.min_scalar_type(prod(shape)))


def _diversity(part: Part) -> Sums:
    """The distinct constructions in a window that moves through each document."""
    sums, sizes = part.whole.kept("diversity", lambda: _in_all_windows(part.whole.sentences))
    return sums[part.place], sizes[part.place]


def _in_all_windows(sentences: Catalogue) -> np.ndarray:
    """A window may reach into later parts, and a document may be scattered, so this has a pass."""
    documents = sentences.documents
    documents = numbered_pairs(documents, np.where(documents == "", sentences.files, 0))[0]
    order = np.argsort(documents, kind="stable")
    ordered, documents = sentences[order], documents[order].astype(np.int32)
    at_least = offsets_of((word_counts(sentences)[order] - 1).clip(0))  # dependencies

    def of_part(trees: slice) -> np.ndarray:
        further = slice(trees.start, np.searchsorted(at_least, at_least[trees.stop] + WINDOW))
        found = _in_windows(bare_trees(ordered.part(further)), documents[further])
        return np.array(found, np.int32)[:, : trees.stop - trees.start]

    found = np.zeros((2, len(sentences)), np.int32)
    parts = in_order([partial(of_part, trees) for trees in ordered.parts], sentences.threads)
    for trees, own in zip(ordered.parts, parts, strict=True):
        found[:, order[trees]] = own
    return found


def _in_windows(forest: Forest, documents: np.ndarray) -> Sums:
    """Of the windows that start in each tree, and end in its document."""
    kinds, n_dependencies = _kinds_of_dependencies(forest), forest.lengths - 1
    n_windows, padding = max(len(kinds) - WINDOW + 1, 0), min(len(kinds), WINDOW - 1)
    # A dependency is new in a window unless one of its kind stands before it there.
    is_new, distinct = np.ones(len(kinds), bool), np.ones(n_windows, np.uint8)
    for place in range(1, WINDOW):
        is_new[place:] &= kinds[place:] != kinds[:-place]
        distinct += is_new[place : place + n_windows]
    document = np.repeat(documents, n_dependencies)
    is_whole = document[:n_windows] == document[WINDOW - 1 :]
    distinct, is_whole = (np.pad(each, (0, padding)) for each in (distinct, is_whole))
    return _means(distinct, is_whole, offsets_of(n_dependencies))


@lru_cache(maxsize=2**16)
def _letters(form: str) -> int:
    """An accent is part of its letter, and a vowel sign that stands by itself is a letter."""
    return sum(unicodedata.category(c)[0] in "LM" for c in unicodedata.normalize("NFC", form))


def _word_length(part: Part) -> Sums:
    """A number or a symbol has no letters, and takes no part."""
    forest = part.forest
    letters = np.array(list(map(_letters, forest.forms.names)), np.int32).take(forest.forms.codes)
    return _means(letters, (letters > 0) & ~is_punctuation(forest), forest.offsets)


MEASURES = {
    each.name: each
    for each in (
        Measure("length", _of_sentences(word_counts), "mean"),
        Measure("depth", _of_sentences(depths), "mean"),
        Measure("dependency_length", _dependency_length, "mean"),
        Measure("diversity", _diversity, "mean", ("tags", "deprel")),
        Measure("word_length", _word_length, "mean", ("words",)),
        Measure(
            "non_projective",
            _of_sentences(lambda forest: ~is_projective(forest)),
            "per 100 sentences",
            kind="share",
        ),
    )
}
