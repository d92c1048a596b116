"""The text of each match, and of what stands around it."""

from contextlib import suppress
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd

from udshape.corpora.design import Design
from udshape.errors import UdshapeError
from udshape.tasks.listing.found import Found
from udshape.trees.catalogue import Catalogue
from udshape.trees.documents import own_documents, with_documents
from udshape.trees.groups import changes
from udshape.trees.surface import Surface

PLACES = ("sentence_id", "document", "path", "line")
COLUMNS = [*PLACES, "left", "match", "right", "words", "marked"]
CONTEXT = ["before", "after"]


class Concordance:
    """A match runs from its `first` word to its `last`. One of no words is its whole sentence."""

    def __init__(self, found: Found) -> None:
        used, trees = np.unique(found.trees, return_inverse=True)
        self.found, self.forest, self._trees = found, found.sentences.part(used), trees
        self.opening, self.closing = self.forest.offsets[trees], self.forest.offsets[trees + 1] - 1
        self.numbers = np.sort(found.words.to_numpy(np.int64), axis=1)
        has_words, lengths = self.numbers.any(axis=1), self.forest.lengths[trees]
        lowest = np.where(self.numbers > 0, self.numbers, lengths[:, None])
        first = lowest.min(axis=1, initial=lengths.max(initial=1))
        self.first = np.where(has_words, self.opening + first - 1, self.opening)
        last = self.opening + self.numbers.max(axis=1, initial=0) - 1
        self.last = np.where(has_words, last, self.closing)

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.forest)

    def table(self) -> pd.DataFrame:
        """`left` and `right` keep any space that parts them from the match."""
        found, surface = self.found, self.surface
        start, end = surface.starts[self.first], surface.ends[self.last]
        forest = self.forest
        places = forest.ids, own_documents(forest), forest.paths, forest.lines
        columns = {name: each[self._trees] for name, each in zip(PLACES, places, strict=True)}
        columns |= {
            "left": surface.between(surface.starts[self.opening], start),
            "match": surface.between(start, end),
            "right": surface.between(end, surface.ends[self.closing]),
            "words": self._numbers_said(),
            "marked": self._marked(start, end),
        }
        forms = np.array(self.forest.forms.names, object)
        for node in found.words:
            number = found.words[node].to_numpy()
            codes = self.forest.forms.codes[self.opening + number - 1]
            columns[f"{node}.form"] = forms[np.where(number > 0, codes, 0)]
        values = found.values.drop(columns=list(columns), errors="ignore")
        return pd.concat([pd.DataFrame(columns), values], axis=1)

    def _numbers_said(self) -> np.ndarray:
        said, previous = np.full(len(self.numbers), "", object), np.zeros(len(self.numbers), int)
        digits = np.arange(self.numbers.max(initial=0) + 1).astype(str).astype(object)
        for number in self.numbers.T:
            is_new = number > previous
            said[is_new & (previous > 0)] += " "
            said[is_new] += digits[number[is_new]]
            previous = number
        return said

    def _marked(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """With brackets around each token that holds a matched word."""
        surface, marked, reached = self.surface, np.full(len(start), "", object), start.copy()
        for number in self.numbers.T:
            words = self.opening + number - 1
            rows = np.flatnonzero((number > 0) & (surface.starts[words] >= reached))
            starts, ends = surface.starts[words[rows]], surface.ends[words[rows]]
            token = "[" + surface.between(starts, ends) + "]"
            marked[rows] += surface.between(reached[rows], starts) + token
            reached[rows] = ends
        return marked + surface.between(reached, end)

    def neighbours(self, side: str) -> list[str]:
        """For sorting: the tokens to the `left` or `right`, from the nearest."""
        tokens, starts = list(map(folded, self.surface.tokens)), self.surface.starts
        if side == "left":
            ends = np.searchsorted(starts, starts[self.first])
            runs = (tokens[a:b][::-1] for a, b in zip(self.opening, ends, strict=True))
        else:
            runs = (tokens[a + 1 : b + 1] for a, b in zip(self.last, self.closing, strict=True))
        return ["\t".join(filter(None, run)) for run in runs]


def folded(text: str) -> str:
    """For sorting, where a capital is its small letter, and an accented one is near it."""
    return normalize("NFD", text.casefold())


def context_of(table: pd.DataFrame, design: Design, n_sentences: int) -> pd.DataFrame:
    """The sentences `before` and `after` each match, in its document.

    They come from the text as it was read, since `where` and `by` take sentences out of it.
    """
    context = pd.DataFrame("", table.index, CONTEXT, object)
    wanted = list(zip(table["path"], table["line"], table["sentence_id"], strict=True))
    for name, sentences in design.inputs.catalogues.items():
        near = np.flatnonzero(np.isin(sentences.lines, table["line"]))
        some = sentences[near]
        places = zip(some.paths, some.lines.tolist(), some.ids, strict=True)
        tree_at = dict(zip(places, near.tolist(), strict=True))
        trees = np.array([tree_at.get(place, -1) for place in wanted], np.int64)
        is_here = trees >= 0
        if name in design.corpora and not design.are_groups:
            is_here &= (table["corpus"] == name).to_numpy()
        if is_here.any():
            documents = _documents(sentences, design.options.documents)
            context[is_here] = _around(sentences, documents, trees[is_here], n_sentences)
    return context


def _documents(sentences: Catalogue, selector: str | None) -> np.ndarray:
    if selector and selector.strip().lower() != "none":
        with suppress(UdshapeError):  # one corpus may lack the key
            return with_documents(sentences, selector).documents
    return sentences.documents


def _around(
    sentences: Catalogue, documents: np.ndarray, trees: np.ndarray, most: int
) -> np.ndarray:
    runs = np.cumsum(changes(documents) | changes(sentences.files))
    first = np.maximum(trees - most, np.searchsorted(runs, runs[trees]))
    last = np.minimum(trees + most, np.searchsorted(runs, runs[trees], "right") - 1)
    edges = np.bincount(first, minlength=len(runs) + 1) - np.bincount(
        last + 1, minlength=len(runs) + 1
    )
    shown = np.flatnonzero(np.cumsum(edges))
    first, trees, last = np.searchsorted(shown, [first, trees, last])
    surface = Surface(forest := sentences.part(shown))
    starts, ends = surface.starts[forest.offsets[:-1]], surface.ends[forest.offsets[1:] - 1]
    before = surface.between(starts[first], np.maximum(starts[trees] - 1, 0))
    return np.column_stack([before, surface.between(ends[trees] + 1, ends[last])])
