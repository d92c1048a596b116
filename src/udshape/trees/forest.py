"""A corpus of dependency trees, held in flat arrays."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from itertools import pairwise
from typing import Any

import numpy as np

from udshape.errors import UdshapeError
from udshape.trees.groups import apart_by_file, blanks, groups_of, places_by_value
from udshape.trees.heads import offsets_of
from udshape.trees.labels import Labels

# Arrays with one value a tree.
SENTENCE_COLUMNS = ("ids", "words", "documents", "paths", "lines")


@dataclass(frozen=True)
class Rejected:
    """A sentence that is no tree; `line` is its first line."""

    path: str
    line: int
    reason: str
    # If it opens a document, its comments may hold for the sentences that follow.
    document: str = field(default="", compare=False, repr=False)
    comments: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}: {self.reason}"


@dataclass(frozen=True, eq=False, repr=False)
class Forest:
    """Tree `i` has the heads `heads[offsets[i]:offsets[i + 1]]`: 1-based, 0 for the root.

    The labels have one code a word. The other arrays, and each of the `comments`, have one value
    a tree, which is "" where unknown. A tree's `words` are joined by tabs.
    """

    heads: np.ndarray
    offsets: np.ndarray
    tag_labels: Labels
    relation_labels: Labels
    ids: np.ndarray
    words: np.ndarray
    documents: np.ndarray
    paths: np.ndarray
    lines: np.ndarray
    comments: Mapping[str, np.ndarray] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)

    @classmethod
    def from_heads(cls, trees: Iterable[Iterable[int]]) -> Forest:
        """Trees without words, such as `[[2, 0, 2], [0, 1]]`. Anything else is an error."""
        from udshape.formats.word_rows import Sentence, pack_sentences

        sentences = []
        for number, tree in enumerate(trees, 1):
            try:
                heads = list(map(operator.index, tree))
            except TypeError:
                raise UdshapeError(f"Tree {number}: expected a list of whole numbers") from None
            sentences.append(Sentence(heads, str(number), line=number))
        forest = pack_sentences(sentences)
        if forest.rejected:
            raise UdshapeError(f"Tree {forest.rejected[0].line}: {forest.rejected[0].reason}")
        return replace(forest, lines=np.zeros_like(forest.lines))

    @classmethod
    def from_frame(
        cls, frame: Any, *, documents: str | None = None, join_roots: bool = False
    ) -> Forest:
        """The trees of a pandas or Arrow table, with one row a word or lists in one row a sentence.

        Columns are known by their names, as in a file, and the options are those of `read_trees`.
        A sentence that is no tree is listed in `rejected`, with its row as its line.
        """
        from udshape.formats.rejected import requiring_trees
        from udshape.formats.word_rows import pack
        from udshape.formats.word_tables.frames import frame_rows
        from udshape.trees.documents import gather

        chunks = (pack(rows, join_roots=join_roots) for rows in frame_rows(frame, "The frame"))
        return gather(requiring_trees(chunks, strict=False), documents)

    @classmethod
    def from_arrays(cls, heads: np.ndarray, offsets: np.ndarray, name: str) -> Forest:
        """Wrap generated trees, with the ids `name-1`, `name-2` and so on."""
        n_trees, unlabelled = len(offsets) - 1, Labels.absent(len(heads))
        ids = np.array([f"{name}-{number + 1}" for number in range(n_trees)], dtype=object)
        blank, lines = blanks(n_trees), np.zeros(n_trees, np.int64)
        return cls(heads, offsets, unlabelled, unlabelled, ids, blank, blank, blank, lines)

    @classmethod
    def concatenate(cls, forests: Sequence[Forest]) -> Forest:
        """Documents of different files stay apart, even where their ids are equal."""
        columns = {
            name: np.concatenate([getattr(forest, name) for forest in forests])
            for name in ("heads", *SENTENCE_COLUMNS)
        }
        columns["documents"] = apart_by_file(columns["documents"], columns["paths"])
        keys = dict.fromkeys(key for forest in forests for key in forest.comments)
        return cls(
            offsets=offsets_of(np.concatenate([forest.lengths for forest in forests])),
            tag_labels=Labels.concatenate([forest.tag_labels for forest in forests]),
            relation_labels=Labels.concatenate([forest.relation_labels for forest in forests]),
            comments={
                key: np.concatenate([f.comments.get(key, blanks(len(f))) for f in forests])
                for key in keys
            },
            rejected=[sentence for forest in forests for sentence in forest.rejected],
            **columns,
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
        words = np.repeat(self.offsets[:-1][index] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return Forest(
            self.heads[words],
            offsets,
            self.tag_labels[words],
            self.relation_labels[words],
            comments={key: values[index] for key, values in self.comments.items()},
            **{name: getattr(self, name)[index] for name in SENTENCE_COLUMNS},
        )

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def tags(self) -> np.ndarray:
        """For each tree, its tags joined by tabs."""
        return self.tag_labels.joined(self.offsets)

    @cached_property
    def relations(self) -> np.ndarray:
        """For each tree, its relations joined by tabs."""
        return self.relation_labels.joined(self.offsets)

    def tree_of_word(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), self.lengths)

    def to_lists(self) -> list[list[int]]:
        heads = self.heads.tolist()
        return [heads[start:end] for start, end in pairwise(self.offsets.tolist())]

    def up_to(self, max_words: int) -> Forest:
        """The trees of at most `max_words` words."""
        fits = self.lengths <= max_words
        return self if fits.all() else replace(self[fits], rejected=self.rejected)

    def split(self, by: str) -> dict[str, Forest]:
        """The trees in groups, by a comment's `KEY` or by `KEY=PATTERN`.

        With a pattern, the group is what it matches in the value. Trees in no group are left out.
        """
        groups = places_by_value(groups_of(self, by))
        return {name: self[trees] for name, trees in groups.items() if name}

    def text(self, tree: int, mark: int | Sequence[int] | None = None) -> str:
        """A sentence, with the words at `mark` in brackets. Without words: its id and heads."""
        words, label = self.words[tree].split("\t"), ""
        if not has_words(self.words[tree]):
            words = list(map(str, self.heads[self.offsets[tree] : self.offsets[tree + 1]]))
            label = f"{self.ids[tree]}, heads "
        for place in () if mark is None else np.atleast_1d(mark):
            words[place] = f"[{words[place]}]"
        return label + " ".join(words)

    def shapes(self) -> list[bytes]:
        """For each tree, its heads as bytes."""
        raw = self.heads.astype("<i2").tobytes()
        return [raw[start:end] for start, end in pairwise((2 * self.offsets).tolist())]

    def sentence_keys(self) -> np.ndarray:
        """A hash of id and words, or without words of id and heads."""
        digests = []
        for id_, words, shape in zip(self.ids, self.words, self.shapes(), strict=True):
            content = words.encode() if has_words(words) else shape
            described = f"{id_}\n{len(shape) // 2}\n".encode() + content
            digests.append(blake2b(described, digest_size=8).digest())
        return np.frombuffer(b"".join(digests), "<i8")

    def distinct_shapes(self) -> tuple[np.ndarray, np.ndarray]:
        """`first, inverse` such that `self[first][inverse]` has the heads of `self`."""
        seen: dict[bytes, int] = {}
        inverse = np.array([seen.setdefault(shape, len(seen)) for shape in self.shapes()], np.int64)
        return np.unique(inverse, return_index=True)[1], inverse


def has_words(words: str) -> bool:
    """Some treebanks cannot publish their text, and have `_` for every word."""
    return bool(words.strip("_\t"))
