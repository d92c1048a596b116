"""One question, as a table with its conclusion."""

import pandas as pd

from udshape.analysis.counting.evidence import Evidence
from udshape.analysis.counting.tallies import Question
from udshape.analysis.inference.rates import FEWEST_TO_TEST
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.wording import counted, probability, rate

_MOST_SAID = 3


def count_table(question: Question, evidence: Evidence) -> pd.DataFrame:
    """Its `attrs` have what the rate is `per`, a `conclusion` and `notes`."""
    notes = question.check(evidence.graphs)
    table = evidence.rates(*question.tallies(evidence.graphs)).rename(columns={"value": "key"})
    if question.requests[0].keys:
        uses = table.groupby("key")["total" if question.per == "matches" else "count"].transform(
            "sum"
        )
        table = (
            table.assign(uses=-uses).query("key != ''").sort_values(["uses", "key"], kind="stable")
        )
        table = table.drop(columns="uses").reset_index(drop=True)
    else:
        table = table.drop(columns="key")
    if "p_value" in table and table.query("corpus != reference").p_value.isna().any():
        notes.append(
            f"A row with under {FEWEST_TO_TEST} cases in both corpora, or in one unit alone, "
            f"gets no p."
        )
    table.attrs = {"per": question.total_name, "conclusion": conclusion(table, question.total_name)}
    table.attrs["notes"] = notes + evidence.notes
    return table


def conclusion(table: pd.DataFrame, per: str) -> str:
    if not len(table):
        return "Nothing matches."
    if "p_value" not in table:
        if len(table) > 1 or not table.total[0]:
            return f"Rates are per 100 {per}, with 95% intervals."
        row = table.iloc[0]
        return (
            f"{row.corpus} has {rate(row.rate)} per 100 {per} ({rate(row.low)} to "
            f"{rate(row.high)}, "
            f"from {counted(row.units, row.unit)})."
        )
    return f"Rates are per 100 {per}, with 95% intervals. {differences_said(table, 'key')}"


def _ratio_said(row: dict, reference: str) -> str:
    """Where one side has none, the ratio is only a rough bound."""
    if not row["count"]:
        return f"{row['corpus']}, unlike {reference}, has no case"
    times = 2 ** row["log_ratio"]
    return f"{row['corpus']} has {times:.2f} times the rate of {reference}"


def differences_said(table: pd.DataFrame, name: str) -> str:
    """The rows that differ from the reference; `name` is the column that says in what."""
    tested, reference = table.dropna(subset="q_value"), table.reference.iloc[0]
    found = tested[tested.q_value < SIGNIFICANCE].sort_values("q_value", kind="stable")
    if not len(tested):
        return f"There is too little to test against {reference}."
    if not len(found):
        return (
            f"These data do not show a difference from {reference}; one within the "
            f"intervals remains possible."
        )
    said = [
        _ratio_said(row, reference)
        + (f" for {row[name]}" if name in row else "")
        + f" (q {probability(row['q_value'], '= ')})."
        for row in found[:_MOST_SAID].to_dict("records")
    ]
    return " ".join(
        said + [f"{len(found) - _MOST_SAID:,} more rows differ."] * (len(found) > _MOST_SAID)
    )
