"""A corpus of any size: a few numbers for each sentence, and its words part by part."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from udshape.parallel import Once, cached_property, in_order
from udshape.progress import track
from udshape.trees import parts
from udshape.trees.census import Census
from udshape.trees.columns import (
    ALL,
    Column,
    Lazy,
    Rows,
    Unread,
    at,
    chosen,
    deferred,
    joined,
    split,
)
from udshape.trees.forest import Forest
from udshape.trees.groups import Keys, apart_by_file, numbered
from udshape.trees.heads import offsets_of, runs, word_places
from udshape.trees.labels import Labels
from udshape.trees.sentences import Rejected, Sentences, Texts
from udshape.trees.shelf import Shelf

T = TypeVar("T")
W = TypeVar("W", np.ndarray, Labels)
# A stored file may hold each sentence's hashes and its unit, in columns whose names start so.
INDEX = "index "
UNITS, COUNTS = f"{INDEX}unit", f"{INDEX}counts"
_MANY_NAMES = 256


@dataclass(frozen=True, eq=False, repr=False)
class Catalogue(Sentences):
    """It has the columns of a `Forest`, but fetches their values only when they are asked for.

    Choosing sentences or joining catalogues copies no word. Work on the words goes through `map`,
    and a few sentences are at hand as `catalogue[trees].forest`.
    """

    lengths: np.ndarray
    heads: Column[np.ndarray]
    of_words: Mapping[str, Column[Labels]]
    of_sentences: Mapping[str, Texts]
    of_comments: Mapping[str, Texts]
    index: Mapping[str, Texts] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)
    threads: int | None = None

    @classmethod
    def of(cls, trees: Forest | Catalogue, threads: int | None = None) -> Catalogue:
        """Of trees that are in memory, and stay there."""
        if isinstance(trees, Catalogue):
            return trees
        found = cls._of_piece(trees, None, threads)
        vars(found)["forest"] = trees
        return found

    @classmethod
    def shelved(cls, pieces: Iterable[Forest], threads: int | None = None) -> Self:
        """Of a stream of trees, which need not fit in memory."""
        shelf = Shelf()
        return cls.joined([cls._of_piece(piece, shelf, threads) for piece in _not_tiny(pieces)])

    @classmethod
    def _of_piece(cls, piece: Forest, shelf: Shelf | None, threads: int | None) -> Self:
        lengths = piece.lengths.astype(np.int32)
        offsets = partial(offsets_of, lengths) if shelf else lambda: piece.offsets

        def of_words(fetch: Callable[[], W]) -> Column[W]:
            return lambda rows: _trimmed(fetch()[word_places(offsets(), rows)])

        def of_sentences(columns: Mapping[str, np.ndarray]) -> dict[str, Texts]:
            return {name: partial(_at, fetch) for name, fetch in _kept(columns, shelf).items()}

        texts = of_sentences(piece.sentence_columns)
        return cls(
            lengths,
            of_words(_kept({"": piece.heads}, shelf)[""]),
            {name: of_words(fetch) for name, fetch in _kept(piece.word_columns, shelf).items()},
            {name: each for name, each in texts.items() if not name.startswith(INDEX)},
            of_sentences(piece.comments),
            {name: each for name, each in texts.items() if name.startswith(INDEX)},
            piece.rejected,
            threads,
        )

    @classmethod
    def joined(cls, pieces: Sequence[Catalogue]) -> Self:
        """One after the other. Where one lacks a column, its sentences are blank in it."""
        rejected = [sentence for piece in pieces for sentence in piece.rejected]
        pieces = [piece for piece in pieces if len(piece)] or pieces[:1]
        lengths = np.concatenate([piece.lengths for piece in pieces])
        starts = offsets_of(list(map(len, pieces)))

        def of_texts(own: Sequence[Mapping[str, Texts]]) -> dict[str, Texts]:
            blank: list[Texts] = [partial(_blanks, len(piece)) for piece in pieces]
            return {name: joined(each, starts) for name, each in _by_name(own, blank).items()}

        absent: list[Column[Labels]] = [partial(_absent, piece.lengths) for piece in pieces]
        labels = _by_name([piece.of_words for piece in pieces], absent)
        indexed = set(pieces[0].index).intersection(*(piece.index for piece in pieces))
        return cls(
            lengths,
            _joined_words([piece.heads for piece in pieces], starts, lengths),
            {name: _joined_words(each, starts, lengths) for name, each in labels.items()},
            of_texts([piece.of_sentences for piece in pieces]),
            of_texts([piece.of_comments for piece in pieces]),
            {name: joined([piece.index[name] for piece in pieces], starts) for name in indexed},
            rejected,
            pieces[0].threads,
        )

    @classmethod
    def concatenate(cls, catalogues: Sequence[Catalogue]) -> Self:
        """Documents of different files stay apart, unless the user named them."""
        return cls.joined(catalogues).with_files_apart()

    def with_files_apart(self) -> Self:
        marked = "newdocs" if "newdocs" in self.of_sentences else "documents"
        changed = {
            name: deferred(partial(_apart, self.texts(name), self.texts("paths")))
            for name in {marked, "paragraphs"} & self.of_sentences.keys()
        }
        return replace(self, of_sentences={**self.of_sentences, **changed}, index=self._hashes)

    def __len__(self) -> int:
        return len(self.lengths)

    def __reduce__(self) -> tuple[Any, ...]:
        return Catalogue.of, (self.forest, self.threads)

    def __getitem__(self, trees: int | slice | Sequence[int] | np.ndarray) -> Self:
        places: np.ndarray | range
        if isinstance(trees, slice):
            places = range(len(self))[trees]
            places = places if places.step == 1 else np.array(places, np.int64)
        else:
            trees = np.atleast_1d(trees)
            places = np.flatnonzero(trees) if trees.dtype == bool else trees
            places = places.astype(np.int32 if len(self) < 2**31 else np.int64)

        def of_places(columns: Mapping[str, Column[T]]) -> dict[str, Column[T]]:
            return {name: chosen(column, places) for name, column in columns.items()}

        return type(self)(
            chosen(self.lengths.__getitem__, places)(ALL),
            chosen(self.heads, places),
            of_places(self.of_words),
            of_places(self.of_sentences),
            of_places(self.of_comments),
            of_places(self._hashes),
            threads=self.threads,
        )

    @property
    def _hashes(self) -> dict[str, Texts]:
        """Stored units hold only for the whole file, with the documents that it marks."""
        return {name: each for name, each in self.index.items() if not name.startswith(UNITS)}

    @cached_property
    def sentence_columns(self) -> Mapping[str, np.ndarray]:
        return at(self.of_sentences, ALL, keep=False)

    @cached_property
    def comments(self) -> Mapping[str, np.ndarray]:
        return at(self.of_comments, ALL, keep=False)

    @cached_property
    def keys(self) -> Keys:
        return self.key_columns

    def texts(self, name: str) -> Texts:
        return self.of_sentences[name]

    def comment(self, key: str) -> Texts:
        return self.of_comments[key]

    def commented(self, comments: Mapping[str, Texts]) -> Self:
        return replace(self, of_comments={**self.of_comments, **comments})

    def with_columns(self, **columns: np.ndarray | Texts) -> Self:
        """Of sentences. They must be no ids or words, from which the index is made."""
        given = {n: each if callable(each) else each.__getitem__ for n, each in columns.items()}
        index = self._hashes if "documents" in columns else self.index
        index = {} if {"ids", "words"} & columns.keys() else index
        return replace(self, of_sentences={**self.of_sentences, **given}, index=index)

    def without_columns(self, *names: str) -> Self:
        kept = {name: each for name, each in self.of_words.items() if name not in names}
        return self if len(kept) == len(self.of_words) else replace(self, of_words=kept, index={})

    def without_subtypes(self) -> Self:
        if (relations := self.of_words.get("deprel")) is None:
            return self
        main = {"deprel": lambda rows: relations(rows).without_subtypes()}
        return replace(self, of_words={**self.of_words, **main}, index={})

    def rewritten(self, change: Callable[[Forest, slice], Forest]) -> Self:
        """The same sentences, with the words, heads and labels that `change` gives each part."""

        def words_alone(part: Forest, trees: slice) -> Forest:
            new = change(part, trees)
            return Forest(new.heads, new.offsets, dict(new.word_columns), {"words": new.words})

        new = self.shelved(self.map(words_alone), self.threads)
        texts = {**self.of_sentences, **new.of_sentences}
        return replace(new, of_sentences=texts, of_comments=self.of_comments)

    def _forest(self, rows: Rows, tags: str = "") -> Forest:
        columns = (at(each, rows) for each in (self.of_words, self.of_sentences, self.of_comments))
        return Forest(self.heads(rows), offsets_of(self.lengths[rows]), *columns, tags_from=tags)  # type: ignore[arg-type, misc]

    @cached_property
    def forest(self) -> Forest:
        """All the trees in memory. A column comes there at its first use."""
        return replace(self._forest(ALL), rejected=self.rejected)

    @cached_property
    def parts(self) -> list[slice]:
        """There is at least one."""
        found = runs(offsets_of(self.lengths), parts.WORDS_A_PART)
        return [slice(*run) for run in found] or [slice(0, 0)]

    def part(self, trees: Rows) -> Forest:
        """These trees as they are in the whole, whose column of tags they have."""
        return self._forest(trees, self.tag_column)

    def map(self, work: Callable[[Forest, slice], T], title: str = "") -> Iterator[T]:
        """For each part and its place, on all cores. A `title` shows progress."""

        def of_part(trees: slice) -> T:
            return work(self.part(trees), trees)

        results = in_order([partial(of_part, trees) for trees in self.parts], self.threads)
        return track(results, title, len(self.parts)) if title else results

    def for_each(self, of_trees: Callable[[Forest], np.ndarray]) -> np.ndarray:
        """The values of one part after another, such as one for each sentence."""
        return np.concatenate(list(self.map(lambda part, _: of_trees(part))))

    @cached_property
    def _once(self) -> Once:
        return Once()

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What takes a pass through the words is worked out once."""
        return self._once(key, compute)

    def known(self, column: str) -> bool:
        """Whether any word has a real label. Mostly the first part tells."""
        labels = self.of_words.get(column)
        return labels is not None and self.kept(
            ("known", column), lambda: any(labels(trees).known for trees in self.parts)
        )

    @cached_property
    def tag_column(self) -> str:
        """UPOS, unless the words have XPOS alone."""
        return "xpos" if not self.known("upos") and self.known("xpos") else "upos"

    @property
    def has_dependencies(self) -> bool:
        return bool((self.lengths > 1).any())

    @cached_property
    def files(self) -> np.ndarray:
        """A number for each sentence's file."""
        numbers, paths = numbered(self.paths)
        return numbers.astype(np.min_scalar_type(len(paths)))

    def census(self, column: str) -> Census:
        def counted() -> Census:
            files = self.files
            return Census.sum(self.map(lambda part, trees: Census.of(part, column, files[trees])))

        return self.kept(("census", column), counted)


def _kept(columns: Mapping[str, T], shelf: Shelf | None) -> dict[str, Callable[[], T]]:
    """A column that has not been asked for stays in its file, or is shelved as it was read."""
    if shelf is None:
        return {name: partial(columns.__getitem__, name) for name in columns}
    found = {}
    for name in columns:
        if not isinstance(columns, Lazy) or name in columns.made:
            found[name] = shelf.put(columns[name])
        else:
            keep = shelf.once if isinstance(columns, Unread) else shelf.put_unmade
            found[name] = keep(columns.makers[name])
    return found


def _not_tiny(pieces: Iterable[Forest]) -> Iterator[Forest]:
    """Small files are joined, since each piece has a cost of its own."""
    held, n_words = list[Forest](), 0
    for piece in pieces:
        is_tiny = len(piece.heads) < parts.WORDS_A_PART // 8 and not isinstance(
            piece.comments, Unread
        )
        if held and (not is_tiny or n_words >= parts.WORDS_A_PART):
            yield Forest.joined(held)
            held, n_words = [], 0
        if is_tiny:
            held.append(piece)
            n_words += len(piece.heads)
        else:
            yield piece
    if held:
        yield Forest.joined(held)


def _at(fetch: Callable[[], np.ndarray], rows: Rows) -> np.ndarray:
    return fetch()[rows]


def _trimmed(values: W) -> W:
    """A part must not carry a whole corpus's lemmas, since some work goes through each name."""
    is_wide = isinstance(values, Labels) and len(values.names) > _MANY_NAMES
    return values.trimmed() if is_wide else values  # type: ignore[attr-defined]


def _blanks(n_trees: int, rows: Rows) -> np.ndarray:
    return np.broadcast_to(np.array("", object), n_trees)[rows]


def _absent(lengths: np.ndarray, rows: Rows) -> Labels:
    return Labels.absent(lengths[rows].sum())


def _apart(documents: Texts, paths: Texts) -> Texts:
    return apart_by_file(documents, paths(ALL))


def _by_name(own: Sequence[Mapping[str, T]], otherwise: Sequence[T]) -> dict[str, list[T]]:
    """For each name, every piece's column."""
    names = dict.fromkeys(name for columns in own for name in columns)
    pieces = list(zip(own, otherwise, strict=True))
    return {name: [columns.get(name, other) for columns, other in pieces] for name in names}


def _joined_words(
    pieces: Sequence[Column[W]], starts: np.ndarray, lengths: np.ndarray
) -> Column[W]:
    def of_rows(rows: Rows) -> W:
        own, moved = split(rows, starts)
        found: list[Any] = [pieces[piece](its_rows) for piece, its_rows in own]
        values: Any = (Labels if isinstance(found[0], Labels) else np).concatenate(found)
        if moved is None or isinstance(rows, slice):
            return values
        return values[word_places(offsets_of(lengths[np.sort(rows)]), moved)]

    return pieces[0] if len(pieces) == 1 else of_rows
