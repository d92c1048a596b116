from dataclasses import asdict
from typing import Annotated

import typer

from udshape.cli import flags
from udshape.cli.inputs import Reader
from udshape.cli.outputs import check_format, print_csv, print_json
from udshape.cli.record import record


def compare(
    reference: Annotated[str, typer.Argument(help="The corpus that the others are compared with.")],
    others: Annotated[
        list[str] | None, typer.Argument(help="One corpus each. With --by, there may be none.")
    ] = None,
    metric: flags.Metric = "embedding",
    lengths: flags.Lengths = "all",
    by: flags.By = None,
    against: flags.Against = None,
    documents: flags.Documents = None,
    drop_punctuation: flags.DropPunctuation = False,
    sample_size: flags.SampleSize = 500,
    model: flags.Checkpoint = None,
    device: flags.Device = "auto",
    seed: flags.Seed = 0,
    explain: Annotated[bool, typer.Option(help="Show what differs, as well as how much.")] = True,
    as_json: flags.AsJson = False,
    as_csv: flags.AsCsv = False,
    encoding: flags.Encodings = None,
    strict: flags.Strict = False,
    join_roots: flags.JoinRoots = False,
    parser: flags.ParserName = None,
    parser_model: flags.ParserModel = None,
) -> None:
    """How far corpora are from a reference, whether that is more than chance, and why.

    Give the gold file first to score a parser.
    """
    check_format(as_json, as_csv)
    from udshape.analysis.comparing.comparison import comparisons
    from udshape.analysis.comparing.conclusions import training_note
    from udshape.analysis.comparing.options import Options
    from udshape.analysis.explaining.explanations import explanation

    chosen = Options.given(
        metric=metric,
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        sample_size=sample_size,
        model=model,
        device=device,
        seed=seed,
    )
    files = [reference, *(others or [])]
    reader = Reader(encoding, strict, join_roots, parser, parser_model, documents, by, against)
    corpora = reader.for_comparing(files, chosen)
    found = comparisons(corpora)
    explanations = []
    if explain and not as_csv:
        explanations = [
            explanation(sides, metric, seed, differ=row.differs) for row, sides in found
        ]
    if as_csv:
        print_csv([row.flat() for row, _ in found])
    elif as_json:
        made_from = record(corpora, reader, files)
        rows = [row.flat() | asdict(row) | made_from for row, _ in found]
        for row, why in zip(rows, explanations, strict=False):
            row["explanation"] = asdict(why)
        print_json(rows)
    else:
        from udshape.figures.terminal.comparison_text import print_comparisons

        print_comparisons([row for row, _ in found], explanations, training_note(corpora.training))
