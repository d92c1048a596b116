"""Which tables the page shows of each kind of result."""

from collections.abc import Iterator
from functools import singledispatch

import pandas as pd

from udshape.render.result import Result, Row, cells_of
from udshape.render.text import Marked
from udshape.report.places import Places
from udshape.report.tables import PageTable
from udshape.tasks.collocations import Collocations
from udshape.tasks.constructions import Constructions
from udshape.tasks.count import Rates
from udshape.tasks.evaluate import Evaluation, contrast_cells
from udshape.tasks.profile import Profile
from udshape.tasks.variation import Variation
from udshape.wording import effect_cell, figure, interval, probability, rate

_METRICS = {
    "Tokens": "Tokens that were cut from the text as gold's are.",
    "Sentences": "Sentences that begin and end where gold's do.",
    "Words": "Words that are gold's, once contractions are split.",
    "UPOS": "Words with the right universal tag.",
    "XPOS": "Words with the right tag of the treebank's own.",
    "UFeats": "Words with the right universal features.",
    "AllTags": "Words with both tags and the features right.",
    "Lemmas": "Words with the right lemma.",
    "UAS": "Words with the right head.",
    "LAS": "Words with the right head and relation. Subtypes are ignored.",
    "CLAS": "As LAS, for content words alone.",
    "MLAS": "As CLAS, with tags, features and function words right too.",
    "BLEX": "As CLAS, with the lemma right too.",
}
MOST_DIFFERENCES = 300  # rows, each of which brings two trees into the page
_F1 = "The harmonic mean of precision and recall, in percent."


@singledispatch
def tables_of(result: Result) -> Iterator[PageTable]:
    yield PageTable("Table", result.summary(), result.cells, saved=result.rows)


@tables_of.register
def _places(result: Places) -> Iterator[PageTable]:
    return result.tables()


@tables_of.register
def _rates(result: Rates) -> Iterator[PageTable]:
    yield PageTable(
        "Rates", result.rows, result.cells, keys=("corpus", "key"), remark=_against(result.rows)
    )


def _against(rows: pd.DataFrame) -> str:
    if "reference" not in rows or not len(rows):
        return ""
    return f"Ratios and tests are against {rows.reference.iloc[0]}."


@tables_of.register
def _profile(result: Profile) -> Iterator[PageTable]:
    rates = result.differences
    yield PageTable(
        "Features",
        _clearest_first(rates.dropna(subset="rate")),
        lambda row: {name: cell for name, cell in rates.cells(row).items() if name != "scale"},
        about=lambda row: ", ".join(filter(None, [result.about(row["feature"]), _scale(row)])),
        keys=("feature", "corpus"),
        remark=_against(rates),
        saved=rates,
    )


def _scale(row: Row) -> str:
    scale: str = row["scale"]
    return {"mean": "on average", "per 100 matches": "in percent"}.get(scale, scale)


def _clearest_first(rates: pd.DataFrame) -> pd.DataFrame:
    """Many features share one q, so among those the interval farthest from 0 decides.

    Within a feature, the reference comes first.
    """
    if "log_ratio" not in rates:
        return rates
    nearer_end = pd.concat([rates.log_ratio_low, -rates.log_ratio_high], axis=1).max(axis=1)
    order = {
        "q": rates.q_value.groupby(rates.feature).transform("min"),
        "nearness": -nearer_end.groupby(rates.feature).transform("max"),
        "feature": rates.feature,
        "is_other": rates.corpus != rates.reference,
        "own q": rates.q_value,
    }
    return rates.loc[pd.DataFrame(order).sort_values(list(order), kind="stable").index]


@tables_of.register
def _collocations(result: Collocations) -> Iterator[PageTable]:
    shown, remark = result.summary(), ""
    if len(shown) < len(result.rows):
        remark = f"These are the clearest of {len(result.rows):,} rows. The CSV file has them all."
    yield PageTable(
        "Collocations",
        shown,
        result.cells,
        keys=("corpus", "key", "role", "relation"),
        remark=f"{result.MEANING} {remark}".strip(),
        terms={"count": "", "total": ""},
        saved=result.rows,
    )


@tables_of.register
def _variation(result: Variation) -> Iterator[PageTable]:
    yield PageTable("Effects", result.rows, result.cells, keys=("predictor", "level"))
    yield PageTable(
        "Groups", result.groups, keys=("level",), remark="Each value is set beside the average one."
    )
    yield PageTable(
        "Surprising matches",
        result.surprising,
        lambda row: {
            "sentence": Marked(row["sentence"]),
            "answer": "yes" if row["whether"] else "no",
            "probability": figure(row["probability"]),
        },
        about=lambda row: row["sentence_id"],
        keys=("path", "sentence_id", "words"),
        terms={
            "probability": "What the model gives this answer, without having seen its document."
        },
    )


@tables_of.register
def _constructions(result: Constructions) -> Iterator[PageTable]:
    rows = result.summary()
    if "listed" not in rows:  # rare uses
        yield PageTable("Cases", rows)
        return
    yield PageTable(
        "Constructions",
        result.rows[rows.listed] if rows.listed.any() else result.rows,
        _construction_cells,
        about=lambda row: row["description"],
        keys=("corpus", "reference", "pattern", "grew"),
        remark="These are the findings." if rows.listed.any() else "None is shown to differ.",
        terms={
            "rate": "Per 100 words of the corpus.",
            "reference rate": "Per 100 words of what the corpus is set against.",
        },
        saved=result.rows.drop(columns="examples"),
    )


def _construction_cells(row: Row) -> dict[str, str]:
    cells = {"construction": row["pattern"], "corpus": row["corpus"], "rate": rate(row["rate"])}
    if "slope" in row:
        cells["log2 slope"] = effect_cell(row["slope"], row["slope_low"], row["slope_high"])
    else:
        cells["reference rate"] = rate(row["reference_rate"])
        cells["log2 ratio"] = effect_cell(row["log_ratio"], row["low"], row["high"])
    return cells | {"q": probability(row["q_value"])}


@tables_of.register
def _evaluation(result: Evaluation) -> Iterator[PageTable]:
    is_one = len(result.counts) == 1

    def cells(row: Row, *names: str) -> dict[str, str]:
        shown = names if is_one else (*names[:1], "system", *names[1:])
        return cells_of({name: row[name] for name in shown})

    if result.has_one_text:
        yield PageTable(
            "Scores",
            result.scores,
            lambda row: cells(row, "metric", "f1") | {"95% interval": _ends(row)},
            about=lambda row: _METRICS.get(row["metric"], ""),
            terms={"f1": _F1},
        )
        yield PageTable(
            "One parse against another",
            result.contrasts,
            lambda row: {"parses": f"{row['a']} less {row['b']}"} | contrast_cells(row),
            terms={"difference": "In points of F1."},
        )
    yield PageTable(
        "Kinds of difference",
        result.changes,
        lambda row: cells(row, "column", "gold", "parsed", "count"),
        keys=("system", "column", "gold", "parsed"),
        remark=(
            "Labels are taken as they are written, so obl:tmod is not obl. Scores and a pair's "
            "confusions ignore subtypes, so their counts can be other than these."
        ),
        terms={"column": "The column of CoNLL-U.", "count": "The words that differ in this way."},
        most=MOST_DIFFERENCES,
    )
    yield PageTable(
        "Words that differ",
        result.differences.rename_axis("case").reset_index(),
        lambda row: cells(row, "word", "column", "gold", "parsed"),
        about=lambda row: row["sentence_id"],
        keys=("case",),
        saved=result.differences,
        most=MOST_DIFFERENCES,
        remark="A head is given by its number in the sentence.",
    )


def _ends(row: Row) -> str:
    return interval(row["low"], row["high"], "{:.2f}".format)
