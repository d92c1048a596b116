from pathlib import Path
from typing import Annotated

import typer

from udshape.cli import flags
from udshape.cli.inputs import Reader
from udshape.cli.outputs import FIGURE_ENDINGS, check_format, check_output, print_csv, print_json
from udshape.cli.record import record
from udshape.formats.writing import write_text
from udshape.progress import console


def matrix(
    files: flags.Files,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            help="A clustered heat map (.pdf, .svg, .png) or its tree (.nwk). May be repeated.",
        ),
    ] = None,
    metric: flags.Metric = "embedding",
    lengths: flags.Lengths = "all",
    by: flags.By = None,
    documents: flags.Documents = None,
    drop_punctuation: flags.DropPunctuation = False,
    sample_size: flags.SampleSize = 500,
    model: flags.Checkpoint = None,
    device: flags.Device = "auto",
    seed: flags.Seed = 0,
    as_json: flags.AsJson = False,
    as_csv: flags.AsCsv = False,
    encoding: flags.Encodings = None,
    strict: flags.Strict = False,
    join_roots: flags.JoinRoots = False,
    parser: flags.ParserName = None,
    parser_model: flags.ParserModel = None,
) -> None:
    """How far every corpus is from every other, and how they cluster."""
    check_format(as_json, as_csv)
    for output in outputs or []:
        check_output(output, files, model, parser_model, endings=[*FIGURE_ENDINGS, ".nwk"])
    from udshape.analysis.comparing.all_pairs import matrix_of
    from udshape.analysis.comparing.clusters import newick
    from udshape.analysis.comparing.options import Options

    chosen = Options.given(
        metric=metric,
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        sample_size=sample_size,
        model=model,
        device=device,
        seed=seed,
    )
    reader = Reader(encoding, strict, join_roots, parser, parser_model, documents, by)
    corpora = reader.for_comparing(files, chosen)
    pairs, remarks = matrix_of(corpora)
    if as_csv or as_json:
        for remark in remarks:
            console.print(remark)
    if as_csv:
        print_csv(pairs.to_dict("records"))
    elif as_json:
        made_from = record(corpora, reader, files)
        print_json([row | made_from for row in pairs.to_dict("records")])
    else:
        from udshape.figures.terminal.comparison_text import print_matrix

        print_matrix(pairs, remarks)

    for output in outputs or []:
        if output.suffix.lower() == ".nwk":
            write_text(output, newick(pairs))
        else:
            from udshape.figures.heat_maps import clustered_heat_map
            from udshape.figures.saving import saved_figure

            with saved_figure([output]) as figure:
                clustered_heat_map(figure, pairs)
        console.print(f"Wrote {output}")
