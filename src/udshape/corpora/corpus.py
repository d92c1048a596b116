"""A corpus made ready for comparing."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from udshape.corpora.options import length_window
from udshape.trees.catalogue import Catalogue
from udshape.trees.forest import Forest
from udshape.trees.groups import grouped, numbered_pairs
from udshape.trees.identity import Identity
from udshape.trees.labels import BLANKS
from udshape.trees.punctuation import without_punctuation
from udshape.trees.units import Units, identity_of, units_of

if TYPE_CHECKING:
    from udshape.models.model import Model

# From two samples of a corpus's items to the matrix of their distances.
Costs = Callable[[Any, Any], np.ndarray]
LABEL_COLUMNS = ("upos", "xpos", "deprel")
MOST_EMBEDDED = 100_000  # trees; of a larger corpus, the samples take fewer
_MOST_BLANK = 0.01  # of the words


@dataclass(frozen=True, eq=False)
class Corpus:
    """Sentences are recognised and scored as they were read, and compared as they are `measured`.

    The two differ where punctuation is dropped, or a kind of label is partly missing. Only the
    `usable` trees are measured: those that fit the model, and that it has not trained on.
    """

    name: str
    sentences: Catalogue
    bare: Catalogue  # without punctuation, if that is dropped
    usable: np.ndarray
    vectors: np.ndarray | None = None
    model: str = ""
    embed: Callable[[Forest], np.ndarray] | None = None  # for a corpus too large to embed whole
    pair_by: str | None = None  # the key that its documents are named by, if they are in pairs
    controls: np.ndarray | None = None  # for each tree, its values of the keys that are held fixed

    @classmethod
    def of(
        cls,
        name: str,
        trees: Forest | Catalogue,
        *,
        drop_punctuation: bool = False,
        pair_by: str | None = None,
        control: Sequence[str] | None = None,
    ) -> Corpus:
        sentences = Catalogue.of(trees)
        bare = without_punctuation(sentences, name) if drop_punctuation else sentences
        controls = None
        for values in (grouped(sentences.keys, key) for key in control or ()):
            controls = values if controls is None else _joined(controls, values)
        return cls(
            name, sentences, bare, np.ones(len(bare), bool), pair_by=pair_by, controls=controls
        )

    @property
    def measured(self) -> Catalogue:
        """Where some of the words lack a label, the gaps would pass for a difference of syntax."""

        def with_whole_columns() -> Catalogue:
            kept = [name for name in LABEL_COLUMNS if not has_gaps(self.bare, name)]
            return self.bare.without_columns(*self.bare.of_words.keys() - kept)

        return self.bare.kept("measured", with_whole_columns)

    @property
    def whole(self) -> Forest:
        """All the `sentences` in memory, for work that cannot go part by part."""
        return self.sentences.forest

    @property
    def forest(self) -> Forest:
        """The same for the `measured` ones."""
        return self.measured.forest

    def embedded(self, model: Model, threads: int | None = None) -> Corpus:
        usable = self.usable & (self.lengths <= model.max_words)
        found = replace(self, usable=usable, model=model.hash)
        if len(usable) > MOST_EMBEDDED:
            return replace(found, embed=partial(model.embed, threads=threads))
        vectors = np.zeros((len(usable), model.width), np.float32)
        vectors[usable] = model.embed(self.bare[usable].forest, threads)
        return replace(found, vectors=vectors)

    def subset(self, trees: np.ndarray) -> Corpus:
        sentences = self.sentences[trees]
        return replace(
            self,
            sentences=sentences,
            bare=sentences if self.bare is self.sentences else self.bare[trees],
            usable=self.usable[trees],
            vectors=None if self.vectors is None else self.vectors[trees],
            controls=None if self.controls is None else self.controls[trees],
        )

    def __len__(self) -> int:
        return int(self.usable.sum())

    @property
    def lengths(self) -> np.ndarray:
        return self.bare.lengths

    def items(self, trees: np.ndarray) -> Forest | np.ndarray:
        """What a ground distance takes: the vectors if there are any, and else the trees."""
        if self.vectors is not None:
            return self.vectors[trees]
        return self.embed(self.bare.part(trees)) if self.embed else self.measured.part(trees)

    def within(self, lengths: str) -> np.ndarray:
        """For each tree, whether it is within the length control's window."""
        shortest, longest = length_window(lengths) or (0, np.inf)
        return (self.lengths >= shortest) & (self.lengths <= longest)

    def allows(self, lengths: str) -> np.ndarray:
        return self.usable & self.within(lengths)

    def eligible(self, lengths: str = "all") -> np.ndarray:
        return np.flatnonzero(self.allows(lengths))

    @property
    def identity(self) -> Identity:
        return identity_of(self.sentences)

    @cached_property
    def units(self) -> Units:
        return units_of(self.sentences)

    @property
    def originals(self) -> tuple[np.ndarray, Identity]:
        """The sentences that are no copies, as they were read."""
        trees = np.sort(self.units.trees)
        return trees, self.identity if len(trees) == len(self.sentences) else self.identity[trees]

    @cached_property
    def n_copies(self) -> int:
        return len(self.sentences) - len(self.units.trees)

    def without(self, is_left_out: np.ndarray) -> Corpus:
        """The other trees. They keep their places, so no tree or vector is copied."""
        rest, units = replace(self, usable=self.usable & ~is_left_out), self.units
        is_kept = ~is_left_out[units.trees]
        vars(rest).update(
            units=Units(units.kind, units.trees[is_kept], units.numbers[is_kept]),
            n_copies=int((~is_left_out).sum() - is_kept.sum()),
        )
        return rest

    @cached_property
    def rank(self) -> tuple[int, bytes]:
        """Orders two corpora by content, so that neither names nor places affect a result."""
        contents, numbers = self.identity.contents[self.units.trees], self.units.numbers
        return -len(contents), hashlib.sha256(
            contents.tobytes() + numbers.astype(np.int64).tobytes()
        ).digest()


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    numbers, pairs = numbered_pairs(first, second)
    return np.array(list(map(", ".join, pairs)), object)[numbers]


def has_gaps(sentences: Catalogue, column: str) -> bool:
    n_words = int(sentences.lengths.sum())
    if column not in sentences.of_words:
        return n_words > 0
    census = sentences.census(column)
    if column == "deprel":
        return census.n_blank_dependents > _MOST_BLANK * (n_words - len(sentences))
    return census.count(BLANKS.__contains__) > _MOST_BLANK * n_words
