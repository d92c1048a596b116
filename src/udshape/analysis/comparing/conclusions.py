"""What may be concluded from a comparison, and what its reader should know."""

from udshape.analysis.inference.measuring import Measurement
from udshape.analysis.inference.metrics import Metric
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.analysis.samples.sides import Sides
from udshape.wording import counted, listed, probability

SMALL_P = 0.01
FLOOR_NOTE = (
    "The floor is the distance between two even mixtures of both corpora; quote the excess."
)
BLOCKS_NOTE = (
    "Where a corpus marks no documents, the units are blocks of sentences, and the result is about "
    "these texts, not about others of their kind. "
    "Name the documents with --documents KEY[=PATTERN]; `udshape inspect` lists the keys."
)


def units_of(unit: str, n_reference: int, n_other: int, paired: bool) -> str:
    if paired:
        return f"{counted(n_other, unit)} in two versions"
    return f"{n_reference:,} and {counted(n_other, unit)}"


def conclusion(found: Measurement, reference: str, other: str, metric: Metric) -> str:
    what = metric.subject
    units = units_of(found.unit, found.reference_units, found.units, found.paired)
    evidence = f"p {probability(found.p_value, '= ')}, from {units}"
    if found.paired and found.distance == 0 and found.p_value == 1:
        return f"{other} is the same as {reference} in {what}."
    if found.p_value < SIGNIFICANCE:
        return f"{other} differs from {reference} in {what} ({evidence})."
    if found.smallest_p >= SIGNIFICANCE:
        return f"Nothing can be concluded about {other} and {reference} ({evidence})."
    return (
        f"These data do not show that {other} differs from {reference} in {what} ({evidence}); "
        "a difference within the interval remains possible."
    )


def few_units_note(found: Measurement) -> str:
    if found.smallest_p < SMALL_P:
        return ""
    return f"Too few {found.unit}s for a small p: it cannot fall below {found.smallest_p:.3f}."


def overlap_note(sides: Sides) -> str:
    copies = [
        f"{side.corpus.name} has {counted(n, 'sentence')} in copies, which are not counted again."
        for side in (sides.reference, sides.other)
        if not side.corpus.pair_by and (n := side.corpus.n_copies)
    ]
    return " ".join(filter(None, [_sharing_note(sides), *copies]))


def _pairing_note(sides: Sides) -> str:
    left_out = [
        f"{counted(n, 'sentence')} of {side.corpus.name}"
        for side in (sides.reference, sides.other)
        if (n := len(side.corpus.whole) - len(side))
    ]
    note = f"{counted(sides.first.n_units, 'document')} are paired by {sides.first.corpus.pair_by}."
    return f"{note} In no pair, and not tested: {listed(left_out)}." if left_out else note


def _sharing_note(sides: Sides) -> str:
    if sides.first.corpus.pair_by:
        return _pairing_note(sides)
    n_shared, n_retokenised = len(sides.shared.first), sides.shared.retokenised
    if not sides.paired:
        notes = []
        if n_shared:
            notes.append(
                f"The two overlap in part, so they are not tested as pairs: the "
                f"{counted(n_shared, 'sentence')} in both went to {sides.second.corpus.name} "
                f"alone, which is compared with the rest of {sides.first.corpus.name}."
            )
        if n_retokenised:
            notes.append(
                f"Both have {counted(n_retokenised, 'sentence')} with other tokens, kept on both "
                "sides; that makes them look more alike."
            )
        return " ".join(notes)
    left_out = [f"{n_retokenised:,} tokenised differently"] if n_retokenised else []
    for side in (sides.reference, sides.other):
        if n_own := len(side.corpus.units.trees) - n_shared - n_retokenised:
            left_out.append(f"{n_own:,} only in {side.corpus.name}")
    note = f"Both have {counted(n_shared, 'sentence')}, which are tested as pairs."
    if len(sides.first) < n_shared:
        note = (
            f"Of {n_shared:,} sentences that both have, {len(sides.first):,} are tested as pairs."
        )
    if sides.shared.reworded:
        note += f" They are versions of one text: the words differ in {sides.shared.reworded:,}."
    return f"{note} Left out: {listed(left_out)}." if left_out else note
