"""The constructions that one corpus uses more or less often than another."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import Contrast, TooFewTrees, units_said
from udshape.corpora.design import Design
from udshape.corpora.layout import Layout
from udshape.corpora.options import ADJUSTING, SAMPLING, one_or_more
from udshape.corpora.reading import reference_and_others
from udshape.corpora.schemes import label_note
from udshape.corpora.unit_table import blocks_note, design_notes, overlap_note
from udshape.errors import UdshapeError, require_counts
from udshape.formats.arguments import Trees
from udshape.progress import log
from udshape.render.result import FIGURE_ENDINGS, TABLE_ENDINGS, Result, Row, table_file
from udshape.render.text import Block, Paragraph, shown
from udshape.stats.rate_tests import Test
from udshape.tasks.comparing.sampling import with_matched_lengths
from udshape.tasks.counting.conclusions import (
    control_note,
    slope_said,
    step_of,
    too_few,
    unused_note,
    widest,
)
from udshape.tasks.explaining import rare_uses
from udshape.tasks.explaining.examples import cited
from udshape.tasks.explaining.findings import ConstructionCounts, Findings, findings_of
from udshape.tasks.methods import PROGRAM, data_said, rates_said
from udshape.tasks.task import made_from, table_task
from udshape.wording import SIGNIFICANCE, counted, effect_cell, figure, listed, probability, rate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Summary(NamedTuple):
    """What is kept of one side's findings."""

    title: str
    layout: Layout
    test: Test
    conclusion: str
    notes: list[str]
    top: list[Row]
    text: list[Block]


class Constructions(Result):
    """Each side's rows are made in turn, since the tables of many groups would fill the memory."""

    ENDINGS = (*TABLE_ENDINGS, *FIGURE_ENDINGS)

    def __init__(
        self, design: Design, kept: Sequence[list[str]], top: int, *, rare: bool, **counting: Any
    ) -> None:
        """`kept` has the tags and the relations to keep, and `counting` says what is counted."""
        self._corpora, self._kept, self._top, self._rare = design, kept, top, rare
        self._counting, self._agreement = counting, np.nan
        self._summaries: dict[str, _Summary] = {}

    def _contrasts(self) -> Iterator[Contrast]:
        design, options = self._corpora, self._corpora.options
        contrasts: Iterable[Contrast] = design.contrasts.values()
        if design.is_against_rest:
            contrasts = design.against_the_rest()
        elif design.are_groups and options.against is None and not options.pair_by:
            contrasts = [design.contrast(*reversed(design.corpora)), *contrasts]
        for contrast in (with_matched_lengths(each, options.seed) for each in contrasts):
            try:
                contrast.require(min(map(len, contrast.both)), 1)
            except TooFewTrees:
                if not design.are_groups:
                    raise
                log.warning(
                    f"Left out {contrast.names[1]}: too few of its sentences can be compared"
                )
                continue
            yield contrast

    @property
    def _takes_groups_together(self) -> bool:
        """Lengths can only be matched between two sides at a time."""
        return self._corpora.is_against_rest and self._corpora.options.lengths != "matched"

    def _tested(self) -> Iterator[tuple[Findings, list[str]]]:
        """With the notes on each."""
        design, seed = self._corpora, self._corpora.options.seed
        if design.options.trend:
            for layout in design.counted.values():
                yield ConstructionCounts(layout, **self._counting).along_trend(seed), []
        elif self._takes_groups_together:
            agreement, each = ConstructionCounts(design.together, **self._counting).in_groups(seed)
            self._agreement = agreement.overall_p
            yield from ((findings, []) for findings in each)
        else:
            for contrast in self._contrasts():
                notes = [label_note(contrast.reference, contrast.other), overlap_note(contrast)]
                yield findings_of(contrast, seed, **self._counting), notes

    def _findings(self) -> Iterator[Findings]:
        for findings, notes in self._tested():
            if findings.names[1] not in self._summaries:
                self._summaries[findings.names[1]] = self._summary(findings, notes)
            yield findings

    def _summary(self, findings: Findings, notes: list[str]) -> _Summary:
        layout, ranked = findings.counted.layout, findings.ranked(*self._kept)
        (reference, other), found = findings.names, ranked[findings.listed[ranked]]
        top, trend = findings.rows(found[: self._top]), self._corpora.options.trend
        n_own = layout.sides[findings.side].n_units
        sizes = n_own, len(layout.groups) - n_own
        share = f"{len(found):,} of {counted(len(ranked), 'construction')}"
        if trend:
            title, units = f"{other} along {trend}", counted(sizes[0], layout.unit)
            conclusion = f"{title}: {share} listed as changing (q < {SIGNIFICANCE}, from {units})."
            lines = trend_lines(top, widest(self._corpora, other), trend)
        else:
            title, distance = (
                f"{other} against {reference}",
                np.nansum(findings.figures["contribution"]),
            )
            units = units_said(layout.unit, *sizes, paired=layout.paired)
            if layout.is_in_pairs and not layout.paired:
                units = counted(sizes[0], "pair")
            conclusion = (
                f"{title}: {share} listed as differing (q < {SIGNIFICANCE}, from {units}). "
                f"Distance: {figure(distance, 4)} bits."
            )
            lines = construction_lines(top, distance)
        if not len(found) and (reason := too_few([findings.test], layout)):
            conclusion += f" {reason}"
        notes = [note for note in (*notes, unused_note(findings.unused, self._corpora)) if note]
        text: list[Block] = [*map(Paragraph, [conclusion, *notes]), *lines]
        if (n_more := len(found) - self._top) > 0:
            text += ["", f"And {n_more:,} more: see --top, or --csv for every construction."]
        if n_held := int(findings.is_significant[ranked].sum()) - len(found):
            held = counted(n_held, "larger construction")
            text += ["", f"Not listed: {held} whose difference follows from listed ones."]
        if self._rare:
            nothing = f"Neither {reference} nor {other} avoids anything that the other often uses."
            text = [*rare_uses.rare_lines(rare_uses.all_rare(findings), cases=None)] or [nothing]
        elif findings.listed.any() and not trend:
            text += rare_uses.rare_lines(rare_uses.rare_labels(findings), cases=1)
        return _Summary(title, layout, findings.test, conclusion, notes, top, text)

    @cached_property
    def summaries(self) -> list[_Summary]:
        for _ in () if self._summaries else self._findings():
            pass
        return list(self._summaries.values())

    @property
    def _verdict(self) -> str:
        """Whether the groups differ at all."""
        if not (self.summaries and np.isfinite(self._agreement)):
            return ""
        groups, p = f"{len(self.summaries):,} groups", probability(self._agreement, "= ")
        if self._agreement < SIGNIFICANCE:
            return f"The {groups} differ in their constructions by more than chance (p {p})."
        return f"These data do not show that the {groups} differ in their constructions (p {p})."

    @cached_property
    def conclusion(self) -> str:  # type: ignore[override]
        said = [self._verdict, *(each.conclusion for each in self.summaries)]
        return " ".join([*said, "Rates are per 100 words."]).strip()

    @cached_property
    def notes(self) -> list[str]:  # type: ignore[override]
        notes = [note for each in self.summaries for note in each.notes]
        return list(dict.fromkeys([*notes, *self._general_notes]))

    @property
    def _general_notes(self) -> list[str]:
        design = self._corpora
        notes = [] if design.contrasts and not design.options.control else design_notes(design)
        notes += filter(None, [control_note(design)])
        if any(each.layout.unit == "block" for each in self.summaries):
            notes.append(blocks_note(design))
        said = {note for each in self.summaries for note in each.notes}
        return [note for note in dict.fromkeys(notes) if note not in said]

    @cached_property
    def methods(self) -> str:  # type: ignore[override]
        design, size = self._corpora, self._counting["size"]
        layouts, tests = (
            [each.layout for each in self.summaries],
            [each.test for each in self.summaries],
        )
        labels = listed(self._counting["labels"] or ["tag"])
        subtypes = "with" if self._counting["subtypes"] else "without"
        said = [
            f"With {PROGRAM} we counted every connected fragment of up to {size} words, by the "
            f"{labels} of its words, its relations {subtypes} subtypes, and its order.",
            data_said(design, layouts),
            rates_said(design, layouts, tests, of_groups=self._takes_groups_together),
        ]
        if size > 2:
            said.append(
                "A fragment of three words is listed only if its whole interval lies beyond what "
                "its two-word parts predict."
            )
        return " ".join(said)

    def _tables(self) -> Iterator[pd.DataFrame]:
        for findings in self._findings():
            if self._rare:
                yield pd.DataFrame(rare_uses.case_rows(findings), columns=rare_uses.COLUMNS)
            else:
                ranked = findings.ranked(*self._kept)
                rows = pd.DataFrame(findings.rows(ranked), columns=findings.columns)
                yield rows.assign(**{name: each[ranked] for name, each in findings.figures.items()})

    @cached_property
    def rows(self) -> pd.DataFrame:
        rows, [first, *_] = pd.concat(self._tables(), ignore_index=True), self.summaries
        rows.attrs = {"unit": first.layout.unit, "paired": first.layout.paired}
        p_value = self._agreement if self._corpora.is_against_rest else first.test.overall_p
        if np.isfinite(p_value) and (self._takes_groups_together or len(self._corpora.corpora) < 3):
            rows.attrs["p_value"] = p_value
        return rows

    def summary(self) -> pd.DataFrame:
        return self.rows.drop(columns=["grew", "examples"], errors="ignore")

    def as_text(self) -> Iterator[Block]:
        if self._verdict and not self._rare:
            yield from [Paragraph(self._verdict), ""]
        for each in self.summaries:
            yield from [*each.text, ""]
        yield from map(Paragraph, () if self._rare else self._general_notes)

    def as_file(self, ending: str, table: str | None) -> Iterator[str]:
        if table:
            return super().as_file(ending, table)
        tables = self._tables()
        if ending == ".csv" and not self._rare:
            tables = (rows.assign(examples=rows.examples.map(cited)) for rows in tables)
        return table_file(tables, ending, lambda: self.provenance)

    def draw(self, figure: "Figure") -> None:
        from udshape.render.figures.rates import forest_plot

        if self._rare:
            raise UdshapeError("--rare lists cases, so there is no figure to draw")
        label = "log\u2082 ratio, with 95% interval\n\u25cb: one side has none"
        panels = {each.title: each.top for each in self.summaries}
        if trend := self._corpora.options.trend:
            steps = [step_of(widest(self._corpora, name), trend) for name in self._summaries]
            is_shared = len(set(steps)) == 1
            said = steps[0][1] if is_shared else "the step in the title"
            label, panels = f"log\u2082 ratio for {said}, with 95% interval", {}
            for each, (step, words) in zip(self.summaries, steps, strict=True):
                title = each.title if is_shared else f"{each.title}, for {words}"
                panels[title] = [_for_step(row, step) for row in each.top]
        forest_plot(figure, panels, label)


def _for_step(row: Row, step: float) -> Row:
    slopes = (name for name in ("slope", "slope_low", "slope_high") if row[name] is not None)
    return row | {name: step * row[name] for name in slopes}


def trend_lines(rows: Sequence[Row], layout: Layout, key: str) -> Iterator[str]:
    for row in rows:
        change = (
            slope_said(row, layout, key)
            if row["slope"] is not None
            else "it occurs at one end only"
        )
        yield from ["", f"  {row['pattern']}: {row['description']}"]
        yield (
            f"      {rate(row['rate'])} per 100 words; {change}, q "
            f"{probability(row['q_value'], '= ')}"
        )
        yield from (f"      {shown(example['text'], 160)}" for example in row["examples"])


def both_rates(corpus: str, its_rate: float, reference: str, reference_rate: float) -> str:
    return f"{rate(its_rate)} per 100 words in {corpus}, {rate(reference_rate)} in {reference}"


def construction_lines(rows: Sequence[Row], distance: float | None = None) -> Iterator[str]:
    """With the `distance`, each row has all its figures and an example from each side."""
    for row in rows:
        more = row["corpus"] if row["rate"] > row["reference_rate"] else row["reference"]
        rates = both_rates(row["corpus"], row["rate"], row["reference"], row["reference_rate"])
        yield from ["", f"  {row['pattern']}: {row['description']}", f"      {rates}"]
        if distance is not None:
            ratio = effect_cell(row["log_ratio"], row["low"], row["high"])
            figures = f"log2 ratio {ratio}, q {probability(row['q_value'], '= ')}"
            if row["contribution"]:
                figures += f", {row['contribution'] / distance:.1%} of the distance"
            yield f"      {figures}"
        for example in row["examples"]:
            if distance is not None or example["corpus"] == more:
                yield f"      {example['corpus']}: {shown(example['text'], 160)}"


@table_task((*ADJUSTING, *SAMPLING), tags="--tag", relations="--relation", labels="--label")
def constructions(
    a: Trees,
    b: Trees | None = None,
    size: int = 3,
    *,
    tags: Collection[str] = (),
    relations: Collection[str] = (),
    subtypes: bool = False,
    labels: Collection[str] = (),
    rare: bool = False,
    top: int = 15,
    **options: Any,
) -> Constructions:
    """The constructions that one corpus uses more or less often than another.

    With `by`, each group is set against the rest, or against the group that `against` names.

    Args:
        a: The reference, which ratios are taken against.
        b: The corpus to describe. With `by` there may be none.
        size: The most words in a construction, 2 or 3.
        tags (TAG): Keep only the constructions with this tag.
        relations (RELATION): Keep only those with this relation.
        subtypes: Tell obl:tmod from obl.
        labels (LABEL): Tell words apart by tag, by lemma, or by a feature such as Case.
        rare: List each case of what one side almost never uses, in place of the constructions.
        top: How many findings the text and the figure show.

    Returns:
        A row for each construction, the most telling first, with its `pattern`, both rates per
        100 words, the `log_ratio` with its interval, `q_value`, and `examples`. `listed` says
        whether it is a finding. With a trend there is a `slope` in place of the ratio.
    """
    tags, relations, labels = (
        [*map(str, one_or_more(each or []))] for each in (tags, relations, labels)
    )
    require_counts(top=top)
    if size not in (2, 3):
        raise UdshapeError(f"size must be 2 or 3 words, not {size!r}")
    if rare and (tags or relations):
        raise UdshapeError("--rare lists every label, so it takes no --tag or --relation")
    given = reference_and_others(a, b)
    design = Design.of(given, options, ("lemma", "feats") if labels else ()).for_distances()
    if design.options.trend and (rare or design.options.lengths == "matched"):
        raise UdshapeError("--rare and matched lengths are for two sides, so they take no --trend")
    if len(design.corpora) < 2 and not design.options.trend:
        raise UdshapeError("Comparing needs two corpora, or one with --by or --trend")
    found = Constructions(
        design, [tags, relations], top, rare=rare, size=size, subtypes=subtypes, labels=labels
    )
    return made_from(found, design)
