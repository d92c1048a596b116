"""A corpus of dependency trees, held in flat arrays."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import pairwise
from typing import Any, Self

import numpy as np

from udshape.errors import UdshapeError
from udshape.parallel import cached_property
from udshape.trees.arcs import tree_svg
from udshape.trees.columns import ALL, at, mapped, only, overlaid
from udshape.trees.groups import (
    apart_by_file,
    blanks,
    grouped,
    numbered,
    places_by_value,
)
from udshape.trees.heads import (
    MAX_SENTENCE_WORDS,
    TOO_LONG,
    offsets_of,
    runs,
    why_no_tree,
    word_places,
)
from udshape.trees.labels import Labels
from udshape.trees.sentences import Rejected, Sentences, Texts

WORDS_AT_A_TIME = 2**21
_STRUCTURE = re.compile(r"#\s*(sent_id|newdoc|newpar)")


@dataclass(frozen=True, eq=False, repr=False)
class Forest(Sentences):
    """Tree `i` has the heads `heads[offsets[i]:offsets[i + 1]]`: 1-based, 0 for the root.

    `word_columns` have one code a word, under CoNLL-U's names in lower case; one that the input
    lacks is left out. `sentence_columns` and `comments` have one value a tree, "" where unknown.
    Where the user named the documents, the column `newdocs` keeps those that the file marks.
    `comment_lines` and `empty_nodes` have a sentence's lines of CoNLL-U as they were written.
    """

    heads: np.ndarray
    offsets: np.ndarray
    word_columns: Mapping[str, Labels]
    sentence_columns: Mapping[str, np.ndarray]
    comments: Mapping[str, np.ndarray] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)
    name: str = ""  # of a group, as results call it
    tags_from: str = ""  # of a part, the `tag_column` of its whole

    @classmethod
    def from_heads(cls, trees: Iterable[Iterable[int]]) -> Self:
        """Trees without words, such as `[[2, 0, 2], [0, 1]]`. Anything else is an error."""
        heads, lengths = list[int](), []
        for number, tree in enumerate(trees, 1):
            try:
                its_heads = list(map(operator.index, tree))
            except TypeError:
                raise UdshapeError(f"Tree {number}: expected a list of whole numbers") from None
            if fault := TOO_LONG if len(its_heads) > MAX_SENTENCE_WORDS else why_no_tree(its_heads):
                raise UdshapeError(f"Tree {number}: {fault}")
            heads += its_heads
            lengths.append(len(its_heads))
        return cls.from_arrays(np.array(heads, np.int16), offsets_of(lengths))

    @classmethod
    def from_arrays(cls, heads: np.ndarray, offsets: np.ndarray, name: str = "") -> Self:
        """Wrap generated trees, with the ids `name-1`, `name-2` and so on."""
        n_trees, prefix = len(offsets) - 1, f"{name}-" if name else ""
        columns = dict.fromkeys(("words", "documents", "paths"), blanks(n_trees))
        columns["ids"] = np.array([f"{prefix}{number + 1}" for number in range(n_trees)], object)
        return cls(heads, offsets, {}, columns | {"lines": np.zeros(n_trees, np.int64)})

    @classmethod
    def concatenate(cls, forests: Sequence[Forest]) -> Self:
        """Documents of different files stay apart, unless the user named them."""
        whole = cls.joined(forests)
        columns = whole.sentence_columns
        marked = {"newdocs" if "newdocs" in columns else "documents", "paragraphs"} & {*columns}
        return whole.with_columns(**{n: apart_by_file(whole.texts(n), whole.paths) for n in marked})

    @classmethod
    def joined(cls, forests: Sequence[Forest]) -> Self:
        """One after the other, as they are."""
        names = dict.fromkeys(name for forest in forests for name in forest.word_columns)
        return cls(
            np.concatenate([forest.heads for forest in forests]),
            offsets_of(np.concatenate([forest.lengths for forest in forests])),
            {name: Labels.concatenate([f.column(name) for f in forests]) for name in names},
            _joined(forests, [forest.sentence_columns for forest in forests]),
            _joined(forests, [forest.comments for forest in forests]),
            [sentence for forest in forests for sentence in forest.rejected],
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Forest of {len(self):,} trees, {len(self.rejected):,} sentences rejected>"

    def _repr_svg_(self) -> str | None:
        """A notebook draws `forest[i]`."""
        if len(self) != 1:
            return None
        labels = (each.to_list() for each in (self.forms, self.tag_labels, self.relation_labels))
        return tree_svg(self.heads.tolist(), *labels)

    def __getitem__(self, chosen: int | slice | Sequence[int] | np.ndarray) -> Self:
        """The trees at a slice, indices or a boolean mask, as a forest."""
        index = chosen if isinstance(chosen, slice) else np.atleast_1d(chosen)
        if isinstance(index, np.ndarray) and not index.size:
            index = slice(0)
        words = word_places(self.offsets, index)
        return type(self)(
            self.heads[words],
            offsets_of(self.lengths[index]),
            mapped(self.word_columns, lambda labels: labels[words]),
            mapped(self.sentence_columns, lambda values: values[index]),
            mapped(self.comments, lambda values: values[index]),
            tags_from=self.tags_from,
        )

    def loaded(self) -> Self:
        """With every column in memory, and no tie to where it was read from."""
        names = ("word_columns", "sentence_columns", "comments")
        columns: dict[str, Any] = {name: dict(getattr(self, name)) for name in names}
        return replace(self, **columns)

    def column(self, name: str) -> Labels:
        """A word column, which is blank if the input lacks it."""
        found = self.word_columns.get(name)
        return Labels.absent(len(self.heads)) if found is None else found

    def with_columns(self, **columns: Labels | np.ndarray | Texts) -> Self:
        """A copy in which these word or sentence columns are replaced or added."""
        of_words = {name: each for name, each in columns.items() if isinstance(each, Labels)}
        of_trees = {
            name: each(ALL) if callable(each) else each
            for name, each in columns.items()
            if not isinstance(each, Labels)
        }
        return replace(
            self,
            word_columns=overlaid(self.word_columns, of_words),
            sentence_columns=overlaid(self.sentence_columns, of_trees),
        )

    def texts(self, name: str) -> Texts:
        return lambda rows: self.sentence_columns[name][rows]

    def comment(self, key: str) -> Texts:
        return lambda rows: self.comments[key][rows]

    def commented(self, comments: Mapping[str, Texts]) -> Self:
        return replace(self, comments=overlaid(self.comments, dict(at(comments, ALL))))

    @cached_property
    def tag_column(self) -> str:
        """UPOS, unless the words have XPOS alone."""
        if self.tags_from:
            return self.tags_from
        return "xpos" if not self.column("upos").known and self.column("xpos").known else "upos"

    @property
    def tag_labels(self) -> Labels:
        return self.column(self.tag_column)

    @property
    def relation_labels(self) -> Labels:
        return self.column("deprel")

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

    def without_columns(self, *names: str) -> Self:
        kept = [name for name in self.word_columns if name not in names]
        return replace(self, word_columns=only(self.word_columns, kept), tags_from="")

    def with_comments(self, keys: Iterable[str]) -> Self:
        """Without the other comments, which may be private. `text` only repeats the words."""
        wanted = {"text", *keys}
        forest = replace(
            self, comments=only(self.comments, filter(wanted.__contains__, self.comments))
        )
        if "comment_lines" not in self.sentence_columns:
            return forest

        def kept(lines: str) -> str:
            own = (
                line
                for line in lines.split("\n")
                if _STRUCTURE.match(line) or key_of(line) in wanted
            )
            return lines and "\n".join(own) + "\n"

        lines = np.array(list(map(kept, self.sentence_columns["comment_lines"])), object)
        return forest.with_columns(comment_lines=lines)

    @cached_property
    def forms(self) -> Labels:
        """The words as a column; `_` where the input has none."""
        parts = runs(self.offsets, WORDS_AT_A_TIME) or [(0, 0)]
        return Labels.concatenate([_forms(self.words[a:b], self.lengths[a:b]) for a, b in parts])

    @cached_property
    def token_lengths(self) -> np.ndarray:
        """For each word, the words of the token that it starts; 0 within a multiword token."""
        spans = self.column("multiword_length")
        lengths = np.array([int(name or 1) for name in spans.names])[spans.codes]
        starts, within = np.flatnonzero(lengths > 1), np.zeros(len(lengths) + 1, np.int64)
        within[starts + 1] += 1
        within[starts + lengths[starts]] -= 1
        return np.where(np.cumsum(within)[:-1] > 0, 0, lengths)

    def word_lines(self, words: np.ndarray) -> np.ndarray:
        """The line of each of these words in its CoNLL-U file; in other files, its sentence's."""
        trees = np.searchsorted(self.offsets, words, "right") - 1
        comments = self.sentence_columns.get("comment_lines", blanks(len(self)))[trees]
        empty_nodes = self.sentence_columns.get("empty_nodes", blanks(len(self)))[trees]
        ranges, places = offsets_of(self.token_lengths > 1), words - self.offsets[trees]
        before = places + ranges[words + 1] - ranges[self.offsets[trees]]
        before += np.array([lines.count("#") and lines.count("\n") for lines in comments], np.int64)
        for n in np.flatnonzero(empty_nodes != ""):
            before[n] += sum(
                int(line.partition(".")[0]) <= places[n] for line in empty_nodes[n].split("\n")
            )
        return self.lines[trees] + before * (comments != "")

    def tree_of_word(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), self.lengths)

    def to_lists(self) -> list[list[int]]:
        heads = self.heads.tolist()
        return [heads[start:end] for start, end in pairwise(self.offsets.tolist())]

    def up_to(self, max_words: int) -> Self:
        """The trees of at most `max_words` words."""
        fits = self.lengths <= max_words
        return self if fits.all() else replace(self[fits], rejected=self.rejected)

    @cached_property
    def keys(self) -> dict[str, np.ndarray]:
        """What the trees can be grouped by, with each tree's value."""
        return dict(self.key_columns)

    def split(self, by: str) -> dict[str, Self]:
        """The trees in groups, by a comment's `KEY` or by `KEY=PATTERN`.

        With a pattern, the group is what it matches in the value. Trees in no group are left out.
        """
        groups = places_by_value(grouped(self.keys, by))
        return {name: replace(self[trees], name=name) for name, trees in groups.items() if name}

    def text(self, tree: int, mark: int | Sequence[int] | None = None) -> str:
        """A sentence, with the words at `mark` in brackets. Without words: its id and heads."""
        tree = range(len(self))[tree]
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
        inverse = numbered(self.shapes())[0]
        return np.unique(inverse, return_index=True)[1], inverse


def _forms(sentences: np.ndarray, lengths: np.ndarray) -> Labels:
    import pyarrow as pa  # planning a study does without
    import pyarrow.compute as pc

    words = pa.array(sentences, pa.large_string())
    if not all(sentences):
        unknown = ["\t".join("_" * length) for length in lengths.tolist()]
        words = pc.if_else(pc.equal(words, ""), pa.array(unknown, pa.large_string()), words)
    encoded = pc.split_pattern(words, "\t").flatten().dictionary_encode()
    return Labels.of(encoded.indices.to_numpy(), encoded.dictionary.to_pylist())


def _joined(
    forests: Sequence[Forest], columns: Sequence[Mapping[str, np.ndarray]]
) -> dict[str, np.ndarray]:
    """`columns` has each forest's. Where one lacks a column, its trees are blank in it."""
    parts = list(zip(forests, columns, strict=True))
    return {
        name: np.concatenate([own[name] if name in own else blanks(len(f)) for f, own in parts])
        for name in dict.fromkeys(name for own in columns for name in own)
    }


def key_of(comment: str) -> str:
    return comment.lstrip("#").partition("=")[0].strip()


def has_words(words: str) -> bool:
    """Some treebanks cannot publish their text, and have `_` for every word."""
    return bool(words.strip("_\t"))
