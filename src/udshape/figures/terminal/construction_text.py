"""Findings, and labels that one side rarely uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from udshape.analysis.comparing import conclusions
from udshape.analysis.explaining.findings import Findings
from udshape.analysis.explaining.rare_uses import Rare, rare_labels
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.analysis.samples.schemes import label_note
from udshape.figures.terminal.layout import paragraph, say, shown
from udshape.wording import counted, figure, probability, rate


def print_findings(findings: Findings, ranked: np.ndarray, top: int) -> None:
    sides, listed = findings.sides, ranked[findings.listed[ranked]]
    reference, other = findings.names
    paragraph(label_note(sides.reference, sides.other))
    units = conclusions.units_of(
        sides.unit, sides.other.n_units, sides.reference.n_units, sides.paired
    )
    distance = float(np.nansum(findings.contribution))
    paragraph(
        f"{other} against {reference}: {len(listed):,} of {counted(len(ranked), 'construction')} "
        f"listed as differing (q < 0.05, from {units}). Distance: {figure(distance, 4)} bits."
    )
    paragraph(conclusions.overlap_note(sides))
    print_rows(findings.rows(listed[:top]), distance)
    if len(listed) > top:
        say("", f"And {len(listed) - top:,} more: see --top, or --csv for every construction.")
    if n_held := int((findings.rates.q_value[ranked] < SIGNIFICANCE).sum()) - len(listed):
        say("", f"Not listed: {n_held:,} larger ones that differ only as their listed parts do.")
    if findings.listed.any():
        print_rare(rare_labels(findings), cases=1)


def both_rates(corpus: str, its_rate: float, reference: str, reference_rate: float) -> str:
    return f"{rate(its_rate)} per 100 words in {corpus}, {rate(reference_rate)} in {reference}"


def print_rows(rows: Sequence[dict[str, Any]], distance: float | None = None) -> None:
    """With the `distance`, each row has all its figures and an example from each side."""
    for row in rows:
        more = row["corpus"] if row["rate"] > row["reference_rate"] else row["reference"]
        rates = both_rates(row["corpus"], row["rate"], row["reference"], row["reference_rate"])
        say("", f"  {row['pattern']}: {row['description']}", f"      {rates}")
        if distance is not None:
            figures = (
                f"log2 ratio {row['log_ratio']:+.2f} ({row['low']:+.2f} to {row['high']:+.2f})"
            )
            figures += f", q {probability(row['q_value'], '= ')}"
            if row["contribution"]:
                figures += f", {row['contribution'] / distance:.1%} of the distance"
            say(f"      {figures}")
        for example in row["examples"]:
            if distance is not None or example["corpus"] == more:
                say(f"      {example['corpus']}: {shown(example['text'], 160)}")


def print_rare(found: Sequence[Rare], cases: int | None) -> None:
    """Each with up to so many `cases`."""
    if found:
        say("", "Used on one side, and (almost) never on the other, per 10,000 words:")
    for rare in found:
        usual = f"{rate(rare.usual_rate)} in {rare.usual_in}"
        scarce = f"{rate(rare.rate)} in {rare.corpus} ({counted(rare.count, 'case')})"
        scarce = scarce if rare.count else f"none in {rare.corpus}"
        say(f"  {rare.kind} {rare.label}: {usual}, {scarce}")
        for case in rare.cases[:cases]:
            place = f"{case['path']}, line {case['line']}" if case["path"] else case["sentence_id"]
            say(f"      {place}: {shown(case['text'], 160)}")
