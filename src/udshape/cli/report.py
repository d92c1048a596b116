from pathlib import Path
from typing import Annotated

import typer

from udshape.cli import options
from udshape.cli.inputs import Reader
from udshape.cli.outputs import check_output


def report(
    files: options.Files,
    output: options.Output = Path("report.html"),
    points: Annotated[
        int, typer.Option(min=10, max=50_000, help="The most trees on the map.")
    ] = 4000,
    metric: options.Metric = "embedding",
    lengths: options.Lengths = "all",
    by: options.By = None,
    against: options.Against = None,
    documents: options.Documents = None,
    drop_punctuation: options.DropPunctuation = False,
    sample_size: options.SampleSize = 500,
    model: options.Checkpoint = None,
    device: options.Device = "auto",
    seed: options.Seed = 0,
    encoding: options.Encodings = None,
    strict: options.Strict = False,
    join_roots: options.JoinRoots = False,
    parser: options.ParserName = None,
    parser_model: options.ParserModel = None,
) -> None:
    """One offline page with distances, explanations and a map. The first file is the reference."""
    check_output(output, files, model, parser_model)
    from udshape.analysis.options import Options
    from udshape.report import write_report

    chosen = Options.given(
        metric=metric,
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        sample_size=sample_size,
        model=model,
        device=device,
        seed=seed,
    )
    reader = Reader(encoding, strict, join_roots, parser, parser_model, documents, by, against)
    write_report(reader.for_comparing(files, chosen), output, points=points)
    print(f"Wrote {output}")
