"""Why one form is chosen and not another."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit

from udshape.corpora.dates import are_days, as_numbers
from udshape.corpora.design import Design
from udshape.corpora.options import GROUPING
from udshape.corpora.reading import Corpora
from udshape.corpora.unit_table import blocks_note, own_unit_table
from udshape.errors import UdshapeError, require_counts
from udshape.formats.files import PathLike
from udshape.queries.clauses import Request
from udshape.queries.lacking import NotAnnotated
from udshape.render.result import FIGURE_ENDINGS, TABLE_ENDINGS, Result, Row
from udshape.render.text import Block, Grid, Paragraph
from udshape.tasks.counting.tallies import Question
from udshape.tasks.listing.concordance import PLACES, Concordance
from udshape.tasks.listing.found import Found, n_matches_said, with_columns, with_numbers
from udshape.tasks.task import made_from, table_task
from udshape.tasks.varying import prose
from udshape.tasks.varying.model import Model
from udshape.tasks.varying.terms import Terms, labels_of
from udshape.tasks.varying.units import joint_units, kind_of_units
from udshape.trees.surface import SURFACE
from udshape.wording import counted, figure, listed, probability

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CORPUS = "corpus"
_UNIT = " unit"  # no expression has this name
_N_SURPRISING, _N_PRINTED = 20, 5


class Variation(Result):
    """A row for each term of the model.

    Attributes:
        surprising: The matches whose form the model least expects, with the `probability` that it
            gives that form when it has not seen their units, and the `sentence`.
        groups: Each value of the group, with its `log_odds` beside the average value's. Those of
            rare values are drawn toward 0.
    """

    TABLES = ("surprising", "groups")
    ENDINGS = (*TABLE_ENDINGS, *FIGURE_ENDINGS)
    surprising: pd.DataFrame
    groups: pd.DataFrame

    def cells(self, row: Row) -> dict[str, str]:
        # A number with a small unit, such as a year, has a small effect.
        error = row["std_error"] if row["std_error"] > 1e-9 else 1
        shape = f"+.{max(2, -math.floor(math.log10(error)))}f"
        ends = f"{row['low']:{shape}} to {row['high']:{shape}}"
        p, q = (
            probability(x) if math.isfinite(x) else "" for x in (row["p_value"], row["q_value"])
        )
        return {
            "predictor": row["predictor"],
            "level": row["level"],
            "against": row["reference"],
            "yes": f"{row['count']:,} of {row['total']:,}",
            "log odds": format(row["log_odds"], shape),
            "95% interval": ends if math.isfinite(row["low"]) else "",
            "p": p,
            "q": q,
        }

    def as_text(self) -> Iterator[Block]:
        yield from (Grid(list(map(self.cells, self.rows.to_dict("records"))), 3), "")
        yield from map(Paragraph, [self.conclusion, *self.notes])
        for answer, sign in (("yes", 1), ("no", -1)):
            leaning = self.groups[sign * self.groups.log_odds > 0.05][::sign][:_N_PRINTED]
            if values := [f"{row.level} ({row.log_odds:+.1f})" for row in leaning.itertuples()]:
                yield Paragraph(f"These lean furthest to {answer}: {listed(values)}.")
        yield from ("", "The most surprising matches, with the probability of their answer:")
        for row in self.surprising[:_N_PRINTED].to_dict("records"):
            answer = "yes" if row["whether"] else "no"
            chance = figure(row["probability"])
            yield Paragraph(f"{answer:<3}  {chance}  {row['sentence']} ({row['sentence_id']})")

    def draw(self, figure: "Figure") -> None:
        from udshape.render.figures.effects import effects

        effects(figure, self.rows[1:], self.rows.attrs["whether"])


@table_task(("seed", *GROUPING), whether="--whether", predictors="--predictor")
def variation(
    corpus: Corpora,
    request: PathLike,
    whether: str,
    predictors: str | Sequence[str],
    *,
    group: str | None = None,
    min_matches: int = 10,
    **options: Any,
) -> Variation:
    """Which predictors favour one of two forms, by logistic regression that allows for documents.

    Args:
        corpus: One corpus, or several by name.
        request: A request that finds both forms, such as 'pattern { V -[obj]-> O }', or a file.
        whether (CLAUSE): The clause that holds for one of the forms, such as 'O << V'.
        predictors (EXPRESSION): What may favour it, such as O.upos, 'proj_size(O)', a comment's
            name, or 'plural=O [Number=Plur]'. Where there are several corpora, corpus is one too.
        group (EXPRESSION): What gets a random intercept, such as V.lemma.
        min_matches (N): Levels with fewer matches than this are pooled.

    Returns:
        A row for the intercept, for each number and for each `level` of a `predictor` but its
        `reference`. It has the natural `log_odds` of yes, the 95% interval from `low` to `high`,
        `p_value` and `q_value`, and the `count` of yes in the `total` of its matches. `attrs` has
        the number of `matches`, and the `accuracy`, `baseline` and `auc` on held-out documents.
    """
    require_counts(min_matches=min_matches)
    question, names, group = _question(request, whether, predictors, group)
    design = Design.of(corpus, options, {*question.columns, *SURFACE})
    has_corpora = len(design.corpora) > 1
    if has_corpora:
        question = _without(question, CORPUS)
    elif CORPUS in (*names, group) and CORPUS not in design.graphs[design.reference].sentences.keys:
        raise UdshapeError("The predictor corpus needs several corpora, or --by to make them")
    notes = question.check(design.graphs)
    if lacking := question.lacking(design.graphs):  # one model cannot leave a corpus empty
        raise NotAnnotated.since(lacking)
    found = {
        name: Found.of(design, side, question.requests_for(design.graphs[name]))
        for name, (_, side) in design.sides.items()
    }
    notes += [each.left_out_note(name) for name, each in found.items()]
    every = with_numbers(_cases(design, found), question.requests[0].expressions, design)
    cases = _complete(_with_years(every, names, notes), names, notes)

    unit, answers = kind_of_units(design), cases["whether"].to_numpy(bool)
    units = np.unique(cases[_UNIT], return_inverse=True)[1]
    _require_variation(answers, units, whether, unit)
    references = {CORPUS: design.reference} if has_corpora else {}
    terms = Terms(cases[names], units, unit, min_matches, references)
    levels = None if group is None else _levels_of_group(cases[group], group)
    model = Model(terms, answers, units, levels, design.options.seed)

    notes += [*terms.notes, *prose.cautions(model, unit, group)]
    if has_corpora and not {CORPUS, design.options.by} & {*names, group}:
        notes.append("The corpora are taken together. To tell them apart, add --predictor corpus.")
    if any(kind == "block" for kind, _ in design.sides.values()):
        notes.append(blocks_note(design))
    result = Variation(model.effects, prose.conclusion(model, whether, unit, group), notes)
    result.groups, result.surprising = model.groups, _surprising(model, cases, found)
    result.methods = prose.methods(
        model,
        design,
        request=" or ".join(each.text for each in question.requests),
        whether=whether,
        group=group,
        unit=unit,
        min_matches=min_matches,
        n_incomplete=len(every) - len(cases),
    )
    result.rows.attrs = {**model.scores, "whether": whether, "methods": result.methods}
    result.rows.attrs |= {"unit": unit, "units": model.n_units}
    if group is not None:
        result.rows.attrs["group_sd"] = float(model.fit.spread)
    result._design = partial(own_unit_table, design)
    return made_from(result, design.inputs)


def _question(
    request: PathLike, whether: str, predictors: str | Sequence[str], group: str | None
) -> tuple[Question, list[str], str | None]:
    """With the names of the predictors and of the group."""
    given = [predictors] if isinstance(predictors, str) else list(predictors or ())
    if not whether or not given:
        raise UdshapeError("variation needs a clause as `whether`, and a predictor or more")
    question = Question.of([request], whether)

    def names_of(columns: list[str]) -> list[str]:
        return [each.name for each in with_columns(question, columns).requests[0].expressions]

    names, groups = names_of(given), [] if group is None else names_of([group])
    if len(groups) > 1:
        raise UdshapeError(f"There can be one group, and {group} names {len(groups)}")
    for name in {*groups} & {*names}:
        raise UdshapeError(f"{name} is both a predictor and the group. Choose one of the two")
    for name in {*PLACES, "words", "whether", "probability", "sentence"} & {*names, *groups}:
        raise UdshapeError(
            f"The name {name} is kept for a column of the tables. For a comment of that name, "
            f"write meta.{name}; give a clause another name"
        )
    question = with_columns(question, given if group is None else [*given, group])
    return question, names, groups[0] if groups else None


def _without(question: Question, name: str) -> Question:
    def without(request: Request) -> Request:
        return replace(request, expressions=tuple(e for e in request.expressions if e.name != name))

    return question.with_each(without)


def _cases(design: Design, found: Mapping[str, Found]) -> pd.DataFrame:
    """A row a match, under its corpus and its place there."""
    units = joint_units(design)
    tables = {
        name: each.values.assign(**{_UNIT: units[name][each.trees]}) for name, each in found.items()
    }
    cases = pd.concat(tables)
    return cases if CORPUS in cases else cases.assign(corpus=cases.index.get_level_values(0))


def _with_years(cases: pd.DataFrame, predictors: list[str], notes: list[str]) -> pd.DataFrame:
    """A date becomes a number, since hardly any day has the matches to be a level."""
    for name in predictors:
        texts = cases[name].astype("string").fillna("").to_numpy(object)
        if are_days(set(texts)):
            with suppress(UdshapeError):  # labels may look like dates
                cases = cases.assign(**{name: as_numbers(texts, name)[0]})
                notes.append(f"{name} holds dates, so its log odds are for one year later.")
    return cases


def _complete(cases: pd.DataFrame, predictors: list[str], notes: list[str]) -> pd.DataFrame:
    """A missing label is a level, but a match that lacks a number is left out."""
    if not len(cases):
        raise UdshapeError("Nothing matches the request, so there is nothing to model")
    for name in predictors:
        if cases[name].dtype.kind in "iuf" and (lacks := cases[name].isna()).any():
            if lacks.all():
                raise UdshapeError(f"No match has a value of {name}")
            notes.append(f"Left out: {n_matches_said(int(lacks.sum()))} without {name}.")
            cases = cases[~lacks]
    return cases


def _require_variation(answers: np.ndarray, units: np.ndarray, whether: str, unit: str) -> None:
    if answers.all() or not answers.any():
        raise UdshapeError(
            f"There is one form only: {whether} holds in {'all' if answers[0] else 'none'} of the "
            f"{n_matches_said(len(answers))}. The request must find both forms"
        )
    n_units = min(len(np.unique(units[each])) for each in (answers, ~answers))
    if n_units < 2:
        raise UdshapeError(
            f"Too few {unit}s: the matches are in {counted(int(units.max()) + 1, unit)}, and one "
            "of the forms is in a single one. Each form must occur in two or more"
        )


def _levels_of_group(values: pd.Series, name: str) -> pd.Categorical:
    levels = pd.Categorical(labels_of(values))
    if len(levels.categories) == 1:
        raise UdshapeError(f"The group {name} is constant: it is {levels[0]} in every match")
    if len(levels.categories) == len(levels):
        raise UdshapeError(f"The group {name} has a value of its own for every match")
    return levels


def _surprising(model: Model, cases: pd.DataFrame, found: Mapping[str, Found]) -> pd.DataFrame:
    chances = expit(np.where(model.answers, model.held_out, -model.held_out))
    chosen = cases.assign(probability=chances).nsmallest(_N_SURPRISING, "probability")
    tables = []
    for name, rows in chosen.groupby(level=0):
        table = Concordance(found[name][rows.index.get_level_values(1).to_numpy()]).table()
        values = rows.drop(columns=_UNIT).reset_index(drop=True)
        values["sentence"] = table["left"] + table["marked"] + table["right"]
        tables.append(pd.concat([table[[*PLACES, "words"]], values], axis=1))
    table = pd.concat(tables).sort_values("probability", kind="stable", ignore_index=True)
    leading = ["probability", "whether", "sentence"]
    return table[[*leading, *table.columns.drop(leading)]]
