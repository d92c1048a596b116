from udshape.cli import flags
from udshape.cli.inputs import Reader
from udshape.cli.outputs import check_output, say_written


def embed(
    reader: Reader,
    files: flags.Files,
    output: flags.Output,
    model: flags.ModelName = "common",
    device: flags.Device = "auto",
) -> None:
    """Write each tree's vector to Parquet, in input order."""
    output = check_output(output, "embeddings", files, model, reader.parser_model)
    from udshape.analysis.search.embedding_files import embed_to_file
    from udshape.models.model import load_model

    n_trees = embed_to_file(reader.streams(files), load_model(model, device=device), output)
    say_written(f"{n_trees:,} vectors to {output}", output)
