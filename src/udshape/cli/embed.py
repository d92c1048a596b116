from udshape.cli import options
from udshape.cli.inputs import Reader
from udshape.cli.outputs import check_output


def embed(
    files: options.Files,
    output: options.Output,
    model: options.ModelName = "common",
    device: options.Device = "auto",
    encoding: options.Encodings = None,
    strict: options.Strict = False,
    join_roots: options.JoinRoots = False,
    parser: options.ParserName = None,
    parser_model: options.ParserModel = None,
) -> None:
    """Write each tree's vector to Parquet, in input order."""
    check_output(output, files, model, parser_model)
    reader = Reader(encoding, strict, join_roots, parser, parser_model)
    with reader.streams(files) as corpora:
        from udshape.analysis.embedding import embed_to_file
        from udshape.models.model import load_model

        n_trees = embed_to_file(corpora, load_model(model, device=device), output)
    print(f"Wrote {n_trees:,} vectors to {output}")
