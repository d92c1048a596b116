"""The commands that answer a user's own question."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from udshape.cli import flags
from udshape.cli.comparing import Choosing
from udshape.cli.outputs import FIGURE_ENDINGS, Format, check_output, save
from udshape.errors import UdshapeError, unknown
from udshape.figures import drawn_by
from udshape.formats.files import given_path, name_of, reading_errors
from udshape.progress import console, write_result
from udshape.trees import SYNTAX

if TYPE_CHECKING:
    import pandas as pd

Request = Annotated[
    str,
    typer.Argument(
        help="In Grew's syntax, such as 'pattern { V -[obj]-> O }', or a file with one."
    ),
]
Whether = Annotated[
    str | None,
    typer.Option(metavar="CLAUSE", help="A yes-or-no question on each match, such as 'O << V'."),
]
Key = Annotated[
    str | None, typer.Option(help="What sorts the matches into groups, such as O.upos.")
]
Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output", "-o", help="The figure (.pdf, .svg, .png) or the table (.csv). May be repeated."
    ),
]


def request_text(request: str) -> str:
    if "{" in request or len(request) > 200 or not (path := given_path(request)).is_file():
        return request
    with reading_errors(name_of(path), "utf-8"):
        return path.read_text("utf-8-sig")


def count(
    options: Choosing,
    printing: Format,
    request: Request,
    files: flags.Files,
    whether: Whether = None,
    key: Key = None,
    per: Annotated[
        str, typer.Option(help="The total: words, sentences, or another request.")
    ] = "words",
    outputs: Outputs = None,
) -> None:
    """How often a request matches in each corpus, and whether that differs from the first."""
    for output in outputs or []:
        check_output(output, [*FIGURE_ENDINGS, ".csv"], files, options.parser_model)
    from udshape.analysis.counting.counts import count_table
    from udshape.analysis.counting.evidence import Evidence
    from udshape.analysis.counting.tallies import Question

    question = Question.of(
        [request_text(request)],
        whether,
        key,
        per if per in ("words", "sentences") else request_text(per),
    )
    options.columns = {*SYNTAX, *question.columns}
    table = count_table(question, Evidence(options.chosen(files), options.against, options.pair_by))
    _print(table, printing)
    save(table, outputs, drawn_by("rate_plots", "rates"))


def _print(rates: "pd.DataFrame", printing: Format) -> None:
    from udshape.figures.terminal.rate_text import print_rates

    if printing.as_csv or printing.as_json:
        printing.table(rates, rates.attrs["notes"])
    else:
        print_rates(rates)


def matches(
    options: Choosing,
    printing: Format,
    request: Request,
    files: flags.Files,
    whether: Whether = None,
    key: Key = None,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Draw so many matches from each corpus.")
    ] = None,
    seed: flags.Seed = 0,
    conllu: Annotated[
        bool, typer.Option("--conllu", help="Print the sentences as CoNLL-U.")
    ] = False,
) -> None:
    """A request's matches in their sentences, each with its file and line."""
    if conllu and (printing.as_csv or printing.as_json):
        raise UdshapeError("Choose one of --json, --csv and --conllu")
    if (
        options.against
        or options.pair_by
        or ((whether or key) and not (printing.as_csv or printing.as_json))
    ):
        raise UdshapeError(
            "A concordance takes no --against or --pair-by, and --whether or --key only as "
            "CSV or JSON"
        )
    import pandas as pd

    from udshape.analysis.counting.concordance import Concordance, summary
    from udshape.figures.terminal.rate_text import print_concordance
    from udshape.formats.conllu.writer import conllu_sentences
    from udshape.queries.graph import Graph
    from udshape.queries.parsing import parse_request
    from udshape.queries.vocabulary import check

    parsed = parse_request(request_text(request), whether, key)
    options.columns = None if conllu else {*SYNTAX, *parsed.columns}
    graphs = {name: Graph(forest) for name, forest in options.chosen(files).items()}
    notes = check(parsed, graphs)
    found = {name: Concordance.of(parsed, graph, sample, seed) for name, graph in graphs.items()}
    if conllu:
        for sentence in conllu_sentences(each.sentences() for each in found.values()):
            write_result(sentence, "utf-8")
    else:
        table = pd.concat(
            [each.table().assign(corpus=name) for name, each in found.items()], ignore_index=True
        )
        printing.table(table) if printing.as_csv or printing.as_json else print_concordance(table)
    for note in [*(summary(name, each) for name, each in found.items()), *notes]:
        console.print(note)


def profile(
    options: Choosing,
    printing: Format,
    files: Annotated[list[str] | None, typer.Argument(help="One corpus each.")] = None,
    features: Annotated[
        str, typer.Option(help="universal, english, or a file of your own.")
    ] = "universal",
    table: Annotated[
        str | None,
        typer.Option(help="documents (as CSV or JSON unless given), or differences (as text)."),
    ] = None,
    show: Annotated[
        bool, typer.Option("--show", help="Print the features' file, to copy and edit.")
    ] = False,
    outputs: Outputs = None,
) -> None:
    """Named features for each document, and which of them differ between corpora."""
    if table not in (None, "documents", "differences"):
        raise UdshapeError(unknown("table", table, ["documents", "differences"]))
    from udshape.analysis.counting.evidence import Evidence
    from udshape.analysis.counting.features import profile_text, read_features
    from udshape.analysis.counting.profiles import Profile, columns_of

    if show:
        return write_result(profile_text(features), "utf-8")
    if not files:
        raise UdshapeError("Name a corpus or more, or print the features with --show")
    for output in outputs or []:
        check_output(output, [*FIGURE_ENDINGS, ".csv"], files, options.parser_model)
    named = read_features(features)
    options.columns = {*SYNTAX, *columns_of(named)}
    found = Profile(named, Evidence(options.chosen(files), options.against, options.pair_by))
    if table == "documents" or (not table and (printing.as_csv or printing.as_json)):
        printing.table(found.documents, found.gaps)
    else:
        _print(found.differences, printing)
    for output in outputs or []:
        is_of_documents = output.suffix.lower() == ".csv" and table != "differences"
        save(
            found.documents if is_of_documents else found.differences,
            [output],
            drawn_by("rate_plots", "features"),
        )
