"""The tables of an evaluation, as text."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from udshape.render.result import Row, grid_of
from udshape.render.text import Block, Grid, Paragraph
from udshape.tasks.scoring.attachment import confusion_line
from udshape.tasks.scoring.counts import METRICS
from udshape.wording import SIGNIFICANCE, counted, probability

_N_CONFUSIONS, _N_CHANGES, _N_DIFFERENCES, _N_GROUPS = 6, 15, 40, 40

SCORES_SAID = (
    "Scores are F1 over aligned words as in the CoNLL 2018 shared task (Zeman et al. 2018), which "
    "ignores the subtypes of relations. Their 95% intervals are from a jackknife over {units}, "
    "which leaves out one {unit} at a time, with Student's t."
)
TEST_SAID = "Two parses were compared by the same jackknife of their difference, in a paired test."
CORRECTION_SAID = (
    "For each score, q corrects p for the number of pairs (Benjamini and Hochberg 1995)."
)


def side_by_side(scores: pd.DataFrame, rows: str) -> pd.DataFrame:
    """A column for each system, which is blank where it has no score."""
    cells = [f"{row.f1:.2f} ({row.low:.2f} to {row.high:.2f})" for row in scores.itertuples()]
    wide = scores.assign(cell=cells).pivot(index=rows, columns="system", values="cell")
    order = [m for m in METRICS if m in wide.index] if rows == "metric" else scores[rows].unique()
    wide = wide.loc[order, scores.system.unique()].fillna("")
    return wide.rename(columns={rows: f"{rows} "}).reset_index()


def contrast_cells(row: Row) -> dict[str, str]:
    return {
        "metric": row["metric"],
        "difference": f"{row['difference']:+.2f}",
        "95% interval": f"{row['low']:+.2f} to {row['high']:+.2f}",
        "p": probability(row["p_value"]),
        "q": probability(row["q_value"]),
    }


def verdict(row: Row, *, is_corrected: bool) -> str:
    """On one row of the contrasts. With two parses alone, q is p."""
    a, b, difference = row["a"], row["b"], row["difference"]
    if not difference:
        return f"{a} and {b} have the same {row['metric']}."
    better, worse = (a, b) if difference > 0 else (b, a)
    low, high = sorted(np.sign(difference) * row[end] for end in ("low", "high"))
    evidence = f"{'q' if is_corrected else 'p'} {probability(row['q_value'], '= ')}"
    figures = f"{abs(difference):.2f} in {row['metric']} ({low:.2f} to {high:.2f}, {evidence})"
    if row["q_value"] < SIGNIFICANCE:
        return f"{better} is better than {worse} by {figures}."
    return f"{better} is ahead of {worse} by {figures}, which may be chance."


def changes_said(sentences: pd.DataFrame, changes: pd.DataFrame) -> str:
    """A system's first row of `sentences` is for all of them."""
    totals = changes.groupby("system")["count"].sum()
    return " ".join(
        f"{row.system} has {counted(totals.get(row.system, 0), 'difference')}, "
        f"in {row.changed:,} of {counted(row.in_gold, 'sentence')}."
        for row in sentences.drop_duplicates("system").itertuples()
    )


def scores_text(scores: pd.DataFrame, drops_punctuation: bool) -> Iterator[Block]:
    how = "without punctuation" if drops_punctuation else "as the CoNLL 2018 shared task counts"
    yield from [f"F1 in percent, with 95% intervals, {how}", ""]
    yield Grid(grid_of(side_by_side(scores, "metric")).rows)
    yield ""


def contrasts_text(contrasts: pd.DataFrame) -> Iterator[Block]:
    for (a, b), rows in contrasts.groupby(["a", "b"], sort=False):
        yield from ["", f"{a} less {b}:", ""]
        yield Grid(grid_of(rows, contrast_cells).rows)


def _top(rows: pd.DataFrame, most: int, table: str) -> Iterator[Block]:
    yield grid_of(rows[:most])
    if len(rows) > most:
        yield f"  ... and {len(rows) - most:,} more. --table {table} --csv gives them all."


def groups_text(groups: pd.DataFrame, metric: str, by: str) -> Iterator[Block]:
    yield from ["", f"{metric} by {by}:", ""]
    yield from _top(side_by_side(groups[groups.metric == metric], "group"), _N_GROUPS, "groups")


def relations_text(relations: pd.DataFrame, confusions: pd.DataFrame) -> Iterator[Block]:
    if len(relations := relations.query("gold > 0")):
        wide = relations.pivot(index=["relation", "gold"], columns="system", values="f1")
        wide = wide[relations.system.unique()].sort_index(level="gold", ascending=False)
        wide = wide.map("{:.2f}".format).reset_index(names=["relation", "in gold"])
        yield from ["", "F1 by relation, with its head:", ""]
        yield grid_of(wide)
    for system, rows in confusions.groupby("system", sort=False):
        yield from ["", f"Commonest confusions of {system}:"]
        yield from map(confusion_line, rows[:_N_CONFUSIONS].itertuples())


def differences_text(
    sentences: pd.DataFrame, changes: pd.DataFrame, differences: pd.DataFrame
) -> Iterator[Block]:
    """For each system the summary, and then the first of its differences."""
    for system, sizes in sentences.groupby("system", sort=False):
        own, whole = differences[differences.system == system], sizes.iloc[0]
        by_column = ", ".join(f"{name} {n:,}" for name, n in own.column.value_counts().items())
        yield Paragraph(
            f"{system}: {counted(len(own), 'difference')}, in {whole.changed:,} of "
            f"{counted(whole.in_gold, 'sentence')}{f' ({by_column})' if by_column else ''}."
        )
        if not len(own):
            continue
        if "group" in sizes:
            groups = sizes[1:][["group", "in_gold", "changed"]].rename(
                columns={"in_gold": "sentences"}
            )
            groups["differences"] = (
                own.group.value_counts().reindex(groups.group, fill_value=0).array
            )
            yield ""
            yield from _top(
                groups.sort_values("differences", ascending=False), _N_GROUPS, "sentences"
            )
        kinds = changes[changes.system == system].groupby(["column", "gold", "parsed"], sort=False)
        commonest = kinds["count"].sum().sort_values(ascending=False, kind="stable")
        yield ""
        yield from _top(commonest.reset_index(name="words"), _N_CHANGES, "changes")
        yield ""
        for row in own[:_N_DIFFERENCES].itertuples():
            change = f"{row.gold or '(none)'} -> {row.parsed or '(none)'}"
            yield f"{row.path}, line {row.line}: {row.word}: {row.column} {change}"
        if len(own) > _N_DIFFERENCES:
            yield f"... and {len(own) - _N_DIFFERENCES:,} more. --csv gives them all."
        yield ""
