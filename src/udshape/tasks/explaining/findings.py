"""Every construction of some corpora, with its rates, its test, and whether it is a finding."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from udshape.corpora.contrasts import Contrast
from udshape.corpora.design import REST
from udshape.corpora.layout import Layout
from udshape.corpora.schemes import labelled_alike
from udshape.errors import UdshapeError, unknown
from udshape.stats import rates, trends
from udshape.stats.divergence import contributions, divergence_terms
from udshape.stats.rate_tests import Counts, Test
from udshape.tasks.explaining import notation
from udshape.tasks.explaining.examples import Case, Example, example, find_examples
from udshape.tasks.explaining.notation import parts_of, relabelled
from udshape.trees.construction_counts import FORK, PAIR, Inventory, packed, unpacked
from udshape.trees.forest import Forest
from udshape.trees.labels import main_relation
from udshape.trees.punctuation import word_counts
from udshape.trees.sums import Cells, Sums
from udshape.wording import SIGNIFICANCE


def per_word(layout: Layout, table: csr_array) -> Counts:
    """`table` has a row for each unit."""
    words = (side.by_unit(word_counts(side.corpus.sentences)[side.trees]) for side in layout.sides)
    return layout.with_order(Counts.of(table, np.concatenate(list(words))))


class ConstructionCounts:
    """The constructions of a layout's units. `sentences` holds its sides, one after the other.

    The tables have a row for each unit of `bundles`, which in small corpora are the layout's own.
    """

    def __init__(
        self, layout: Layout, *, size: int = 3, subtypes: bool = False, labels: Sequence[str] = ()
    ) -> None:
        self.layout, self.subtypes, bundled = layout, subtypes, layout.bundled()
        sides = tuple(side.as_read() for side in bundled.sides)
        self.bundles = replace(bundled, sides=sides)
        self.sentences = relabelled(labelled_alike(sides, subtypes=subtypes), sides, labels)
        self.inventory = Inventory(self.sentences, size)
        firsts = np.cumsum([0, *(side.n_units for side in sides)]).tolist()
        self.units = np.concatenate([n + s.units for n, s in zip(firsts, sides, strict=False)])
        found = self.inventory.count(self.units, firsts[-1])
        self.keys, self.is_pair = found.keys, unpacked(found.keys)[0] == PAIR
        self.counts = per_word(self.bundles, found.table)
        # For each construction, the places of its first and second edge taken alone.
        edges = unpacked(self.keys)[1:]
        self.parts = np.array([np.searchsorted(self.keys, packed(PAIR, e, e)) for e in edges])

    def label_counts(self, column: str) -> tuple[csr_array, np.ndarray]:
        """Units x the labels of a column, and those labels."""

        def of_part(part: Forest, trees: slice) -> Cells:
            labels, units = part.column(column), np.repeat(self.units[trees], part.lengths)
            return Cells.summed(units, labels.codes, None, np.array(labels.names, object))

        def counted() -> tuple[csr_array, np.ndarray]:
            sums = Sums(self.counts.table.shape[0])
            for cells in self.sentences.map(of_part):
                sums.add(cells)
            return sums.table()

        return self.sentences.kept(("by unit", column), counted)

    def in_both(self, seed: int) -> "Findings":
        """The second side against the first."""
        layout = self.bundles
        found = rates.compare(
            self.counts, layout.groups == 1, layout.strata, paired=layout.paired, seed=seed
        )
        return self._compared(found, 1, layout.sides[0].corpus.name)

    def in_groups(self, seed: int) -> tuple[Test, Iterator["Findings"]]:
        """The test that all sides agree, and each against the rest."""
        layout = self.bundles
        agreement, each = rates.compare_groups(
            self.counts, layout.groups, layout.strata, one_family=False, seed=seed
        )
        return agreement, (self._compared(found, n, REST) for n, found in enumerate(each))

    def along_trend(self, seed: int) -> "Findings":
        assert self.bundles.x is not None
        found = trends.trend(self.counts, self.bundles.x, self.bundles.strata, seed)
        [whole] = rates.rates(self.counts)
        figures = {"count": whole.count.astype(np.int64), "rate": 100 * whole.rate}
        figures |= {"slope": found.slope, "slope_low": found.low, "slope_high": found.high}
        findings = Findings(self, 0, "", figures, found)
        expected = findings.expected(found.slope, found.slope[self.parts])
        # The variance that a slope explains grows with its square, and with the count.
        beyond = np.nan_to_num((np.abs(found.slope) - expected).clip(0), posinf=0)
        return findings.judged(found.slope, expected, whole.count * beyond**2)

    def _compared(self, found: rates.Comparison, side: int, reference: str) -> "Findings":
        a, b, pairs = found.reference, found.other, self.is_pair
        contribution = np.full(len(self.keys), np.nan)
        contribution[pairs] = contributions(a.count[pairs], b.count[pairs])
        figures = {"reference_count": a.count.astype(np.int64), "count": b.count.astype(np.int64)}
        figures |= {"reference_rate": 100 * a.rate, "rate": 100 * b.rate}
        figures |= {"log_ratio": found.log_ratio, "low": found.low, "high": found.high}
        findings = Findings(self, side, reference, figures, found)
        findings.figures["contribution"] = contribution

        alone = found.log_ratio[self.parts]
        together = alone.sum(axis=0) - self._ratios_of_joints(findings.is_own_unit)
        expected = findings.expected(found.log_ratio, np.vstack([alone, together]))
        higher, lower = np.maximum(a.rate, b.rate), np.minimum(a.rate, b.rate)
        unexpected = divergence_terms(higher, np.minimum(lower * 2**expected, higher))
        return findings.judged(found.log_ratio, expected, np.where(pairs, contribution, unexpected))

    def _ratios_of_joints(self, is_other: np.ndarray) -> np.ndarray:
        """Both edges count the word that joins them, whose own tag may be more or less frequent."""
        (kind, first, _), (table, tags) = (
            unpacked(self.keys),
            self.label_counts(self.sentences.tag_column),
        )
        uses = [table[units].sum(axis=0) for units in (~is_other, is_other)]
        shares = [(each + 0.5) / each.sum() for each in uses]
        of_tag = dict(zip(tags, np.log2(shares[1] / shares[0]), strict=True))
        ends = np.array([(of_tag[e.head], of_tag[e.dependent]) for e in self.inventory.edges])
        return ends.reshape(-1, 2)[first, np.where(kind == FORK, 0, 1)]


def findings_of(contrast: Contrast, seed: int = 0, **counting: Any) -> "Findings":
    """It takes every sentence of the sides, so their lengths must be matched beforehand."""
    return ConstructionCounts(Layout.of_contrast(contrast), **counting).in_both(seed)


class Findings:
    """One side's constructions against the others', or along a trend.

    `figures` has the columns of their table, and `order` the most telling first.
    """

    def __init__(
        self,
        counted: ConstructionCounts,
        side: int,
        reference: str,
        figures: dict[str, np.ndarray],
        found: rates.Comparison | trends.Trend,
    ) -> None:
        self.counted, self.sentences, self.inventory = counted, counted.sentences, counted.inventory
        self.keys, self.names = counted.keys, (reference, counted.layout.sides[side].corpus.name)
        self.side, self.is_own_unit = side, counted.bundles.groups == side
        self.test, self.unused, self._ends = found.test, found.unused, (found.low, found.high)
        self.figures = figures | {"p_value": self.test.p_value, "q_value": self.test.q_value}
        self.is_significant = self.test.q_value < SIGNIFICANCE

    @property
    def in_other(self) -> np.ndarray:
        """For each tree, whether it is of the side that is described."""
        return self.is_own_unit[self.counted.units]

    def expected(self, effect: np.ndarray, of_parts: np.ndarray) -> np.ndarray:
        """For one of three words, the effect that those of its parts that are findings predict.

        `of_parts` has a row for each edge alone, and may have one for both together.
        """
        parts, direction = self.counted.parts, np.sign(effect)
        is_finding = (
            self.is_significant[parts] & (direction[parts] == direction) & ~self.counted.is_pair
        )
        counts = np.vstack([is_finding, is_finding.any(axis=0)])[: len(of_parts)]
        return np.fmax.reduce(np.where(counts, direction * of_parts, 0), initial=0)

    def judged(self, effect: np.ndarray, expected: np.ndarray, weight: np.ndarray) -> "Findings":
        """One real difference recurs in every larger construction that holds it.

        So a larger one is listed only if its whole interval lies beyond what is expected. This
        shortens the list, and changes no p or q.
        """
        nearer_end = np.where(effect > 0, self._ends[0], -self._ends[1])
        self.listed = self.is_significant & ((expected == 0) | (nearer_end > expected))
        self.figures["listed"], self.order = self.listed, np.lexsort((-weight, ~self.listed))
        return self

    def ranked(self, tags: Collection[str] = (), relations: Collection[str] = ()) -> np.ndarray:
        """The constructions with one of `tags` and one of `relations`, the most telling first."""
        edges, (_, first, second) = self.inventory.edges, unpacked(self.keys)
        chosen = np.ones(len(self.keys), bool)
        for kind, wanted, labels in (
            ("tag", tags, [{parts_of(e.head)[0], parts_of(e.dependent)[0]} for e in edges]),
            ("relation", relations, [{e.relation, main_relation(e.relation)} for e in edges]),
        ):
            known = sorted(set().union(*labels) - {""})
            for name in sorted(set(wanted) - set(known)):
                if kind == "relation" and main_relation(name) != name and not self.counted.subtypes:
                    raise UdshapeError(f"{name!r} is a subtype, so it needs the subtypes option")
                raise UdshapeError(unknown(kind, name, known))
            if wanted:
                has_one = np.array([not held.isdisjoint(wanted) for held in labels])
                chosen &= has_one[first] | has_one[second]
        return self.order[chosen[self.order]]

    def top(self, most: int) -> list[dict[str, Any]]:
        """The rows of the most telling findings."""
        return self.rows(self.order[self.listed[self.order]][:most])

    @property
    def columns(self) -> list[str]:
        last = ["reference", "corpus"] if self.names[0] else ["corpus"]
        return ["pattern", "description", "grew", *self.figures, "examples", *last]

    def rows(self, chosen: np.ndarray) -> list[dict[str, Any]]:
        """A figure that does not exist is None, and so is the open end of an interval."""
        found = find_examples(self.inventory, self.keys[chosen], self.in_other)
        examples = iter(
            self.examples([case for key in self.keys[chosen].tolist() for case in found[key]])
        )
        figures = {
            name: [value if math.isfinite(value) else None for value in values[chosen].tolist()]
            for name, values in self.figures.items()
        }
        names = {"reference": self.names[0]} if self.names[0] else {}
        rows, subtypes = [], self.counted.subtypes
        for place, key in enumerate(self.keys[chosen].tolist()):
            construction = self.inventory.construction(key)
            row: dict[str, Any] = {
                "pattern": notation.pattern(construction),
                "description": notation.description(construction),
                "grew": notation.grew(construction, self.sentences.tag_column, subtypes=subtypes),
            }
            row |= {name: values[place] for name, values in figures.items()}
            row["examples"] = list(islice(examples, len(found[key])))
            rows.append(row | names | {"corpus": self.names[1]})
        return rows

    def examples(self, cases: Sequence[Case]) -> list[Example]:
        trees, places = np.unique(np.array([tree for tree, _ in cases], int), return_inverse=True)
        forest, in_other = (
            self.sentences.part(trees),
            self.is_own_unit[self.counted.units[trees]].tolist(),
        )
        return [
            example(forest, self.names[in_other[place]], place, words)
            for place, (_, words) in zip(places.tolist(), cases, strict=True)
        ]
