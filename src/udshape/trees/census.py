"""How often each label of a column is used, and in which files."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from udshape.trees.forest import Forest
from udshape.trees.labels import BLANKS, Labels, main_relation

WITH_ENTRIES = ("feats", "misc", "multiword_feats", "multiword_misc")
_VALUE = re.compile(r"=[^|]+")


@dataclass(frozen=True)
class Census:
    """Each cell is a label in a file, and has its count. A pair may have several cells.

    Of FEATS and MISC only the names of the features count, and of lemmas only that there are some.
    """

    labels: Labels
    files: np.ndarray
    counts: np.ndarray
    is_blank: np.ndarray  # for each sentence, whether none of its words has a label
    n_blank_dependents: int

    @classmethod
    def of(cls, part: Forest, column: str, files: np.ndarray) -> Self:
        """`files` has a number for each sentence's file."""
        labels = part.column(column)
        if column in WITH_ENTRIES:
            labels = labels.renamed(_without_values)
        elif column == "lemma":
            labels = Labels.of(~labels.is_blank * 1, ["", "lemma"])
        used, width = np.unique(files), len(labels.names)
        cells = labels.codes
        if len(used) > 1:
            cells = cells + np.repeat(np.searchsorted(used, files) * width, part.lengths)
        counts = np.bincount(cells)
        file, label = np.divmod(np.flatnonzero(counts), width)
        blanks = _Blanks.of(part, labels, label)
        return cls(Labels(label, labels.names), used[file], counts[counts > 0], *blanks)

    @classmethod
    def sum(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)
        return cls(
            Labels.concatenate([part.labels for part in parts]),
            np.concatenate([part.files for part in parts]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.is_blank for part in parts]),
            sum(part.n_blank_dependents for part in parts),
        )

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels.names

    @property
    def known(self) -> bool:
        return not self.is_blank.all()

    @cached_property
    def uses(self) -> np.ndarray:
        """For each name, the words that have it."""
        return np.bincount(self.labels.codes, self.counts, len(self.names)).astype(np.int64)

    def count(self, holds: Callable[[str], bool]) -> int:
        """The words of whose label `holds` is true."""
        return int(self.counts[self.labels.where(holds)].sum())

    def by_file(self, holds: Callable[[str], bool], n_files: int) -> np.ndarray:
        return np.bincount(self.files, self.counts * self.labels.where(holds), n_files)

    def without_subtypes(self) -> Self:
        return type(self)(
            self.labels.renamed(main_relation),
            *(self.files, self.counts, self.is_blank, self.n_blank_dependents),
        )


class _Blanks(NamedTuple):
    of_sentences: np.ndarray
    n_dependents: int

    @classmethod
    def of(cls, part: Forest, labels: Labels, used: np.ndarray) -> Self:
        if not any(labels.names[code] in BLANKS for code in set(used.tolist())):
            return cls(np.zeros(len(part), bool), 0)
        is_blank = labels.is_blank
        of_sentences = np.logical_and.reduceat(is_blank, part.offsets[:-1])
        return cls(of_sentences, int(np.count_nonzero(is_blank & (part.heads > 0))))


@lru_cache(maxsize=2**14)
def _without_values(cell: str) -> str:
    return _VALUE.sub("=*", cell)
