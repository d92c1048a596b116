from pathlib import Path
from typing import Annotated, cast

import typer

from udshape.cli import flags
from udshape.cli.inputs import Reader
from udshape.cli.outputs import Format, check_output, print_csv, print_json
from udshape.errors import UdshapeError


def neighbors(
    reader: Reader,
    printing: Format,
    queries: Annotated[str, typer.Argument(help="The sentences to look up.")],
    corpus: Annotated[str, typer.Argument(help="The corpus to search.")],
    k: Annotated[int, typer.Option("-k", min=1, help="Neighbours for each query.")] = 10,
    labels: Annotated[
        str, typer.Option(help="signed (the shape alone), or exactly by relations or tags.")
    ] = "signed",
    embeddings: Annotated[
        Path | None,
        typer.Option(help="The corpus's vectors: read if the file exists, and written if not."),
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Compare every pair.")] = False,
    candidates: Annotated[
        int | None, typer.Option(min=1, help="Trees that exact TED ranks for each query.")
    ] = None,
    model: flags.ModelName = "ted",
    device: flags.Device = "auto",
) -> None:
    """Find the most similar sentences, by exact tree edit distance."""
    import udshape
    from udshape.analysis.search.nearest_sentences import NeighborLabels, neighbor_table
    from udshape.figures.terminal.neighbor_text import print_neighbors
    from udshape.formats.embeddings import require_parquet

    if embeddings == Path("-"):
        raise UdshapeError("--embeddings is read again later, so it must name a file")
    if embeddings and embeddings.exists():
        require_parquet(embeddings)
    elif embeddings:
        check_output(embeddings, "embeddings", [queries, corpus], model, reader.parser_model)
    asked, searched = reader.corpora([queries, corpus]).values()
    found = udshape.neighbors(
        asked,
        searched,
        k,
        labels=cast("NeighborLabels", labels),
        embeddings=embeddings,
        exact=exact,
        candidates=candidates,
        model=model,
        device=device,
    )
    table = neighbor_table(asked, searched, found)
    if printing.as_json:
        print_json(table.to_dict("records"))
    elif printing.as_csv:
        print_csv(table.to_dict("records"))
    else:
        print_neighbors(table)
