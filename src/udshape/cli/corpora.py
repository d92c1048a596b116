"""`udshape inspect`, `embed`, `train` and `neighbors`."""

import json
from pathlib import Path
from typing import Annotated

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

Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Model = Annotated[str, typer.Option(help="common, ted, or the path of a checkpoint.")]


def inspect(files: Files, encoding: Encoding = "utf-8", strict: Strict = False) -> None:
    """Print each corpus's counts, lengths and rejected sentences."""
    from udshape.analysis.inspection import Inspection
    from udshape.formats.reading import chunks_of

    for path in files:
        found = Inspection.of(chunks_of([path], encoding))
        print("\n  ".join([path, *found.lines()]))
        if not found.trees_by_length.any():
            raise UdshapeError(f"No sentences of {path} are trees")
        if strict and found.rejected:
            raise UdshapeError(str(found.rejected[0]))


def embed(
    files: Files,
    output: Output,
    model: Model = "common",
    encoding: Encoding = "utf-8",
    strict: Strict = False,
    parser: ParserName = None,
    parser_model: ParserModel = None,
) -> None:
    """Write each tree's vector to Parquet, in input order."""
    check_output(output, [*files, model])
    reader = Reader(encoding, strict, parser, parser_model)
    with reader.streams(files) as corpora:
        from udshape.analysis.embedding import embed_to_file
        from udshape.models.model import load_model

        n_trees = embed_to_file(corpora, load_model(model), output)
    print(f"Wrote {n_trees:,} vectors to {output}")


def train(
    files: Files,
    output: Output,
    epochs: Annotated[int, typer.Option(help="Passes over the training trees.")] = 10,
    width: Annotated[int, typer.Option(help="The width of a tree's vector, H.")] = 128,
    alpha: Annotated[float, typer.Option(help="The weight of telling the corpora apart.")] = 0.8,
    train_size: Annotated[
        int, typer.Option(min=1, help="The most trees of each corpus, K.")
    ] = 10_000,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    strict: Strict = False,
    parser: ParserName = None,
    parser_model: ParserModel = None,
) -> None:
    """Train an individual model, with one class for each corpus. A broken run resumes."""
    check_output(output, files)
    from udshape.analysis.training import train_individual
    from udshape.models.recipe import Recipe

    recipe = Recipe.checked(
        {"H": width, "alpha": alpha, "seed": seed, "training": {"epochs": epochs}}
    )
    corpora = Reader(encoding, strict, parser, parser_model).corpora(files)
    model, held_out = train_individual(corpora, recipe, train_size, output)
    print(f"Wrote {output} (model {model.hash})")
    print("Held out: " + ", ".join(f"{name} {value:.3f}" for name, value in held_out.items()))


def neighbors(
    queries: Annotated[str, typer.Argument(help="The sentences to look up.")],
    corpus: Annotated[str, typer.Argument(help="The corpus to search.")],
    k: Annotated[int, typer.Option("-k", min=1, help="Neighbours for each query.")] = 10,
    embeddings: Annotated[
        Path | None,
        typer.Option(help="The corpus's vectors: read if the file exists, and written if not."),
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Compare every pair.")] = False,
    candidates: Annotated[
        int | None, typer.Option(min=1, help="Trees that exact TED ranks for each query.")
    ] = None,
    model: Model = "ted",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    encoding: Encoding = "utf-8",
    strict: Strict = False,
    parser: ParserName = None,
    parser_model: ParserModel = None,
) -> None:
    """Find the sentences of most similar shape, by exact tree edit distance."""
    if as_json and as_csv:
        raise UdshapeError("Choose one of --json and --csv")
    import udshape
    from udshape.analysis.neighbors import neighbor_table
    from udshape.figures.terminal import print_neighbors
    from udshape.formats.tables import to_csv

    asked, searched = (
        Reader(encoding, strict, parser, parser_model).corpora([queries, corpus]).values()
    )
    found = udshape.neighbors(
        asked, searched, k, embeddings=embeddings, exact=exact, candidates=candidates, model=model
    )
    table = neighbor_table(asked, searched, found)
    if as_json:
        print(json.dumps(table.to_dict("records"), indent=2))
    elif as_csv:
        print(to_csv(table), end="")
    else:
        print_neighbors(table)
