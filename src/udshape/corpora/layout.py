"""The units that one test of rates sees, with the stratum or the date of each."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from udshape.corpora.blocks import bundles, bundles_within
from udshape.corpora.contrasts import Contrast, Side, bundle_size
from udshape.stats.rate_tests import Counts
from udshape.trees.groups import numbered
from udshape.trees.units import without_gaps

_BLOCKS_OF_A_TREND = 20


@dataclass(frozen=True)
class Layout:
    """The units of one side follow those of another.

    Units are permuted within their `strata`. If they are `paired`, each stratum holds two versions
    of one unit. `x` has each unit's place along a trend, which is a year if it `is_dated`.
    `n_spread` counts the units whose sentences lie at several places.
    """

    sides: tuple[Side, ...]
    unit: str
    strata: np.ndarray | None = None
    paired: bool = False
    x: np.ndarray | None = None
    is_dated: bool = False
    n_spread: int = 0

    @classmethod
    def of(cls, sides: Iterable[Side], unit: str) -> Self:
        """Under a control, each unit lies in one stratum."""
        sides = tuple(sides)
        if sides[0].corpus.controls is None:
            return cls(sides, unit)
        sides = tuple(within_strata(side, unit) for side in sides)
        return cls(sides, unit, numbered(np.concatenate(list(map(controls_of, sides))))[0])

    @classmethod
    def of_contrast(cls, contrast: Contrast) -> Self:
        """The reference comes first. A pair holds everything fixed, so it needs no control."""
        sides = contrast.reference, contrast.other
        if not contrast.paired:
            return cls.of(sides, contrast.unit)
        pairs = np.tile(np.arange(contrast.first.n_units), 2)
        # Values such as genres join many documents, of which the two sides have unlike shares.
        are_versions = contrast.aligned or not any(map(_joins_documents, sides))
        return cls(sides, contrast.unit, pairs, paired=are_versions)

    @classmethod
    def along(cls, side: Side, unit: str, numbers: np.ndarray, is_dated: bool) -> Self:
        """A unit stands at the mean of its sentences' `numbers`. Blocks hold whole values."""
        side = side[np.isfinite(numbers[side.trees])]
        if unit == "block":
            values = without_gaps(numbers[side.trees])
            side = replace(side, units=without_gaps(bundles(values, _BLOCKS_OF_A_TREND)))
        found = cls.of([side], unit)
        [side] = found.sides
        x = side.by_unit(numbers[side.trees]) / side.by_unit()
        n_spread = len(np.unique(side.units[np.abs(numbers[side.trees] - x[side.units]) > 1e-6]))
        return replace(found, x=x.round(9), is_dated=is_dated, n_spread=n_spread)

    def bundled(self) -> Self:
        """For the tests of large corpora. Two versions of a unit stay a pair."""
        if (size := bundle_size(self.sides)) == 1:
            return self
        strata = np.zeros_like(self.groups) if self.strata is None or self.paired else self.strata
        sides, firsts, places = [], [], []
        for number, side in enumerate(self.sides):
            own = np.flatnonzero(self.groups == number)
            found = bundles_within(strata[own], size, self.x)
            sides.append(replace(side, units=found[side.units]))
            firsts.append(own[np.unique(found, return_index=True)[1]])
            if self.x is not None:
                places.append(sides[-1].by_unit(self.x[side.units]) / sides[-1].by_unit())
        of_bundles = (
            None if self.strata is None else without_gaps(self.strata[np.concatenate(firsts)])
        )
        return replace(self, sides=tuple(sides), strata=of_bundles, x=places[0] if places else None)

    @property
    def groups(self) -> np.ndarray:
        """For each unit, the number of its side."""
        return np.repeat(np.arange(len(self.sides)), [side.n_units for side in self.sides])

    @property
    def is_in_pairs(self) -> bool:
        """Whether the strata are the values of `pair_by`, or two versions of a unit."""
        return self.paired or (self.strata is not None and bool(self.sides[0].corpus.pair_by))

    def with_order(self, counts: Counts) -> Counts:
        """Blocks follow each other in a text, so their counts are not independent."""
        if self.unit != "block" or self.paired or self.x is not None:
            return counts
        texts = self.groups if self.strata is None else self.groups + len(self.sides) * self.strata
        return counts.in_running_texts(pd.Series(texts).groupby(texts).indices.values())


def within_strata(side: Side, unit: str) -> Side:
    """A block is cut where its stratum changes. A document keeps only its largest part.

    The parts of a document resemble each other, so they must not count as several units.
    """
    assert side.corpus.controls is not None
    strata = numbered(side.corpus.controls[side.trees])[0]
    parts = without_gaps(side.units.astype(np.int64) * (strata.max(initial=0) + 1) + strata)
    if unit == "block":
        return replace(side, units=parts)
    by_size = np.lexsort((parts, -np.bincount(parts)[parts], side.units))
    largest = parts[by_size[np.unique(side.units[by_size], return_index=True)[1]]]
    return side[parts == largest[side.units]]


def controls_of(side: Side) -> np.ndarray:
    """For each unit of a side that lies within strata, its values of the controls."""
    assert side.corpus.controls is not None
    return side.corpus.controls[side.trees[np.unique(side.units, return_index=True)[1]]]


def _joins_documents(side: Side) -> bool:
    marked = side.corpus.sentences.sentence_columns.get("newdocs")
    return marked is not None and len(set(marked[side.trees])) > side.n_units
