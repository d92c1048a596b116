"""Corpora against a reference: how far apart, whether that is more than chance, and why."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from udshape.analysis.comparing import conclusions
from udshape.analysis.comparing.corpora import Corpora
from udshape.analysis.inference.measuring import Measured, Measurement
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.analysis.samples.schemes import label_note
from udshape.analysis.samples.sides import FEWEST_SENTENCES, Sides
from udshape.analysis.scoring.attachment import Attachment, attachment
from udshape.display import Shown

_FIRST_COLUMNS = (
    *("corpus", "distance", "distance_std", "floor", "floor_std", "excess", "excess_std"),
    *("sample_size", "share_kept", "p_value", "test_sample_size", "shared_sentences"),
    *("matched_excess", "length_note", "metric", "lengths", "model"),
)


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Shown, Attachment, Measurement):
    """docs/api.md describes each field."""

    corpus: str
    reference: str
    matched_excess: float | None
    conclusion: str
    label_note: str
    length_note: str
    overlap_note: str
    training_note: str
    metric: str
    lengths: str
    model: str

    @property
    def differs(self) -> bool:
        return self.p_value < SIGNIFICANCE

    def flat(self) -> dict[str, Any]:
        """The fields that fit one row of a table, in an order that scripts may rely on."""
        first = {name: getattr(self, name) for name in _FIRST_COLUMNS}
        return first | {name: v for name, v in vars(self).items() if not isinstance(v, list)}

    def _shown(self) -> tuple[list[str], pd.DataFrame]:
        names = (
            "corpus reference metric distance floor excess excess_low excess_high p_value uas las"
        )
        row = {name: value for name in names.split() if (value := getattr(self, name)) is not None}
        said = [self.conclusion, self.label_note, *self.notes(), self.training_note]
        return said, pd.DataFrame([row])

    def notes(self) -> list[str]:
        """What a reader should know about this row. The notes on labels and training come apart."""
        found = [
            self.overlap_note,
            self.score_note,
            conclusions.few_units_note(self),
            self.length_note,
        ]
        if self.lengths != "all":
            found.append(f"The length control keeps {self.share_kept:.0%} of the smaller corpus.")
        return list(filter(None, found))


def comparisons(corpora: Corpora) -> list[tuple[Comparison, Sides]]:
    """Each later corpus against the first."""
    measured = corpora.measure(corpora.against_first())
    return [(described(corpora, each), each.sides) for each in measured]


def described(corpora: Corpora, measured: Measured, *, check_length: bool = True) -> Comparison:
    """A measurement with its conclusion and notes. Checking length costs a second estimate."""
    sides, found, _ = measured
    reference, other = sides.names
    matched_excess, length_note = None, ""
    if check_length:
        matched_excess, length_note = _without_length(corpora, sides, found)
    return Comparison(
        **vars(found),
        **vars(attachment(sides)),
        corpus=other,
        reference=reference,
        matched_excess=matched_excess,
        conclusion=conclusions.conclusion(found, reference, other, corpora.metric),
        label_note=label_note(sides.reference, sides.other),
        length_note=length_note,
        overlap_note=conclusions.overlap_note(sides),
        training_note=corpora.training_note,
        metric=corpora.metric.name,
        lengths=sides.lengths,
        model=sides.other.corpus.model,
    )


def _without_length(corpora: Corpora, sides: Sides, found: Measurement) -> tuple[float | None, str]:
    """The excess at matched lengths, and a warning if that is under half of the one found."""
    if sides.lengths == "matched" or found.p_value >= SIGNIFICANCE or found.excess <= 0:
        return None, ""
    if sides.aligned:
        return found.excess, ""
    metric, protocol = corpora.metric, corpora.options.protocol
    matched = replace(sides, lengths="matched")
    if (size := metric.largest_sample(matched, protocol)) < FEWEST_SENTENCES:
        return None, "Sentence lengths barely overlap, so length may explain this difference."
    size = min(size, found.sample_size)
    excess = metric.estimate(matched, protocol, size, corpora.threads).excess
    note = (
        "Sentence length explains most of this difference: at matched lengths the excess "
        f"is {excess:.2g}, not {found.excess:.2g}."
    )
    return excess, note if excess < found.excess / 2 else ""
