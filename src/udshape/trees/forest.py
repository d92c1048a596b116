"""A corpus of dependency trees, held in flat arrays."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from udshape.errors import UdshapeError

MAX_SENTENCE_WORDS = 1000

# One value a tree. Words, tags and relations are joined by tabs, and "" where unknown.
SENTENCE_COLUMNS = ("ids", "words", "tags", "relations", "paths", "lines")


@dataclass(frozen=True)
class Rejected:
    """A sentence that is no tree; `line` is its first line."""

    path: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}: {self.reason}"


class Sentence(NamedTuple):
    """One tree on its way into a `Forest`."""

    heads: Sequence[int]
    id: str
    words: str = ""
    tags: str = ""
    relations: str = ""
    path: str = ""
    line: int = 0


def why_no_tree(heads: Sequence[int]) -> str | None:
    """The reason that 1-based `heads` are no tree, or None if they are one."""
    if not heads:
        return "no words"
    if min(heads) < 0 or max(heads) > len(heads):
        return f"HEAD out of range in a sentence of {len(heads)} words"
    if (roots := heads.count(0)) != 1:
        return "more than one root" if roots else "no root"
    # Climb from each word; meeting this climb's own trail is a cycle.
    trail = [-1] + [0] * len(heads)
    for start, word in enumerate(heads, 1):
        if not trail[start]:
            trail[start] = start
            while not trail[word]:
                trail[word] = start
                word = heads[word - 1]
            if trail[word] == start:
                return f"cycle through word {word}"
    return None


def offsets_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@dataclass(frozen=True, eq=False, repr=False)
class Forest:
    """Tree `i` has the heads `heads[offsets[i]:offsets[i + 1]]`: 1-based, 0 for the root."""

    heads: np.ndarray
    offsets: np.ndarray
    ids: np.ndarray
    words: np.ndarray
    tags: np.ndarray
    relations: np.ndarray
    paths: np.ndarray
    lines: np.ndarray
    rejected: list[Rejected] = field(default_factory=list)

    @classmethod
    def from_heads(cls, trees: Iterable[Iterable[int]]) -> Forest:
        """Trees without words, such as `[[2, 0, 2], [0, 1]]`. Anything else is an error."""
        sentences = []
        for number, tree in enumerate(trees, 1):
            try:
                heads = list(map(operator.index, tree))
            except TypeError:
                raise UdshapeError(f"Tree {number}: expected a list of whole numbers") from None
            if len(heads) > MAX_SENTENCE_WORDS:
                raise UdshapeError(f"Tree {number}: over the limit of {MAX_SENTENCE_WORDS:,} words")
            if reason := why_no_tree(heads):
                raise UdshapeError(f"Tree {number}: {reason}")
            sentences.append(Sentence(heads, str(number)))
        return cls.from_sentences(sentences)

    @classmethod
    def from_sentences(cls, read: Sequence[Sentence | Rejected]) -> Forest:
        """Pack sentences that are known to be trees, with those that were rejected."""
        sentences = [sentence for sentence in read if isinstance(sentence, Sentence)]
        rejected = [sentence for sentence in read if isinstance(sentence, Rejected)]
        heads, *texts, lines = zip(*sentences, strict=True) if sentences else [()] * 7
        ids, words, tags, relations, paths = (np.array(text, dtype=object) for text in texts)
        flat = np.fromiter(chain.from_iterable(heads), np.int16)
        offsets = offsets_of(list(map(len, heads)))
        numbers = np.array(lines, np.int64)
        return cls(flat, offsets, ids, words, tags, relations, paths, numbers, rejected)

    @classmethod
    def from_arrays(cls, heads: np.ndarray, offsets: np.ndarray, name: str) -> Forest:
        """Wrap generated trees, with the ids `name-1`, `name-2` and so on."""
        n_trees = len(offsets) - 1
        ids = np.array([f"{name}-{number + 1}" for number in range(n_trees)], dtype=object)
        blank = np.full(n_trees, "", dtype=object)
        return cls(heads, offsets, ids, blank, blank, blank, blank, np.zeros(n_trees, np.int64))

    @classmethod
    def concatenate(cls, forests: Sequence[Forest]) -> Forest:
        return cls(
            offsets=offsets_of(np.concatenate([forest.lengths for forest in forests])),
            rejected=[sentence for forest in forests for sentence in forest.rejected],
            **{
                name: np.concatenate([getattr(forest, name) for forest in forests])
                for name in ("heads", *SENTENCE_COLUMNS)
            },
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Forest of {len(self):,} trees, {len(self.rejected):,} sentences rejected>"

    def __getitem__(self, chosen: int | slice | Sequence[int] | np.ndarray) -> Forest:
        """The trees at a slice, indices or a boolean mask, as a forest."""
        index = chosen if isinstance(chosen, slice) else np.atleast_1d(chosen)
        if isinstance(index, np.ndarray) and not index.size:
            index = slice(0)
        lengths = self.lengths[index]
        offsets = offsets_of(lengths)
        nodes = np.repeat(self.offsets[:-1][index] - offsets[:-1], lengths) + np.arange(offsets[-1])
        columns = {name: getattr(self, name)[index] for name in SENTENCE_COLUMNS}
        return Forest(self.heads[nodes], offsets, **columns)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def to_lists(self) -> list[list[int]]:
        heads = self.heads.tolist()
        return [heads[start:end] for start, end in pairwise(self.offsets.tolist())]

    def up_to(self, max_words: int) -> Forest:
        """The trees of at most `max_words` words."""
        fits = self.lengths <= max_words
        return self if fits.all() else replace(self[fits], rejected=self.rejected)

    def text(self, tree: int, mark: int | None = None) -> str:
        """A sentence, with the word at `mark` in brackets. Without words: its id and heads."""
        words, label = self.words[tree].split("\t"), ""
        if not self.words[tree].strip("_\t"):
            words = list(map(str, self.heads[self.offsets[tree] : self.offsets[tree + 1]]))
            label = f"{self.ids[tree]}, heads "
        if mark is not None:
            words[mark] = f"[{words[mark]}]"
        return label + " ".join(words)

    def sentence_keys(self) -> np.ndarray:
        """A hash of id and words: equal where two corpora hold the same sentence."""
        digests = b"".join(
            blake2b(f"{id_}\n{length}\n{words}".encode(), digest_size=8).digest()
            for id_, length, words in zip(self.ids, self.lengths.tolist(), self.words, strict=True)
        )
        return np.frombuffer(digests, "<i8")

    def distinct_shapes(self) -> tuple[np.ndarray, np.ndarray]:
        """`first, inverse` such that `self[first][inverse]` has the heads of `self`."""
        raw, seen = self.heads.tobytes(), dict[bytes, int]()
        bounds = pairwise((self.offsets * self.heads.itemsize).tolist())
        inverse = np.array([seen.setdefault(raw[a:b], len(seen)) for a, b in bounds], np.int64)
        return np.unique(inverse, return_index=True)[1], inverse
