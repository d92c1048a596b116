"""Every corpus against every other."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

import pandas as pd

from udshape.corpora.contrasts import FEWEST_UNITS, TooFewTrees, units_said
from udshape.corpora.design import Design
from udshape.corpora.options import MEASURING
from udshape.corpora.reading import Corpora
from udshape.corpora.schemes import label_note
from udshape.corpora.unit_table import BLOCKS_NOTE, overlap_note
from udshape.errors import UdshapeError
from udshape.render.result import FIGURE_ENDINGS, TABLE_ENDINGS, Result, Row
from udshape.render.text import Block, Grid, Paragraph
from udshape.stats.intervals import q_values
from udshape.tasks.compare import (
    FLOOR_NOTE,
    INTERVAL_TYPES,
    SMALL_P,
    ComparedPair,
    distance_cells,
    settings_said,
)
from udshape.tasks.comparing import prose
from udshape.tasks.comparing.measuring import N_RESAMPLES, Comparer, Measurement
from udshape.tasks.task import made_from, table_task
from udshape.wording import SIGNIFICANCE, counted, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = {"reference": "a", "corpus": "b", "reference_units": "a_units", "units": "b_units"}
_MOST_CHECKED = 28  # pairs; among more, only those with the first corpus get the slower checks


class Matrix(Result):
    """A row for each pair. `pairs` has each as `compare` would give it."""

    ENDINGS = (*TABLE_ENDINGS, *FIGURE_ENDINGS, ".nwk")

    def __init__(self, design: Design, *, any_pairs: bool = False) -> None:
        """With `any_pairs`, those with the first corpus will do, or none of a single corpus."""
        self.comparer = comparer = Comparer(design)
        self.names, self.remark = list(comparer.design.corpora), ""
        self.measured: list[Measurement] = []
        if any_pairs and len(self.names) == 1:
            super().__init__(pd.DataFrame())
            return
        try:
            self.measured = comparer.measure(list(combinations(self.names, 2)))
            rows = with_clusters(pair_rows(self.measured))
        except TooFewTrees as error:
            if not any_pairs:
                raise
            self.measured = comparer.measure(comparer.design.against_first, self.names[0])
            self.remark = f"Only the pairs with the first corpus are compared. {error}"
            rows = with_q_values(pair_rows(self.measured))
        self.names = [name for name in self.names if name in {*rows.a, *rows.b}]
        notes = [
            f"{' and '.join(contrast.names)}: {note}"
            for contrast in (each.contrast for each in self.measured)
            for note in (label_note(contrast.reference, contrast.other), overlap_note(contrast))
            if note
        ]
        n_differing = int((rows.q_value < SIGNIFICANCE).sum())
        conclusion = (
            f"Among {listed(self.names)}, {n_differing:,} of {counted(len(rows), 'pair')} "
            f"{'is' if n_differing == 1 else 'are'} shown to differ, at a false discovery rate (q) "
            f"under {SIGNIFICANCE:.0%}."
        )
        if too_few := prose.too_few(self.measured):
            conclusion = f"Nothing can be concluded about {listed(self.names)}. {too_few}"
        if bare := list((rows.a + " / " + rows.b)[rows.excess_low.isna()]):
            notes.append(
                f"No interval, which needs {FEWEST_UNITS} {rows.unit[0]}s a side: {listed(bare)}."
            )
        super().__init__(rows, conclusion, [*notes, comparer.training_note])

    @cached_property
    def methods(self) -> str:  # type: ignore[override]
        said = [prose.methods(self.comparer, self.measured), prose.Q_VALUES]
        if len(self.names) > 2:
            said.append(
                "The corpora were clustered by average linkage on the excess (Sokal and Michener "
                f"1958). A cluster's support is the share of {N_RESAMPLES} bootstrap samples of "
                "the units in which it recurs (Felsenstein 1985), by a linear approximation."
            )
        return " ".join(said)

    def is_checked(self, pair: Iterable[str]) -> bool:
        """Whether to look for an effect of length, and for unusual sentences."""
        return len(self.rows) <= _MOST_CHECKED or self.names[0] in pair

    @cached_property
    def pairs(self) -> list[ComparedPair]:
        """Of several, each is judged by its q, as the conclusion counts them."""
        adjusted = self.rows.q_value.tolist() if len(self.rows) > 1 else [None] * len(self.rows)
        return [
            ComparedPair(self.comparer, each, q, check_length=self.is_checked(each.contrast.names))
            for each, q in zip(self.measured, adjusted, strict=True)
        ]

    def clusters(self) -> dict[str, list] | None:
        """The dendrogram. Its nodes are numbered as the `names` are, and then as its joins are."""
        from udshape.stats.clusters import numbered_joins

        has_tree = len(self.names) > 2 and not self.remark
        return numbered_joins(self.rows, self.names) if has_tree else None

    def cells(self, row: Row) -> dict[str, str]:
        units = units_said(row["unit"], row["a_units"], row["b_units"], paired=row["paired"])
        return {"a": row["a"], "b": row["b"]} | distance_cells(row) | {"units": units}

    def as_text(self) -> Iterator[Block]:
        rows, names = self.rows, self.rows.a + " / " + self.rows.b
        records = rows.to_dict("records")
        yield from [f"All pairs {settings_said(records[0])}", ""]
        yield Grid(list(map(self.cells, records)), n_names=2)
        yield ""
        said = [self.conclusion]
        doubtful = list(names[rows.q_value >= SIGNIFICANCE])
        if doubtful and not prose.too_few(self.measured):
            said[0] += f" Not shown to differ: {listed(doubtful, most=10)}."
        if few := list(names[rows.smallest_p >= SMALL_P]):
            said.append(f"Too few units for a p under {SMALL_P}: {listed(few)}.")
        said += [FLOOR_NOTE, BLOCKS_NOTE if rows.unit[0] == "block" else "", *self.notes]
        yield from map(Paragraph, said)

    def as_file(self, ending: str, table: str | None) -> Iterator[str]:
        from udshape.stats.clusters import newick

        return iter([newick(self.rows)]) if ending == ".nwk" else super().as_file(ending, table)

    def draw(self, figure: "Figure") -> None:
        from udshape.render.figures.heat_maps import clustered_heat_map

        clustered_heat_map(figure, self.rows)


def pair_rows(measured: Iterable[Measurement]) -> pd.DataFrame:
    rows = [each.figures() | {"resampled": each.resampled} for each in measured]
    return pd.DataFrame(rows).astype(INTERVAL_TYPES).rename(columns=_COLUMNS)


def with_q_values(rows: pd.DataFrame) -> pd.DataFrame:
    rows.insert(list(rows).index("p_value") + 1, "q_value", q_values(rows.p_value.to_numpy()))
    return rows


def with_clusters(rows: pd.DataFrame) -> pd.DataFrame:
    from udshape.stats.clusters import with_support  # SciPy's clustering is slow to import

    return with_support(with_q_values(rows))


@table_task(MEASURING)
def matrix(corpora: Corpora, **options: Any) -> Matrix:
    """How far every corpus is from every other, and how they cluster.

    The figure is a clustered heat map. Its tree is saved under a name that ends in .nwk.

    Args:
        corpora: The corpora by name, or with `by` a single one.

    Returns:
        A row for each pair, `a` and `b`, with the figures of `compare`, a `q_value` that allows
        for the number of pairs, and the `support` of the smallest cluster that holds both.
    """
    if not (isinstance(corpora, Mapping | Design) or options.get("by")):
        raise UdshapeError('matrix takes corpora by name, as in {"es": a, "ca": b}')
    found = Matrix(Design.of(corpora, options))
    contrasts = [each.contrast for each in found.measured]
    return made_from(found, found.comparer.design, contrasts, **found.comparer.chosen)
