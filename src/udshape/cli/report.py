from pathlib import Path
from typing import Annotated

import typer

from udshape.cli import options as o
from udshape.cli.inputs import Reader
from udshape.cli.outputs import check_output


def report(
    files: o.Files,
    output: o.Output = Path("report.html"),
    points: Annotated[
        int, typer.Option(min=10, max=50_000, help="The most trees on the map.")
    ] = 4000,
    metric: o.Metric = "embedding",
    lengths: o.Lengths = "all",
    by: o.By = None,
    against: o.Against = None,
    documents: o.Documents = None,
    drop_punctuation: o.DropPunctuation = False,
    sample_size: o.SampleSize = 500,
    model: o.Checkpoint = None,
    seed: o.Seed = 0,
    encoding: o.Encoding = "utf-8",
    strict: o.Strict = False,
    parser: o.ParserName = None,
    parser_model: o.ParserModel = None,
) -> None:
    """One offline page with distances, explanations and a map. The first file is the reference."""
    check_output(output, files, model, parser_model)
    from udshape.analysis.options import Options
    from udshape.report import write_report

    options = Options.given(
        metric=metric,
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        sample_size=sample_size,
        model=model,
        seed=seed,
    )
    reader = Reader(encoding, strict, parser, parser_model, documents, by, against)
    write_report(reader.for_comparing(files, options), output, points=points)
    print(f"Wrote {output}")
