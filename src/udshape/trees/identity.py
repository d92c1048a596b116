"""What a sentence is recognised by."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller
from typing import Any
from unicodedata import normalize

import numpy as np

from udshape.trees.catalogue import INDEX, Catalogue
from udshape.trees.columns import ALL, Column, chosen, joined, slices
from udshape.trees.forest import Forest, has_words
from udshape.trees.hashing import by_tree, hashes, mixed
from udshape.trees.heads import offsets_of
from udshape.trees.shelf import Shelf

_HASHES = ("ids", "words", "letters", "shapes", "analyses")


def folded(written: Iterable[str]) -> Iterator[str]:
    """Sentences in lower case, with one spelling of each letter."""
    return map(partial(normalize, "NFC"), map(str.casefold, written))


def _hash(name: str, doc: str) -> Any:
    return property(lambda identity: identity.columns[name](ALL), doc=doc)


@dataclass(frozen=True)
class Identity:
    """Hashes of each sentence. They are fetched anew at each use, and take no memory between."""

    sentences: Catalogue
    columns: Mapping[str, Column[np.ndarray]]
    has_text: bool  # false where the words are blanks or placeholders

    ids = _hash("ids", "Of the sentence's id.")
    words = _hash("words", "Of its words, in lower case.")
    letters = _hash("letters", "Of its text, however that is cut into words.")
    shapes = _hash("shapes", "Of its heads.")
    analyses = _hash("analyses", "Of its heads, tags and relations.")

    @classmethod
    def of(cls, trees: Forest | Catalogue) -> Identity:
        sentences = Catalogue.of(trees)
        stored = stored_names(sentences)
        if sentences.index.keys() >= {*stored.values()}:
            columns = {name: sentences.index[stored[name]] for name in _HASHES}
        else:
            columns = _hashed(sentences)
        return cls(sentences, columns, _has_text(sentences))

    def __len__(self) -> int:
        return len(self.sentences)

    def __getitem__(self, trees: np.ndarray) -> Identity:
        trees = trees.astype(np.min_scalar_type(-len(self) - 1))
        columns = {name: chosen(each, trees) for name, each in self.columns.items()}
        return replace(self, sentences=self.sentences[trees], columns=columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return Identity.of, (self.sentences,)

    @property
    def lengths(self) -> np.ndarray:
        return self.sentences.lengths

    @property
    def contents(self) -> np.ndarray:
        return mixed(self.words, self.analyses)

    def written(self, trees: np.ndarray) -> Iterator[str]:
        """The words of these sentences as they are compared, with tabs between them."""
        words = self.sentences.texts("words")
        return (text for run in slices(len(trees)) for text in folded(words(trees[run])))


def stored_names(sentences: Catalogue) -> dict[str, str]:
    """What a stored file calls each hash. That of the analysis says which tags are in it."""
    names = {name: INDEX + name for name in _HASHES}
    return names | {"analyses": f"{INDEX}analyses with {sentences.tag_column}"}


def _hashed(sentences: Catalogue) -> dict[str, Column[np.ndarray]]:
    shelf = Shelf()

    def of_part(part: Forest, _: slice) -> dict[str, Column[np.ndarray]]:
        return {name: shelf.column(each) for name, each in _hashes_of(part).items()}

    pieces = list(sentences.map(of_part, "Looking for copies"))
    starts = offsets_of([trees.stop - trees.start for trees in sentences.parts])
    return {name: joined([piece[name] for piece in pieces], starts) for name in _HASHES}


def _hashes_of(part: Forest) -> dict[str, np.ndarray]:
    heads = labelled = part.heads.astype(np.int64)
    for labels in (part.tag_labels, part.relation_labels):
        labelled = mixed(labelled, hashes(labels.names).take(labels.codes))
    texts = list(folded(part.words))
    # Without the tabs first, most sentences have nothing left to split.
    letters = map("".join, map(str.split, map(methodcaller("replace", "\t", ""), texts)))
    found = {"ids": hashes(part.ids), "words": hashes(texts), "letters": hashes(letters)}
    return found | {
        "shapes": by_tree(heads, part.offsets),
        "analyses": by_tree(labelled, part.offsets),
    }


def _has_text(sentences: Catalogue) -> bool:
    """Placeholders such as w1, w2, w3 give one text for each length."""
    n_lengths, seen = np.count_nonzero(np.bincount(sentences.lengths)), set()
    for trees in sentences.parts:
        for text in folded(filter(has_words, sentences.texts("words")(trees))):
            seen.add(text)
            if len(seen) > n_lengths:
                return True
    return False
