"""A parser's scores, and what changed between two analyses."""

from typing import TYPE_CHECKING, Any

from udshape.figures.terminal.layout import paragraph, say, table
from udshape.wording import counted, probability

if TYPE_CHECKING:
    import pandas as pd

    from udshape.analysis.scoring.evaluation import Evaluation

_N_CONFUSIONS, _N_CHANGES = 6, 15


def side_by_side(scores: "pd.DataFrame", rows: str) -> "pd.DataFrame":
    """A column for each system."""
    cells = [f"{row.f1:.2f} ({row.low:.2f} to {row.high:.2f})" for row in scores.itertuples()]
    wide = scores.assign(cell=cells).pivot(index=rows, columns="system", values="cell")
    return wide.loc[scores[rows].unique(), scores.system.unique()]


def contrast_cells(row: dict[str, Any]) -> dict[str, str]:
    return {
        "metric": row["metric"],
        "difference": f"{row['difference']:+.2f}",
        "95% interval": f"{row['low']:+.2f} to {row['high']:+.2f}",
        "p": probability(row["p_value"]),
    }


def _print_wide(scores: "pd.DataFrame", rows: str) -> None:
    wide = side_by_side(scores, rows)
    table([rows, *wide.columns], wide.itertuples())


def print_scores(found: "Evaluation", *, by: str | None) -> None:
    scores, metric = found.scores, found.main_metric
    say("F1 in percent, with 95% intervals, as the CoNLL 2018 shared task counts", "")
    _print_wide(scores, "metric")
    say()
    for text in (found.conclusion, *found.notes):
        paragraph(text)
    for (a, b), rows in found.contrasts.groupby(["a", "b"], sort=False):
        say("", f"{a} less {b}:", "")
        cells = list(map(contrast_cells, rows.to_dict("records")))
        table(list(cells[0]), (list(row.values()) for row in cells))
    if by:
        say("", f"{metric} by {by}:", "")
        _print_wide(found.groups.query("metric == @metric"), "group")
    if len(relations := found.relations.query("gold > 0")):
        say("", "F1 by relation, with its head:", "")
        wide = relations.pivot(index=["relation", "gold"], columns="system", values="f1")
        wide = wide[scores.system.unique()].sort_index(level="gold", ascending=False)
        table(
            ["relation", "in gold", *wide.columns],
            (
                [name, f"{n:,}", *(f"{f1:.2f}" for f1 in row)]
                for (name, n), *row in wide.itertuples()
            ),
        )
    for system, rows in found.confusions.groupby("system", sort=False):
        say("", f"Commonest confusions of {system}:")
        for gold, parsed, n, share in rows.iloc[:_N_CONFUSIONS, 1:].itertuples(index=False):
            say(f"  {gold} became {parsed or '_'} {counted(n, 'time')} ({share:.1%} of {gold})")


def print_differences(found: "Evaluation") -> None:
    for start in range(0, len(found.differences), 1000):
        say(
            *(
                f"{row.path}, line {row.line}: {row.word}: {row.column} "
                f"{row.gold or '(none)'} -> {row.parsed or '(none)'}"
                for row in found.differences[start : start + 1000].itertuples()
            )
        )
    for system in found.counts:
        changes = found.changes.query("system == @system")
        by_column = changes.groupby("column")["count"].sum().sort_values(ascending=False)
        say("", f"{system}: {counted(int(by_column.sum()), 'difference')}")
        if len(changes):
            say("  " + ", ".join(f"{column} {n:,}" for column, n in by_column.items()), "")
            commonest = changes.iloc[:_N_CHANGES, 1:].itertuples(index=False)
            table(
                ["column", "gold", system, "words"],
                ([*kind, f"{n:,}"] for *kind, n in commonest),
                3,
            )
    for note in found.notes:
        paragraph(note)
