"""A column of words, such as their tags, as integer codes, one a word, with a vocabulary."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from udshape.parallel import cached_property

BLANKS = ("", "_")  # a file has no such column, or has left it unfilled
_WIDENED_AT_A_TIME = 2**21  # codes


def main_relation(relation: str) -> str:
    """`obl:tmod` is an `obl`, and SUD's `subj@pass` is a `subj`."""
    return re.split("[:@]|(?<=[a-z])[$/]", relation)[0] or relation


def with_supertypes(relation: str) -> list[str]:
    """`comp:obl@agent` is also a `comp:obl` and a `comp`."""
    starts = [relation[: found.start()] for found in re.finditer("(?<=.)[:@$/]", relation)]
    return [relation, main_relation(relation), *starts]


@dataclass(frozen=True, eq=False)
class Labels:
    """Word `i` has the label `names[codes[i]]`. Code 0 is always "", for a word without one.

    Codes have the smallest unsigned type that holds them, so widen them before any arithmetic.
    """

    codes: np.ndarray
    names: tuple[str, ...]

    @classmethod
    def absent(cls, n_words: int) -> Labels:
        return cls(np.zeros(n_words, np.uint8), ("",))

    @classmethod
    def of(cls, codes: np.ndarray, names: Sequence[str]) -> Labels:
        """From any numbering, in which names may repeat."""
        vocabulary = tuple(sorted({"", *names}))
        return cls(_places(names, _codes(vocabulary)).take(codes), vocabulary)

    @staticmethod
    def aligned(parts: Sequence[Labels]) -> list[Labels]:
        """The same labels under one vocabulary, so that equal codes mean equal names."""
        if all(part.names == parts[0].names for part in parts):
            return list(parts)
        vocabulary = tuple(sorted(dict.fromkeys(chain.from_iterable(p.names for p in parts))))
        code_of = _codes(vocabulary)
        return [Labels(_places(p.names, code_of).take(p.codes), vocabulary) for p in parts]

    @classmethod
    def concatenate(cls, parts: Sequence[Labels]) -> Labels:
        if len(parts) == 1:
            return parts[0]
        parts = cls.aligned(parts)
        return cls(np.concatenate([part.codes for part in parts]), parts[0].names)

    def __getitem__(self, words: np.ndarray | slice) -> Labels:
        return Labels(self.codes[words], self.names)

    def trimmed(self) -> Labels:
        """Without the names that no word has."""
        is_used = self.uses > 0
        is_used[0] = True
        if is_used.all():
            return self
        names = tuple(map(self.names.__getitem__, np.flatnonzero(is_used).tolist()))
        codes = (np.cumsum(is_used) - 1).astype(np.min_scalar_type(len(names)))
        return Labels(codes.take(self.codes), names)

    @cached_property
    def known(self) -> bool:
        """Whether any word has a real label."""
        return any(name not in BLANKS for name in self.names) and not self.is_blank.all()

    @cached_property
    def uses(self) -> np.ndarray:
        """For each name, the words that have it."""
        parts = np.array_split(self.codes, len(self.codes) // _WIDENED_AT_A_TIME + 1)
        return np.sum([np.bincount(part, minlength=len(self.names)) for part in parts], axis=0)

    @property
    def is_blank(self) -> np.ndarray:
        return self.where(BLANKS.__contains__)

    def where(self, holds: Callable[[str], bool]) -> np.ndarray:
        """For each word, whether `holds` is true of its label."""
        return self.among(np.array([holds(name) for name in self.names]))

    def among(self, is_chosen: np.ndarray) -> np.ndarray:
        """The same, given the answer for each name. Comparing is much faster than looking up."""
        chosen = np.flatnonzero(is_chosen)
        return self.codes == int(chosen[0]) if len(chosen) == 1 else is_chosen.take(self.codes)

    def renamed(self, rename: Callable[[str], str]) -> Labels:
        return Labels.of(self.codes, [rename(name) for name in self.names])

    def without_subtypes(self) -> Labels:
        return self.renamed(main_relation)

    def to_list(self) -> list[str]:
        return np.array(self.names, object)[self.codes].tolist()

    def joined(self, offsets: np.ndarray) -> np.ndarray:
        """For each tree, its labels joined by tabs; "" if it has none."""
        labels = self.to_list()
        trees = (labels[start:end] for start, end in pairwise(offsets.tolist()))
        return np.array(["\t".join(tree) if any(tree) else "" for tree in trees], object)


def _codes(vocabulary: Sequence[str]) -> dict[str, int]:
    return dict(zip(vocabulary, range(len(vocabulary)), strict=True))


def _places(names: Sequence[str], code_of: dict[str, int]) -> np.ndarray:
    kind = np.min_scalar_type(len(code_of))
    return np.fromiter(map(code_of.__getitem__, names), kind, len(names))
