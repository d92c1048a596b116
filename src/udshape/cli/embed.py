from udshape.cli import flags
from udshape.cli.inputs import Reader
from udshape.cli.outputs import check_output


def embed(
    files: flags.Files,
    output: flags.Output,
    model: flags.ModelName = "common",
    device: flags.Device = "auto",
    encoding: flags.Encodings = None,
    strict: flags.Strict = False,
    join_roots: flags.JoinRoots = False,
    parser: flags.ParserName = None,
    parser_model: flags.ParserModel = None,
) -> None:
    """Write each tree's vector to Parquet, in input order."""
    check_output(output, files, model, parser_model)
    reader = Reader(encoding, strict, join_roots, parser, parser_model)
    with reader.streams(files) as corpora:
        from udshape.analysis.search.embedding_files import embed_to_file
        from udshape.models.model import load_model

        n_trees = embed_to_file(corpora, load_model(model, device=device), output)
    print(f"Wrote {n_trees:,} vectors to {output}")
