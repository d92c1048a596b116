from pathlib import Path
from typing import Annotated

import typer

from udshape.cli import flags
from udshape.cli.comparing import Measuring
from udshape.cli.counting import request_text
from udshape.cli.outputs import check_output, say_written


def report(
    options: Measuring,
    files: flags.Files,
    output: flags.Output = Path("report.html"),
    points: Annotated[
        int, typer.Option(min=10, max=50_000, help="The most sentences to map and to search.")
    ] = 4000,
    comment: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="A comment to show with the sentences. May be repeated."),
    ] = None,
    request: Annotated[
        list[str] | None,
        typer.Option(help="A request in Grew's syntax, to count and to list. May be repeated."),
    ] = None,
    features: Annotated[
        str | None, typer.Option(help="The profile, if not universal: english, or a file.")
    ] = None,
) -> None:
    """One offline page: all pairs, their constructions, and sentences to search and draw."""
    output = check_output(output, "a report", files, options.model, options.parser_model)
    from udshape.analysis.samples.choosing import require_comments
    from udshape.report import write_report
    from udshape.report.questions import Asked
    from udshape.report.skipped import on_reading

    asked, options.columns = Asked.of(list(map(request_text, request or ())), features), None
    corpora = options.for_comparing(files)
    require_comments(comment or (), options.inputs)
    # Under a pattern, the user asked for a part of the comment, and that names the group.
    shown = [key.strip() for key in (*(comment or ()), options.by, options.documents) if key]
    skipped = on_reading(options.inputs, corpora)
    write_report(corpora, output, points=points, skipped=skipped, comments=shown, asked=asked)
    say_written(str(output), output)
