"""Labels and constructions that one corpus uses and the other (almost) never does.

This describes the files, and is no test: it is for maintainers, who look at each case.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from udshape.render.text import shown
from udshape.tasks.explaining.examples import Case, Example, find_examples
from udshape.tasks.explaining.findings import Findings
from udshape.tasks.explaining.notation import name_of, pattern
from udshape.trees.forest import Forest
from udshape.trees.labels import BLANKS
from udshape.wording import counted, rate

COLUMNS = [
    *("kind", "label", "corpus", "count", "rate", "usual_in", "usual_count", "usual_rate"),
    *("path", "line", "sentence_id", "words", "text"),
]
_RATIO = 10
_FEWEST_USES = 10
_FEWEST_UNITS = 3
_FEWEST_EXPECTED = 5  # on the rare side, at the other side's rate


@dataclass(frozen=True)
class Rare:
    """`label` is rare in `corpus`, where `cases` are all its uses. Rates are per 10,000 words."""

    kind: str  # tag, relation or construction
    label: str
    corpus: str
    count: int
    rate: float
    usual_in: str
    usual_count: int
    usual_rate: float
    cases: list[Example]


def rare_labels(findings: Findings) -> list[Rare]:
    """The tags and relations, those with the widest gap first."""
    found = []
    for kind, column in (("relation", "deprel"), ("tag", findings.sentences.tag_column)):
        table, names = findings.counted.label_counts(column)
        lopsided = [each for each in _lopsided(findings, table) if names[each[0]] not in BLANKS]
        wanted = [(names[place], in_other) for place, in_other, _ in lopsided]
        for (place, _, figures), cases in zip(
            lopsided, _uses(findings, column, wanted), strict=True
        ):
            found.append(Rare(kind, name_of(names[place]), *figures, findings.examples(cases)))
    return sorted(found, key=lambda rare: rare.rate - rare.usual_rate)


def _uses(findings: Findings, column: str, wanted: Sequence[tuple[str, bool]]) -> list[list[Case]]:
    """For each label and side, its words there."""
    in_other = findings.in_other

    def of_part(part: Forest, place: slice) -> list[list[Case]]:
        labels, trees, found = part.column(column), part.tree_of_word(), []
        for name, side in wanted:
            words = np.flatnonzero(labels.where(name.__eq__) & (in_other[place][trees] == side))
            numbers = (words - part.offsets[trees[words]] + 1)[:, None].tolist()
            found.append(list(zip((trees[words] + place.start).tolist(), numbers, strict=True)))
        return found

    parts = findings.sentences.map(of_part) if wanted else ()
    return [list(chain.from_iterable(cases)) for cases in zip(*parts, strict=True)]


def all_rare(findings: Findings) -> list[Rare]:
    """The labels, and then the constructions of two words that they do not account for."""
    labels = rare_labels(findings)
    known = {(rare.kind, rare.label, rare.corpus) for rare in labels}
    chosen = []
    for column, in_other, figures in _lopsided(findings, findings.counted.counts.table):
        construction = findings.inventory.construction(key := int(findings.keys[column]))
        edge = construction.edges[0]
        parts = (
            ("tag", name_of(edge.head)),
            ("tag", name_of(edge.dependent)),
            ("relation", edge.relation),
        )
        if findings.counted.is_pair[column] and known.isdisjoint(
            (*part, figures[0]) for part in parts
        ):
            chosen.append((key, pattern(construction), in_other, figures))
    keys = np.array([key for key, *_ in chosen], np.int64)
    sides = findings.in_other
    places = find_examples(findings.inventory, keys, sides, every=True)
    found = []
    for key, label, in_other, figures in chosen:
        cases = findings.examples([case for case in places[key] if sides[case[0]] == in_other])
        found.append(Rare("construction", label, *figures, cases))
    return labels + sorted(found, key=lambda rare: rare.rate - rare.usual_rate)


def case_rows(findings: Findings) -> list[dict[str, Any]]:
    """One row a rare case, with the fields of `COLUMNS`. What is never used has one without."""
    rows = []
    for rare in all_rare(findings):
        for case in rare.cases or [{}]:
            fields = vars(rare) | case | {"words": " ".join(map(str, case.get("words", ())))}
            rows.append({name: fields.get(name) for name in COLUMNS})
    return rows


_Figures = tuple[str, int, float, str, int, float]


def _lopsided(findings: Findings, table: csr_array) -> Iterator[tuple[int, bool, _Figures]]:
    """Each column that is rare on one side, whether that is the other corpus, and its figures."""
    sides = ~findings.is_own_unit, findings.is_own_unit
    tables, words = [table[units] for units in sides], findings.counted.counts.totals
    counts, n_words = [each.sum(axis=0) for each in tables], [words[units].sum() for units in sides]
    rates = [count / total for count, total in zip(counts, n_words, strict=True)]
    for rare, usual in ((0, 1), (1, 0)):
        is_rare = (rates[usual] >= _RATIO * rates[rare]) & (counts[usual] >= _FEWEST_USES)
        is_rare &= (tables[usual] > 0).sum(axis=0) >= _FEWEST_UNITS
        is_rare &= rates[usual] * n_words[rare] >= _FEWEST_EXPECTED
        for column in np.flatnonzero(is_rare).tolist():
            here, there = (
                (findings.names[i], int(counts[i][column]), float(10_000 * rates[i][column]))
                for i in (rare, usual)
            )
            yield column, rare == 1, (*here, *there)


def rare_lines(found: Sequence[Rare], cases: int | None) -> Iterator[str]:
    """Each with up to so many `cases`."""
    if found:
        yield from ["", "Used on one side, and (almost) never on the other, per 10,000 words:"]
    for rare in found:
        usual = f"{rate(rare.usual_rate)} in {rare.usual_in}"
        scarce = f"{rate(rare.rate)} in {rare.corpus} ({counted(rare.count, 'case')})"
        scarce = scarce if rare.count else f"none in {rare.corpus}"
        yield f"  {rare.kind} {rare.label}: {usual}, {scarce}"
        for case in rare.cases[:cases]:
            place = f"{case['path']}, line {case['line']}" if case["path"] else case["sentence_id"]
            yield f"      {place}: {shown(case['text'], 160)}"
