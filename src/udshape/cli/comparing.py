"""`udshape compare` and `udshape report`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from udshape.cli.inputs import (
    Encoding,
    Files,
    ParserModel,
    ParserName,
    Reader,
    Seed,
    Strict,
    check_output,
)
from udshape.errors import UdshapeError

Metric = Annotated[str, typer.Option(help="embedding, ted-embedding, ted, kernel or pq-gram.")]
Lengths = Annotated[
    str, typer.Option(help="The length control: all, matched, or a window such as 10-20.")
]
DropPunctuation = Annotated[bool, typer.Option("--drop-punctuation", help="Leave out punctuation.")]
SampleSize = Annotated[
    int, typer.Option(help="The most trees in a sample; small files give fewer.")
]
Model = Annotated[
    str | None, typer.Option(help="A checkpoint to embed with, in place of the package's.")
]


def _comparer(files: list[str], reader: Reader, given: dict[str, Any]) -> Any:
    from udshape.analysis.comparison import Comparer, Options

    options = Options.checked({key: given[key] for key in Options.model_fields if key in given})
    return Comparer(reader.corpora(files), options)


def compare(
    reference: Annotated[str, typer.Argument(help="The corpus that the others are compared with.")],
    others: Files,
    metric: Metric = "embedding",
    lengths: Lengths = "all",
    drop_punctuation: DropPunctuation = False,
    sample_size: SampleSize = 500,
    model: Model = None,
    seed: Seed = 0,
    explain: Annotated[bool, typer.Option(help="Show what differs, as well as how much.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the distance table as CSV.")] = False,
    encoding: Encoding = "utf-8",
    strict: Strict = False,
    parser: ParserName = None,
    parser_model: ParserModel = None,
) -> None:
    """How far corpora are from a reference, whether that is more than chance, and why."""
    if as_json and as_csv:
        raise UdshapeError("Choose one of --json and --csv")
    comparer = _comparer(
        [reference, *others], Reader(encoding, strict, parser, parser_model), locals()
    )
    comparisons = comparer.comparisons()
    explanations = comparer.explanations() if explain and not as_csv else []
    rows = [{"corpus": comparison.corpus} | asdict(comparison) for comparison in comparisons]
    if as_csv:
        import pandas as pd

        from udshape.formats.tables import to_csv

        print(to_csv(pd.DataFrame(rows)), end="")
    elif as_json:
        for row, explanation in zip(rows, explanations, strict=False):
            row["explanation"] = asdict(explanation)
        print(json.dumps(rows, indent=2))
    else:
        from udshape.figures.terminal import print_comparisons

        print_comparisons(comparer.trees[0].name, comparisons, explanations)


def report(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path(
        "report.html"
    ),
    points: Annotated[
        int, typer.Option(min=10, max=50_000, help="The most trees on the map.")
    ] = 4000,
    metric: Metric = "embedding",
    lengths: Lengths = "all",
    drop_punctuation: DropPunctuation = False,
    sample_size: SampleSize = 500,
    model: Model = None,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    strict: Strict = False,
    parser: ParserName = None,
    parser_model: ParserModel = None,
) -> None:
    """One offline page with distances, explanations and a map. The first file is the reference."""
    check_output(output, files)
    comparer = _comparer(files, Reader(encoding, strict, parser, parser_model), locals())
    from udshape.report import write_report

    write_report(comparer, output, points=points)
    print(f"Wrote {output}")
