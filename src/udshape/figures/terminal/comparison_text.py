"""The table of distances, what may be concluded from it, and the explanations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from udshape.analysis.comparing import conclusions
from udshape.analysis.inference.metrics import METRICS
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.figures.terminal.construction_text import both_rates, print_rare, print_rows
from udshape.figures.terminal.layout import paragraph, say, shown, table
from udshape.trees.statistics import LABELS
from udshape.wording import counted, figure, listed, probability

if TYPE_CHECKING:
    import pandas as pd

    from udshape.analysis.comparing.comparison import Comparison
    from udshape.analysis.explaining.explanations import Explanation

_N_CONSTRUCTIONS = 6
_N_SHAPES = 4
_N_SENTENCES = 3
_N_CONFUSIONS = 6
_N_RARE = 5
_HEADINGS = ["distance", "floor", "excess", "95% interval", "p"]


def _figures(row: Any) -> list[str]:
    decimals = METRICS[row.metric].decimals
    values = (row.distance, row.floor, row.excess, row.excess_low, row.excess_high)
    *figures, low, high = (figure(value, decimals) for value in values)
    return [*figures, f"{low} to {high}", probability(row.p_value)]


def _settings(row: Any) -> str:
    sample = f", samples of {row.sample_size:,}" if METRICS[row.metric].draws_samples else ""
    return f"(metric: {row.metric}, lengths: {row.lengths}{sample})"


def print_comparisons(
    rows: Sequence[Comparison], explanations: Sequence[Explanation], training_note: str
) -> None:
    for row in rows:
        if row.label_note:
            paragraph(f"{row.corpus}: {row.label_note}" if len(rows) > 1 else row.label_note)
            say()
    say(f"Distance from {rows[0].reference} {_settings(rows[0])}", "")
    table(["corpus", *_HEADINGS], ([row.corpus, *_figures(row)] for row in rows))
    say()
    for row in rows:
        paragraph(" ".join([row.conclusion, *row.notes()]))
    say()
    paragraph(conclusions.FLOOR_NOTE)
    paragraph(conclusions.BLOCKS_NOTE if any(row.unit == "block" for row in rows) else "")
    paragraph(training_note)
    for row in rows:
        if row.uas is not None and (row.uas != 100 or row.las not in (100, None)):
            _print_attachment(row, explained=bool(explanations))
    for row, explanation in zip(rows, explanations, strict=False):
        if row.differs:
            _print_explanation(row, explanation)
        elif explanation.has_labels and not METRICS[row.metric].reads_labels and row.las != 100:
            say(
                "",
                f"This metric sees no labels. For {row.corpus}'s, try --metric constructions.",
            )
    if explanations:
        _print_statistics(rows, explanations)


def _print_attachment(row: Comparison, *, explained: bool) -> None:
    say("", f"{row.corpus}, with {row.reference} as gold (punctuation counts; 95% intervals):")
    say(f"  UAS {row.uas:.2f} ({row.uas_low:.2f} to {row.uas_high:.2f})")
    if row.las is not None:
        say(f"  LAS {row.las:.2f} ({row.las_low:.2f} to {row.las_high:.2f})")
    if explained and row.confusions:
        say("", "Commonest confusions of relations:")
        for found in row.confusions[:_N_CONFUSIONS]:
            times = counted(found.count, "time")
            say(f"  {found.gold} became {found.parsed} {times} ({found.share:.1%} of {found.gold})")
    if explained and row.farthest:
        say("", "Farthest from gold, with the words whose head is wrong in brackets:")
        for tree in row.farthest[:_N_SENTENCES]:
            say(f"  {tree.path}, line {tree.line}: {tree.wrong_heads} of {tree.length} heads")
            say(f"      {shown(tree.text)}")


def _print_explanation(row: Comparison, explanation: Explanation) -> None:
    say("", f"What sets {row.corpus} apart:")
    if explanation.constructions:
        print_rows(explanation.constructions[:_N_CONSTRUCTIONS])
    else:
        shapes = explanation.overused[:_N_SHAPES] + explanation.underused[:_N_SHAPES]
        for shape in shapes:
            rates = both_rates(row.corpus, shape.rate, row.reference, shape.reference_rate)
            source = row.corpus if shape.effect > 0 else row.reference
            say("", f"  {shape.description}", f"      {rates}")
            say(f"      {source}: {shown(shape.examples[0], 160)}")
        if not shapes:
            say("  No single construction or shape differs by more than chance.")
    print_rare(explanation.rare_labels[:_N_RARE], cases=0)
    if explanation.outliers and not row.paired:
        say("", f"Sentences of {row.corpus} least like {row.reference}:")
        for outlier in explanation.outliers[:_N_SENTENCES]:
            say(f"  {outlier.path}, line {outlier.line}", f"      {shown(outlier.text, 160)}")


def _print_statistics(rows: Sequence[Comparison], explanations: Sequence[Explanation]) -> None:
    """Where a row keeps other sentences of the reference, those have a column of their own."""
    columns: list[tuple[str, dict[str, float]]] = []
    last = None
    for row, explanation in zip(rows, explanations, strict=True):
        if explanation.reference_statistics != last:
            last = explanation.reference_statistics
            columns.append((row.reference, last))
        columns.append((row.corpus, explanation.statistics))
    say()
    table(
        ["", *(name for name, _ in columns)],
        (
            [label, *(figure(values[key], 2) for _, values in columns)]
            for key, label in LABELS.items()
            if any(values[key] >= 0.005 for _, values in columns)
        ),
    )


def print_matrix(pairs: pd.DataFrame, remarks: Sequence[str]) -> None:
    rows = list(pairs.itertuples())
    say(f"All pairs {_settings(rows[0])}", "")

    def cells(row: Any) -> list[str]:
        units = conclusions.units_of(row.unit, row.a_units, row.b_units, row.paired)
        return [row.a, row.b, *_figures(row), probability(row.q_value), units]

    table(["a", "b", *_HEADINGS, "q", "units"], map(cells, rows), n_names=2)
    say()
    doubtful = [f"{row.a} / {row.b}" for row in rows if row.q_value >= SIGNIFICANCE]
    paragraph(
        f"{len(rows) - len(doubtful):,} of {counted(len(rows), 'pair')} shown to differ, at a "
        f"false discovery rate (q) under {SIGNIFICANCE:.0%}."
        + (f" Not shown to differ: {listed(doubtful, most=10)}." if doubtful else "")
    )
    if few := [f"{row.a} / {row.b}" for row in rows if row.smallest_p >= conclusions.SMALL_P]:
        paragraph(f"Too few units for a p under {conclusions.SMALL_P}: {listed(few)}.")
    paragraph(conclusions.FLOOR_NOTE)
    paragraph(conclusions.BLOCKS_NOTE if any(row.unit == "block" for row in rows) else "")
    for remark in remarks:
        paragraph(remark)
