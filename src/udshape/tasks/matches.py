"""A request's matches in their sentences."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import Side
from udshape.corpora.design import Design
from udshape.corpora.layout import Layout
from udshape.corpora.options import ADJUSTING, GROUPING
from udshape.corpora.reading import Corpora
from udshape.errors import UdshapeError, require_counts
from udshape.formats.conllu.writer import conllu_sentences
from udshape.formats.files import PathLike
from udshape.render.concordance import MARGIN, concordance_lines
from udshape.render.result import Result, Row, table_file
from udshape.render.text import Aside, Block, Marked, Verbatim
from udshape.tasks.counting.tallies import Question
from udshape.tasks.listing.concordance import COLUMNS, CONTEXT, Concordance, context_of, folded
from udshape.tasks.listing.found import Found, typed, with_columns, with_numbers
from udshape.tasks.methods import PROGRAM, data_said
from udshape.tasks.task import made_from, table_task
from udshape.trees.surface import SURFACE

MOST_CONTEXT = 50  # sentences on each side
_SIDES = ("left", "right")


class Matches(Result):
    """A row for each match. Its text is a concordance, or with `conllu` the sentences.

    `asked` are the columns that a line shows beside its text.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        found: Mapping[str, Found],
        asked: list[str],
        notes: list[str],
        *,
        conllu: bool,
    ) -> None:
        # Only the printed line needs to know whether a space parts the match from its neighbours.
        self._lines, self._asked, self._as_conllu = table, asked, conllu
        self.concordances = found
        rows = table.assign(**{side: table[side].astype(str).str.strip(" ") for side in _SIDES})
        said = " ".join(each.summary(name) for name, each in found.items())
        left_out = [each.left_out_note(name) for name, each in found.items()]
        super().__init__(rows, said, [*notes, *left_out])

    def cells(self, row: Row) -> dict[str, str]:
        return {
            "sentence": row["sentence_id"],
            **{name: "" if pd.isna(row[name]) else str(row[name]) for name in self._asked},
            "left": row["left"][-2 * MARGIN :],
            "match": Marked(row["marked"]),
            "right": row["right"][: 2 * MARGIN],
        }

    def as_text(self) -> Iterator[Block]:
        if self._as_conllu:
            forests = (
                each.sentences.part(np.unique(each.trees)) for each in self.concordances.values()
            )
            yield from map(Verbatim, conllu_sentences(forests))
        else:
            if len(self._asked) > 1 and len(self.rows):
                yield Aside(f"After its place, each line has: {', '.join(self._asked)}.")
            yield from concordance_lines(self._lines, self._asked)
        yield from map(Aside, [self.conclusion, *self.notes])

    def as_file(self, ending: str, table: str | None) -> Iterator[str]:
        if self._as_conllu:
            raise UdshapeError("Choose one of --json, --csv and --conllu")
        if ending == ".csv" and table is None:
            return table_file([_for_csv(self.rows)], ending, dict)
        return super().as_file(ending, table)


def _for_csv(rows: pd.DataFrame) -> pd.DataFrame:
    """R takes True for text, and TRUE for a logical. A user's numbers keep all their digits."""
    answers = rows.select_dtypes(bool).columns
    cells = {name: np.where(rows[name], "TRUE", "FALSE") for name in answers}
    for name in rows.select_dtypes(float):
        cells[name] = rows[name].map(lambda number: Decimal(str(number)), na_action="ignore")
    return rows.assign(**cells)


@table_task((*ADJUSTING, "seed", *GROUPING), columns="--column")
def matches(
    corpus: Corpora,
    request: PathLike,
    *,
    whether: str | None = None,
    columns: str | Sequence[str] = (),
    comments: bool = False,
    key: str | Sequence[str] | None = None,
    per: PathLike = "words",
    sample: int | None = None,
    sort: str | Sequence[str] = (),
    context: int = 0,
    conllu: bool = False,
    **options: Any,
) -> Matches:
    """A request's matches in their sentences, each with its file and line.

    It takes all that `count` takes, and lists what that counts.

    Args:
        corpus: One corpus, or several by name.
        request: A request in Grew's syntax, such as 'pattern { V -[obj]-> O }', a file with one,
            or the name of a profile's feature, such as passives.
        whether (CLAUSE): A yes-or-no question on each match, such as 'O << V'.
        columns (EXPRESSION): A further column, such as V.lemma, 'length(V,O)', a comment's name,
            or 'early=O << V' for a yes or no.
        comments: Add a column for each comment, and for each column of the metadata.
        key (KEY): The row of `count` that each match is in, such as O.upos.
        per (TOTAL): As for `count`. It does not change which matches there are.
        sample: Draw so many matches from each corpus, at random.
        sort (COLUMN): Sort by a column, or by the words to the left or right, from the nearest.
        context (N): Show so many sentences before and after each match, within its document.
        conllu: Print the whole sentences, as CoNLL-U.

    Returns:
        A row for each match, with its `corpus`, `sentence_id`, `document`, `path` and `line`, the
        text `left` of the `match` and `right` of it, each node's form, and any `whether` and `key`.
        Each of the `columns` has the name that it was written with. The `context` is in `before`
        and `after`.
    """
    if sample is not None:
        require_counts(sample=sample)
    if context:
        require_counts(context=context)
        if context > MOST_CONTEXT:
            raise UdshapeError(f"A context of {context:,} is over the limit of {MOST_CONTEXT}")
    if conllu and (sort or context):
        raise UdshapeError(
            "--conllu prints the sentences as they stand, with no --sort or --context"
        )
    sort = [sort] if isinstance(sort, str) else list(sort or ())
    question = _question(Question.of([request], whether, key, per), columns, sort)
    design = Design.of(corpus, options, None if conllu else {*question.columns, *SURFACE})
    notes, lacking = question.check(design.graphs), question.lacking(design.graphs)
    notes += [f"{reason}, so it is left out." for reason in lacking.values()]
    found = {
        name: Found.of(design, side, question.requests_for(design.graphs[name]), sample)
        for name, side in _sides(design).items()
        if name not in lacking
    }

    concordances = {name: Concordance(each) for name, each in found.items()}
    tables = [each.table().assign(corpus=name) for name, each in concordances.items()]
    table = pd.concat(tables, ignore_index=True)
    table = with_numbers(table, question.requests[0].expressions, design)
    if context:
        table[CONTEXT] = context_of(table, design, context)
    if comments:
        table = _with_comments(table, found)
    if sort:
        table = _sorted(table, sort, list(concordances.values()))
    asked = ["corpus"] if len(found) > 1 else []
    asked += list(next(iter(found.values())).values)
    result = Matches(table, found, asked, notes, conllu=conllu)
    result.methods = _methods(design, question, sample)
    return made_from(result, design)


def _methods(design: Design, question: Question, sample: int | None) -> str:
    asked = " ".join(" and ".join(each.text for each in question.requests).split())
    layouts = [Layout.of([side], design.sides[name][0]) for name, side in _sides(design).items()]
    said = (
        f"We used {PROGRAM} to list the matches of the request `{asked}` in the syntax of Grew "
        f"(Guillaume 2021). {data_said(design, layouts)}"
    )
    if sample is None:
        return said
    return f"{said} From each corpus we drew {sample:,} at random (seed {design.options.seed})."


def _sides(design: Design) -> dict[str, Side]:
    """The sentences of each corpus that are no copies, and that have their control or pair."""
    if design.options.control or design.options.trend or design.options.pair_by:
        return {name: layout.sides[0] for name, layout in design.counted.items()}
    return {name: side for name, (_, side) in design.sides.items()}


def _question(question: Question, columns: str | Sequence[str], sort: list[str]) -> Question:
    """What the lines are sorted by becomes a column, unless it is one."""
    given = [columns] if isinstance(columns, str) else list(columns or ())
    asked = with_columns(question, given).requests[0]
    names = [each.name for each in asked.expressions]
    own = {*COLUMNS, "corpus", *(["whether"] if asked.whether else [])}
    own |= {"key"} if asked.keys else set()
    for name in own.union(CONTEXT).intersection(names):
        raise UdshapeError(
            f"The name {name} is kept for a column of the table's own. For a comment of that "
            f"name, write meta.{name}; give a clause another name"
        )
    more = [name for name in dict.fromkeys(sort) if name not in (*own, *names)]
    question = with_columns(question, [*given, *more])
    for name in {*more} - {each.name for each in question.requests[0].expressions}:
        raise UdshapeError(f"Cannot sort by {name}: give one column at a time, by its name")
    return question


def _with_comments(table: pd.DataFrame, found: Mapping[str, Found]) -> pd.DataFrame:
    """A comment whose name the table uses for something else goes by meta.NAME."""
    keys = dict.fromkeys(key for each in found.values() for key in each.sentences.comments)
    taken, columns = {*COLUMNS, *CONTEXT, "corpus", "whether", "key"}, {}
    for key in keys:
        comments = [
            (each.sentences, each.sentences.of_comments.get(key)) for each in found.values()
        ]
        cells = [
            comment(each.trees) if comment else np.full(len(each.trees), "", object)
            for each, (_, comment) in zip(found.values(), comments, strict=True)
        ]
        name = f"meta.{key}" if key in taken else key
        if name not in table:
            columns[name] = typed(key, comments)(pd.Series(np.concatenate(cells)))
    return pd.concat([table, pd.DataFrame(columns, table.index)], axis=1)


def _sorted(table: pd.DataFrame, sort: list[str], parts: list[Concordance]) -> pd.DataFrame:
    keys = pd.DataFrame(index=table.index)
    for name in sort:
        if name in _SIDES:
            keys[name] = [words for part in parts for words in part.neighbours(name)]
        elif table[name].dtype.kind in "biuf":
            keys[name] = table[name]
        else:
            keys[name] = table[name].map(folded, na_action="ignore")
    return table.loc[keys.sort_values(list(keys), kind="stable").index].reset_index(drop=True)
