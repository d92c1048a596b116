from pathlib import Path
from typing import Annotated

import typer

from udshape.cli import flags
from udshape.cli.comparing import Measuring
from udshape.cli.outputs import check_output, say_written
from udshape.errors import UdshapeError, unknown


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
) -> None:
    """One offline page: all pairs, their constructions, and sentences to search and draw."""
    output = check_output(output, "a report", files, options.model, options.parser_model)
    from udshape.report import write_report
    from udshape.report.skipped import on_reading

    corpora = options.for_comparing(files)
    keys = {key for forest in options.inputs.values() for key in forest.keys}
    for key in set(comment or ()) - keys:
        raise UdshapeError(unknown("comment", key, keys))
    # Under a pattern, the user asked for a part of the comment, and that names the group.
    shown = [key.strip() for key in (*(comment or ()), options.by, options.documents) if key]
    write_report(
        corpora, output, points=points, skipped=on_reading(options.inputs, corpora), comments=shown
    )
    say_written(str(output), output)
