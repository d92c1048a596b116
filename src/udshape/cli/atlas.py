"""The commands that set a corpus, or two rates, among many treebanks."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from udshape.cli.comparing import Filtering
from udshape.cli.counting import Outputs, request_text
from udshape.cli.outputs import FIGURE_ENDINGS, Format, check_output, save
from udshape.errors import UdshapeError, unknown
from udshape.progress import console

AtlasFile = Annotated[
    Path | None, typer.Option("--atlas", help="An atlas that the workflow built, in place of ours.")
]
Whether = Annotated[
    str | None, typer.Option(metavar="CLAUSE", help="Makes the rate a share of the matches.")
]
_TABLES = ("nearest", "reasons", "oddities")


def atlas(
    options: Filtering,
    printing: Format,
    corpus: Annotated[str, typer.Argument(help="A corpus with UD's tags and relations.")],
    own_atlas: AtlasFile = None,
    relatives: Annotated[
        list[str] | None,
        typer.Option(
            help="A treebank, language, genus or family to find oddities against, in place of the "
            "five nearest. May be repeated."
        ),
    ] = None,
    table: Annotated[
        str | None, typer.Option(help="Print one whole table: nearest, reasons or oddities.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="The treebanks and oddities to show.")] = 10,
    outputs: Outputs = None,
) -> None:
    """The treebanks nearest to a corpus, what makes them so, and what is odd about it."""
    if table not in (None, *_TABLES):
        raise UdshapeError(unknown("table", table, _TABLES))
    for output in outputs or []:
        check_output(output, [*FIGURE_ENDINGS, ".csv"], [corpus], options.parser_model)
    from udshape.api import atlas as api
    from udshape.figures.terminal.atlas_text import print_place

    [(name, forest)] = options.filtered([corpus]).items()
    found = api.atlas(replace(forest, name=name), atlas=own_atlas, relatives=relatives or ())
    rows = found if table in (None, "nearest") else getattr(found, str(table))
    if table or printing.as_csv or printing.as_json:
        printing.table(rows, [rows.conclusion, *found.attrs["notes"]])
    else:
        print_place(found, top)
    for output in outputs or []:
        save(rows if output.suffix.lower() == ".csv" else found, [output], found.draw)


def typology(
    printing: Format,
    x: Annotated[str, typer.Argument(help="An order such as object_before_verb.")],
    y: Annotated[str, typer.Argument(help="Another, such as adposition_before_noun.")],
    folder: Annotated[
        str | None,
        typer.Argument(help="Treebanks to count in. X and Y may then be features or requests."),
    ] = None,
    x_whether: Whether = None,
    y_whether: Whether = None,
    features: Annotated[
        str, typer.Option(help="The profile that names features: universal, english or a file.")
    ] = "universal",
    own_atlas: AtlasFile = None,
    outputs: Outputs = None,
) -> None:
    """Two rates against each other, with a point for each treebank."""
    for output in outputs or []:
        check_output(output, [*FIGURE_ENDINGS, ".csv"], [folder] if folder else [])
    from udshape.api import atlas as api

    found = api.typology(
        request_text(x),
        request_text(y),
        folder,
        x_whether=x_whether,
        y_whether=y_whether,
        features=features,
        atlas=own_atlas,
    )
    if printing.as_csv or printing.as_json or not outputs:
        printing.table(found)
    for note in (found.conclusion, *found.attrs["notes"]):
        console.print(note)
    save(found, outputs, found.draw)
