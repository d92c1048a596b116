"""The two sides of a comparison: which sentences take part, and in which units.

Sentences of one document resemble each other, so whatever is counted as independent here is a
whole unit. Floor, interval, p and explanations all start from one `Contrast`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from udshape.corpora.blocks import N_BLOCKS, blocks, bundles, bundles_within, units_a_bundle
from udshape.corpora.corpus import Corpus
from udshape.corpora.overlap import SharedSentences, find_shared
from udshape.errors import UdshapeError
from udshape.stats.permutations import Permutations
from udshape.trees.catalogue import Catalogue
from udshape.trees.groups import numbered
from udshape.trees.heads import MAX_SENTENCE_WORDS
from udshape.trees.units import Unit, paired_units, without_gaps
from udshape.wording import counted

FEWEST_SENTENCES = 10
FEWEST_UNITS = 4  # a side, which allow a p under 0.05


class TooFewTrees(UdshapeError):
    pass


@dataclass(frozen=True)
class Side:
    """`trees` are places in the corpus, and `units` has each one's unit, from 0 without gaps."""

    corpus: Corpus
    trees: np.ndarray
    units: np.ndarray

    def __len__(self) -> int:
        return len(self.trees)

    @property
    def n_units(self) -> int:
        return int(self.units.max(initial=-1)) + 1

    @property
    def lengths(self) -> np.ndarray:
        return self.corpus.lengths[self.trees]

    def sentences(self) -> Catalogue:
        """As they are measured, in the order of `trees`."""
        measured = self.corpus.measured
        is_whole = len(self) == len(measured) and (np.diff(self.trees) > 0).all()
        return measured if is_whole else measured[self.trees]

    def as_read(self) -> Side:
        """In the order of the text, in which a pass through the words is quickest."""
        units = np.full(len(self.corpus.sentences), -1, self.units.dtype)
        units[self.trees] = self.units
        trees = np.flatnonzero(units >= 0).astype(self.trees.dtype)
        return Side(self.corpus, trees, units[trees])

    def by_unit(self, values: np.ndarray | None = None) -> np.ndarray:
        """For each unit, the sum of its sentences' `values`, or else their number."""
        return np.bincount(self.units, values, minlength=self.n_units)

    def members(self, rows: np.ndarray) -> csr_array:
        """Units x the rows of a table. Tree `i` counts in `rows[i]`, which has one unit."""
        units = np.full(int(rows.max(initial=0)) + 1, -1, np.int32)
        units[rows[self.trees]] = self.units
        used = np.flatnonzero(units >= 0).astype(np.int32)
        return csr_array((np.ones(len(used)), (units[used], used)), (self.n_units, len(units)))

    def __getitem__(self, chosen: np.ndarray) -> Side:
        if chosen.dtype == bool and chosen.all():
            return self
        return Side(
            self.corpus, self.trees[chosen], without_gaps(self.units[chosen]).astype(np.int32)
        )


@dataclass(frozen=True)
class Contrast:
    """`first` and `second` are in an order of their own, so that swapping two corpora is no change.

    If they are `paired`, each unit has a version on both sides. If they are `aligned` too, so has
    each sentence, in the same place.
    """

    first: Side
    second: Side
    unit: Unit
    paired: bool
    lengths: str  # the length control
    swapped: bool  # whether `second` is the reference
    shared: SharedSentences  # in the whole corpora, from first to second

    @classmethod
    def of(cls, reference: Corpus, other: Corpus, lengths: str) -> Contrast:
        swapped = other.rank < reference.rank
        a, b = (other, reference) if swapped else (reference, other)
        if a.pair_by:
            return cls._in_pairs(a, b, lengths, swapped)
        (ours, our_identity), (theirs, their_identity) = a.originals, b.originals
        shared = find_shared(our_identity, their_identity)
        shared = replace(shared, first=ours[shared.first], second=theirs[shared.second])
        in_a, in_b = a.allows(lengths), b.allows(lengths)
        partner = np.full(len(in_a), -1, np.int32)
        both_allowed = in_a[shared.first] & in_b[shared.second]
        partner[shared.first[both_allowed]] = shared.second[both_allowed]
        if shared.paired:
            unit, first = _side(a, partner >= 0)
            second = Side(b, partner[first.trees], first.units)
            if unit == "block" and b.units.kind != "block":  # a parser may have dropped the marks
                unit, second = _side(b, np.isin(np.arange(len(in_b)), second.trees))
                back = np.zeros(len(in_b), np.int64)
                back[partner[first.trees]] = first.trees
                first = Side(a, back[second.trees], second.units)
            return cls(first, second, unit, True, lengths, swapped, shared)
        # A sentence that both hold stays with the smaller corpus, which is the second.
        (our_unit, first), (unit, second) = _side(a, in_a & (partner < 0)), _side(b, in_b)
        contrast = cls(
            first, second, unit if unit == our_unit else "document", False, lengths, swapped, shared
        )
        return contrast.in_blocks() if "block" in (unit, our_unit) else contrast

    @classmethod
    def _in_pairs(cls, a: Corpus, b: Corpus, lengths: str, swapped: bool) -> Contrast:
        units = paired_units(a.sentences, b.sentences)
        first, second = (
            Side(c, own.trees, own.numbers) for c, own in zip((a, b), units, strict=True)
        )
        if first.n_units < 2:
            raise TooFewTrees(
                f"{a.name} and {b.name} have {counted(first.n_units, 'value')} of {a.pair_by} in "
                "common, and pairing needs two or more"
            )
        unshared = SharedSentences(first.trees[:0], second.trees[:0], paired=False)
        contrast = cls(first, second, "document", True, lengths, swapped, unshared)
        return contrast.narrowed(
            *(side.corpus.allows(lengths)[side.trees] for side in contrast.both)
        )

    def in_blocks(self) -> Contrast:
        """Beside a corpus that marks no documents, those of any other are bundled into blocks."""
        first, second = (replace(s, units=bundles(s.units, N_BLOCKS)) for s in self.both)
        return replace(self, first=first, second=second, unit="block")

    def bundled(self) -> Contrast:
        """For the constructions of large corpora."""
        if (size := bundle_size(self.both)) == 1:
            return self
        strata = self.permutations.strata
        strata = (
            np.zeros(self.first.n_units + self.second.n_units, int) if strata is None else strata
        )
        first, second = (
            replace(side, units=bundles_within(own, size)[side.units])
            for side, own in zip(self.both, np.split(strata, [self.first.n_units]), strict=True)
        )
        return replace(self, first=first, second=second)

    @property
    def aligned(self) -> bool:
        return self.paired and self.shared.paired

    @property
    def both(self) -> tuple[Side, Side]:
        return self.first, self.second

    @property
    def permutations(self) -> Permutations:
        """A unit that spans several values of the controls goes with that of most sentences."""
        strata = None
        if self.controlled:
            tables = [
                csr_array((np.ones(len(side)), (side.units, controls)))
                for side, controls in zip(self.both, self.controls, strict=True)
            ]
            strata = np.concatenate([table.argmax(axis=1) for table in tables])
        return Permutations(self.first.n_units, self.second.n_units, self.paired, strata)

    @property
    def fewest_units(self) -> int:
        return min(side.n_units for side in self.both)

    @property
    def is_running_text(self) -> bool:
        """Whether the units are blocks whose neighbours may be alike, and enough for a test."""
        return self.unit == "block" and not self.paired and self.fewest_units >= FEWEST_UNITS

    @property
    def controlled(self) -> bool:
        """Whether some keys are held fixed. A pair holds everything fixed already."""
        return self.first.corpus.controls is not None and not self.paired

    @cached_property
    def controls(self) -> list[np.ndarray]:
        """For each side, a number for each sentence's values of the controls."""
        ours, theirs = (side.corpus.controls for side in self.both)
        if ours is None or theirs is None or self.paired:
            return [np.zeros(len(side), np.int64) for side in self.both]
        values = np.r_[ours[self.first.trees], theirs[self.second.trees]]
        return np.split(numbered(values)[0], [len(self.first)])

    @property
    def units_said(self) -> str:
        return units_said(self.unit, self.reference.n_units, self.other.n_units, paired=self.paired)

    @property
    def reference(self) -> Side:
        return self.second if self.swapped else self.first

    @property
    def other(self) -> Side:
        return self.first if self.swapped else self.second

    @property
    def names(self) -> tuple[str, str]:
        """The reference's, and the other corpus's."""
        return self.reference.corpus.name, self.other.corpus.name

    @property
    def matched(self) -> bool:
        """Whether lengths are still to be matched. Those of pairs match already."""
        return self.lengths == "matched" and not self.aligned

    def strata(self, side: Side) -> np.ndarray:
        """Samples are drawn within the controls' values, and within lengths if `matched`."""
        controls = self.controls[0 if side is self.first else 1]
        return controls * (MAX_SENTENCE_WORDS + 1) + side.lengths if self.matched else controls

    def narrowed(self, of_first: np.ndarray, of_second: np.ndarray) -> Contrast:
        """A pair that loses one version is left out."""
        if self.paired and not self.aligned:
            whole = np.intersect1d(self.first.units[of_first], self.second.units[of_second])
            of_first, of_second = (
                np.arange(len(side))[chosen][np.isin(side.units[chosen], whole)]
                for side, chosen in zip(self.both, (of_first, of_second), strict=True)
            )
        return replace(self, first=self.first[of_first], second=self.second[of_second])

    @property
    def size(self) -> int:
        """The sentences of the smaller side. Those of a single unit allow no estimate."""
        return min(len(side) if side.n_units > 1 else min(len(side), 1) for side in self.both)

    def require(self, found: int, needed: int = FEWEST_SENTENCES) -> None:
        """Fail if only `found` sentences a side are left to compare."""
        if found < needed:
            a, b = self.reference.corpus, self.other.corpus
            shared = f", {n:,} of them in both" if (n := len(self.shared.first)) else ""
            shared += f", and {n:,} are copies" if (n := a.n_copies + b.n_copies) else ""
            raise TooFewTrees(
                f"Too few trees: {a.name} has {len(a):,} and {b.name} has {len(b):,}{shared}. "
                f"With lengths={self.lengths} that leaves {found} a side, and {needed} are needed, "
                f"in two {self.unit}s or more."
            )


def bundle_size(sides: Sequence[Side]) -> int:
    n_words = sum(int(side.lengths.sum()) for side in sides)
    return units_a_bundle(n_words, [side.n_units for side in sides])


def units_said(unit: str, n_reference: int, n_other: int, *, paired: bool) -> str:
    if paired:
        return counted(n_other, "pair") + ("" if unit == "document" else f" of {unit}s")
    return f"{n_reference:,} and {counted(n_other, unit)}"


def _side(corpus: Corpus, is_chosen: np.ndarray) -> tuple[Unit, Side]:
    """A single document is a text like any other, and is cut into blocks."""
    units = corpus.units
    trees, numbers = units.trees, units.numbers
    if not (is_chosen.all() and np.bincount(numbers).all()):
        is_chosen = is_chosen[trees]
        trees, numbers = trees[is_chosen], without_gaps(numbers[is_chosen]).astype(np.int32)
    if units.kind == "block":
        return "block", Side(corpus, trees, blocks(len(trees)))
    if not len(numbers) or numbers.min() == numbers.max():
        return "block", Side(corpus, np.sort(trees), blocks(len(trees)))
    return units.kind, Side(corpus, trees, numbers)


def own_side(corpus: Corpus) -> tuple[Unit, Side]:
    """A corpus taken alone, without its copies."""
    return _side(corpus, np.ones(len(corpus.sentences), bool))


def own_units(corpus: Corpus) -> tuple[Unit, np.ndarray]:
    """For each tree of a corpus taken alone, its unit. A copy is in that of its original."""
    kind, side = own_side(corpus)
    if len(side) == len(corpus.sentences):
        return kind, side.as_read().units
    contents = corpus.identity.contents
    order = np.argsort(contents[side.trees], kind="stable")
    units = np.full(len(contents), -1)
    units[side.trees] = side.units
    places = np.searchsorted(contents[side.trees], contents[units < 0], sorter=order)
    units[units < 0] = side.units[order[places.clip(max=len(order) - 1)]]
    return kind, units
