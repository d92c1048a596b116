"""Results as text for a terminal."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from udshape.trees.statistics import LABELS

if TYPE_CHECKING:
    import pandas as pd

    from udshape.analysis.comparison import Comparison
    from udshape.analysis.explanations import Explanation

_N_SHAPES = 4
_N_OUTLIERS = 3


def _shown(text: str, most: int = 300) -> str:
    """A file's control characters must not steer the terminal."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    return text if len(text) <= most else f"{text[:most]}..."


def _say(text: str = "") -> None:
    print("\n".join(_shown(line, 1000) for line in text.split("\n")))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(_shown(heading), justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_shown, row))
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def print_comparisons(
    reference: str, comparisons: Sequence["Comparison"], explanations: Sequence["Explanation"]
) -> None:
    first = comparisons[0]
    _say(f"Distance from {reference} (metric: {first.metric}, lengths: {first.lengths})\n")
    _table(
        ["corpus", "distance", "floor", "excess", "p", "sample size"],
        (
            [
                c.corpus,
                f"{c.distance:.3f} ± {c.distance_std:.3f}",
                *(f"{value:.3f}" for value in (c.floor, c.excess, c.p_value)),
                str(c.sample_size),
            ]
            for c in comparisons
        ),
    )
    _say("\nThe floor is the distance between two samples of the reference; read the excess.")
    for comparison in comparisons:
        for note in comparison.notes():
            _say(f"{comparison.corpus}: {note}")
    if not explanations:
        return

    _say()
    columns = [explanations[0].reference_statistics, *(e.statistics for e in explanations)]
    _table(
        ["", reference, *(c.corpus for c in comparisons)],
        ([label, *(f"{column[key]:.2f}" for column in columns)] for key, label in LABELS.items()),
    )
    for comparison, explanation in zip(comparisons, explanations, strict=True):
        _print_explanation(comparison.corpus, explanation)


def _print_explanation(name: str, explanation: "Explanation") -> None:
    if not explanation.overused + explanation.underused:
        _say(f"\nNo local shape is clearly more or less frequent in {name}.")
    for word, shapes in (("More", explanation.overused), ("Less", explanation.underused)):
        if shapes:
            _say(f"\n{word} frequent in {name} (per 100 words, against the reference):")
        for shape in shapes[:_N_SHAPES]:
            rates = f"{shape.rate:.2f} against {shape.reference_rate:.2f}"
            _say(f"  {shape.description}: {rates}, effect {shape.effect:+.2f}")
            _say(f"      {_shown(shape.examples[0])}")
    if explanation.outliers:
        _say(f"\nSentences of {name} least like the reference:")
    for outlier in explanation.outliers[:_N_OUTLIERS]:
        _say(f"  {outlier.path}, line {outlier.line}\n      {_shown(outlier.text)}")


def print_neighbors(table: "pd.DataFrame") -> None:
    for row in table.itertuples():
        if row.rank == 1:
            _say(f"{row.query_id}: {_shown(row.query_text)}")
        _say(f"  TED {row.ted:<3} {row.sentence_id}: {_shown(row.text)}")
