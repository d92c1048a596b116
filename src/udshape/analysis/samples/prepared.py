"""A corpus made ready for comparing."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from udshape.analysis.samples.lengths import length_window
from udshape.analysis.samples.shared_sentences import Identity
from udshape.trees.forest import Forest
from udshape.trees.groups import numbered
from udshape.trees.punctuation import without_punctuation

if TYPE_CHECKING:
    from udshape.models.model import Model

# From two samples of a corpus's items to the matrix of their distances.
Costs = Callable[[Any, Any], np.ndarray]


@dataclass(frozen=True, eq=False)
class Prepared:
    """Sentences are recognised and scored by `whole`, and measured by `forest`.

    The two differ where punctuation is dropped. Only the `usable` trees are measured: those that
    fit the model or, in a study, those that it has not trained on.
    """

    name: str
    whole: Forest
    forest: Forest
    usable: np.ndarray
    vectors: np.ndarray | None = None
    model: str = ""

    @classmethod
    def of(cls, name: str, forest: Forest, *, drop_punctuation: bool = False) -> Prepared:
        measured = without_punctuation(forest, name) if drop_punctuation else forest
        return cls(name, forest, measured, np.ones(len(forest), bool))

    def embedded(self, model: Model, threads: int | None = None) -> Prepared:
        usable = self.usable & (self.forest.lengths <= model.max_words)
        vectors = np.zeros((len(usable), model.width), np.float32)
        vectors[usable] = model.embed(self.forest[usable], threads)
        return replace(self, usable=usable, vectors=vectors, model=model.hash)

    def subset(self, trees: np.ndarray) -> Prepared:
        vectors = None if self.vectors is None else self.vectors[trees]
        whole, forest = self.whole[trees], self.forest[trees]
        return Prepared(self.name, whole, forest, self.usable[trees], vectors, self.model)

    def __len__(self) -> int:
        return int(self.usable.sum())

    @property
    def lengths(self) -> np.ndarray:
        return self.forest.lengths

    def items(self, trees: np.ndarray) -> Forest | np.ndarray:
        """What a ground distance takes: the vectors if there are any, and else the trees."""
        return self.forest[trees] if self.vectors is None else self.vectors[trees]

    def allows(self, lengths: str) -> np.ndarray:
        """For each tree, whether it is usable and within the length control's window."""
        if not (window := length_window(lengths)):
            return self.usable
        return self.usable & (self.lengths >= window[0]) & (self.lengths <= window[1])

    def eligible(self, lengths: str = "all") -> np.ndarray:
        return np.flatnonzero(self.allows(lengths))

    @cached_property
    def identity(self) -> Identity:
        return Identity.of(self.whole)

    @cached_property
    def document_numbers(self) -> np.ndarray:
        """The sentences of a file that are in no document count as one more."""
        forest = self.whole
        return numbered(np.where(forest.documents == "", "\0" + forest.paths, forest.documents))[0]

    @cached_property
    def rank(self) -> tuple[int, bytes]:
        """Orders two corpora by content, so that neither names nor places affect a result."""
        forest = self.whole
        digest = hashlib.sha256(forest.heads.tobytes() + forest.offsets.tobytes())
        digest.update(self.document_numbers.tobytes() + "\n".join(forest.words).encode())
        for labels in (forest.tag_labels, forest.relation_labels):
            used = np.flatnonzero(np.bincount(labels.codes))
            digest.update("\t".join(labels.names[code] for code in used).encode())
            digest.update(np.searchsorted(used, labels.codes).tobytes())
        return -len(forest), digest.digest()
