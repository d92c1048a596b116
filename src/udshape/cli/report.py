from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from udshape.cli import flags
from udshape.cli.inputs import Reader
from udshape.cli.outputs import check_output

if TYPE_CHECKING:
    from udshape.trees.forest import Forest


class _RememberingReader(Reader):
    """Keeps the inputs as they were before --by, so that the page can say what was skipped."""

    def corpora(self, paths: Sequence[str]) -> dict[str, "Forest"]:
        self.inputs = super().corpora(paths)
        return self.inputs


def report(
    files: flags.Files,
    output: flags.Output = Path("report.html"),
    points: Annotated[
        int, typer.Option(min=10, max=50_000, help="The most sentences to map and to search.")
    ] = 4000,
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
    encoding: flags.Encodings = None,
    strict: flags.Strict = False,
    join_roots: flags.JoinRoots = False,
    parser: flags.ParserName = None,
    parser_model: flags.ParserModel = None,
) -> None:
    """One offline page: all pairs, their constructions, and sentences to search and draw."""
    check_output(output, files, model, parser_model)
    from udshape.analysis.comparing.options import Options
    from udshape.report import write_report
    from udshape.report.skipped import on_reading

    chosen = Options.given(
        metric=metric,
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        sample_size=sample_size,
        model=model,
        device=device,
        seed=seed,
    )
    reader = _RememberingReader(
        encoding, strict, join_roots, parser, parser_model, documents, by, against
    )
    corpora = reader.for_comparing(files, chosen)
    write_report(corpora, output, points=points, skipped=on_reading(reader.inputs, corpora))
    print(f"Wrote {output}")
