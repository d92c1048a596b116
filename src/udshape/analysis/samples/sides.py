"""The two sides of a comparison: which sentences take part, and in which units.

Sentences of one document resemble each other, so whatever is counted as independent here is a
whole unit. Floor, interval, p and explanations all start from one `Sides`.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from udshape.analysis.samples.prepared import Prepared
from udshape.analysis.samples.shared_sentences import SharedSentences, find_shared
from udshape.errors import UdshapeError
from udshape.trees.documents import ALONE
from udshape.trees.forest import Forest

Unit = Literal["document", "block", "sentence"]

FEWEST_DOCUMENTS = 4
N_BLOCKS = 10
FEWEST_SENTENCES = 10
_LARGEST_DOCUMENT_SHARE = 0.75  # past this, a corpus is in effect one document


class TooFewTrees(UdshapeError):
    pass


@dataclass(frozen=True)
class Side:
    """`trees` are places in the corpus, and `units` has each one's unit, from 0 without gaps."""

    corpus: Prepared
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

    def forest(self) -> Forest:
        forest = self.corpus.forest
        is_whole = np.array_equal(self.trees, np.arange(len(forest)))
        return forest if is_whole else forest[self.trees]

    def by_unit(self, values: np.ndarray | None = None) -> np.ndarray:
        """For each unit, the sum of its sentences' `values`, or else their number."""
        return np.bincount(self.units, values, minlength=self.n_units)

    def __getitem__(self, chosen: np.ndarray) -> Side:
        return Side(self.corpus, self.trees[chosen], _without_gaps(self.units[chosen]))


@dataclass(frozen=True)
class Sides:
    """`first` and `second` are in an order of their own, so that swapping two corpora is no change.

    If they are `paired`, they hold the same sentences in the same places and units.
    """

    first: Side
    second: Side
    unit: Unit
    paired: bool
    lengths: str  # the length control
    swapped: bool  # whether `second` is the reference
    shared: SharedSentences  # in the whole corpora, from first to second

    @classmethod
    def of(cls, reference: Prepared, other: Prepared, lengths: str) -> Sides:
        swapped = other.rank < reference.rank
        a, b = (other, reference) if swapped else (reference, other)
        shared = find_shared(a.identity, b.identity)
        ours, theirs = a.allows(lengths), b.allows(lengths)
        both_allowed = ours[shared.first] & theirs[shared.second]
        if shared.paired:
            x, y = shared.first[both_allowed], shared.second[both_allowed]
            unit, units = shared_units(a, b, x, y)
            first, second = Side(a, x, units), Side(b, y, units)
        else:
            # A sentence that both hold stays with the smaller corpus, which is the second.
            x = np.setdiff1d(np.flatnonzero(ours), shared.first[both_allowed], assume_unique=True)
            y = np.flatnonzero(theirs)
            of_a, of_b = _documents(a, x), _documents(b, y)
            if of_a and of_b:
                unit = of_a[0] if of_a[0] == of_b[0] else "document"
                first, second = Side(a, x, of_a[1]), Side(b, y, of_b[1])
            else:
                unit = "block"
                first = Side(a, x, _bundles(of_a[1]) if of_a else _blocks(len(x)))
                second = Side(b, y, _bundles(of_b[1]) if of_b else _blocks(len(y)))
        return cls(first, second, unit, shared.paired, lengths, swapped, shared)

    @property
    def both(self) -> tuple[Side, Side]:
        return self.first, self.second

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
        return self.lengths == "matched" and not self.paired

    def strata(self, side: Side) -> np.ndarray:
        """Samples are drawn within strata: one for each length if `matched`, and else just one."""
        return side.lengths if self.matched else np.zeros(len(side), np.int64)

    def narrowed(self, of_first: np.ndarray, of_second: np.ndarray) -> Sides:
        return replace(self, first=self.first[of_first], second=self.second[of_second])

    def require(self, found: int, needed: int = FEWEST_SENTENCES) -> None:
        """Fail if only `found` sentences a side are left to compare."""
        if found < needed:
            a, b = self.reference.corpus, self.other.corpus
            shared = f", {n:,} of them in both" if (n := len(self.shared.first)) else ""
            raise TooFewTrees(
                f"Too few trees: {a.name} has {len(a):,} and {b.name} has {len(b):,}{shared}. "
                f"With lengths={self.lengths} that leaves {found} a side, and {needed} are needed."
            )


def shared_units(a: Prepared, b: Prepared, x: np.ndarray, y: np.ndarray) -> tuple[Unit, np.ndarray]:
    """For the pairs of trees `x` and `y`. A parser may have dropped the marks of documents."""
    return _documents(a, x) or _documents(b, y) or ("block", _blocks(len(x)))


def own_units(corpus: Prepared) -> np.ndarray:
    """For each tree of a corpus taken alone, its document or else its block."""
    documents = _documents(corpus, np.arange(len(corpus.forest)))
    return documents[1] if documents else _blocks(len(corpus.forest))


def _documents(corpus: Prepared, trees: np.ndarray) -> tuple[Unit, np.ndarray] | None:
    """None unless most of the trees are in documents, and there are enough of those."""
    names, numbers = corpus.whole.documents[trees], _without_gaps(corpus.document_numbers[trees])
    sizes = np.bincount(numbers)
    if len(sizes) < FEWEST_DOCUMENTS or np.mean(names == "") > 0.5:
        return None
    if sizes.max() > _LARGEST_DOCUMENT_SHARE * len(trees):
        return None
    are_alone = sizes.max() == 1 and names[0].startswith(ALONE)
    return ("sentence" if are_alone else "document"), numbers


def _blocks(n_trees: int) -> np.ndarray:
    return np.arange(n_trees) * min(N_BLOCKS, n_trees) // max(n_trees, 1)


def _bundles(documents: np.ndarray) -> np.ndarray:
    """Blocks for a side that has documents, where the other has none: every tenth document.

    Runs of adjacent sentences can be whole genres, which overstates this side's uncertainty.
    """
    return documents % N_BLOCKS if documents.max() + 1 >= N_BLOCKS else _blocks(len(documents))


def _without_gaps(numbers: np.ndarray) -> np.ndarray:
    return np.unique(numbers, return_inverse=True)[1]
