from dataclasses import asdict
from typing import Annotated

import typer

from udshape.cli.comparing import Measuring
from udshape.cli.outputs import Format, print_csv, print_json


def compare(
    options: Measuring,
    printing: Format,
    reference: Annotated[str, typer.Argument(help="The corpus that the others are compared with.")],
    others: Annotated[
        list[str] | None, typer.Argument(help="One corpus each. With --by, there may be none.")
    ] = None,
    explain: Annotated[bool, typer.Option(help="Show what differs, as well as how much.")] = True,
) -> None:
    """How far corpora are from a reference, whether that is more than chance, and why.

    Give the gold file first to score a parser.
    """
    from udshape.analysis.comparing.comparison import comparisons
    from udshape.analysis.explaining.explanations import explanation

    files = [reference, *(others or [])]
    corpora = options.for_comparing(files)
    found = comparisons(corpora)
    explanations = []
    if explain and not printing.as_csv:
        explanations = [
            explanation(sides, corpora.metric, options.seed, differ=row.differs)
            for row, sides in found
        ]
    if printing.as_csv:
        print_csv([row.flat() for row, _ in found])
    elif printing.as_json:
        made_from = options.record(corpora, files)
        rows = [row.flat() | asdict(row) | made_from for row, _ in found]
        for row, why in zip(rows, explanations, strict=False):
            row["explanation"] = asdict(why)
        print_json(rows)
    else:
        from udshape.figures.terminal.comparison_text import print_comparisons

        print_comparisons([row for row, _ in found], explanations, corpora.training_note)
