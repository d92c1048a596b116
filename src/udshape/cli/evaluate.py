from typing import Annotated

import typer

from udshape.cli import flags
from udshape.cli.inputs import Reader
from udshape.cli.outputs import Format
from udshape.errors import UdshapeError, unknown

_TABLES = (
    "scores",
    "contrasts",
    "groups",
    "relations",
    "confusions",
    "differences",
    "changes",
    "sentences",
)


def evaluate(
    reader: Reader,
    printing: Format,
    gold: Annotated[str, typer.Argument(help="The right analysis, or the earlier version.")],
    parsed: Annotated[list[str], typer.Argument(help="One parse of the same text each.")],
    by: Annotated[
        str | None,
        typer.Option(metavar="KEY[=PATTERN]", help="Also score each group of gold's sentences."),
    ] = None,
    documents: flags.Documents = None,
    differences: Annotated[
        bool,
        typer.Option("--differences", help="List every word whose annotation differs instead."),
    ] = False,
    table: Annotated[
        str | None, typer.Option(help=f"The one table to print: {', '.join(_TABLES)}.")
    ] = None,
) -> None:
    """Score parsers as the CoNLL 2018 shared task does, with intervals and a paired test."""
    if table not in (None, *_TABLES):
        raise UdshapeError(unknown("table", table, _TABLES))
    from udshape.analysis.scoring.evaluation import Evaluation
    from udshape.figures.terminal.score_text import print_differences, print_scores
    from udshape.trees.documents import with_documents

    reader.columns = None
    systems = reader.corpora([gold, *parsed])
    found = Evaluation(with_documents(systems.pop(next(iter(systems))), documents), systems, by)
    if table or printing.as_csv or printing.as_json:
        rows = getattr(
            found, table or ("differences" if differences else "groups" if by else "scores")
        )
        printing.table(rows, found.notes)
    elif differences:
        print_differences(found)
    else:
        print_scores(found, by=by)
