from pathlib import Path
from typing import Annotated

import typer

from udshape.cli import flags
from udshape.cli.comparing import Measuring
from udshape.cli.outputs import check_output
from udshape.progress import write_result


def report(
    options: Measuring,
    files: flags.Files,
    output: flags.Output = Path("report.html"),
    points: Annotated[
        int, typer.Option(min=10, max=50_000, help="The most sentences to map and to search.")
    ] = 4000,
) -> None:
    """One offline page: all pairs, their constructions, and sentences to search and draw."""
    check_output(output, files, options.model, options.parser_model)
    from udshape.report import write_report
    from udshape.report.skipped import on_reading

    corpora = options.for_comparing(files)
    write_report(corpora, output, points=points, skipped=on_reading(options.inputs, corpora))
    write_result(f"Wrote {output}\n")
