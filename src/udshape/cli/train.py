from pathlib import Path
from typing import Annotated

import typer

from udshape.cli import flags
from udshape.cli.inputs import Reader
from udshape.cli.outputs import check_output
from udshape.errors import UdshapeError, require
from udshape.progress import write_result


def train(
    reader: Reader,
    files: flags.Files,
    output: flags.Output,
    epochs: Annotated[int, typer.Option(help="Passes over the training trees.")] = 10,
    width: Annotated[int, typer.Option(help="The width of a tree's vector, H.")] = 128,
    alpha: Annotated[float, typer.Option(help="The weight of telling the corpora apart.")] = 0.8,
    train_size: Annotated[
        int, typer.Option(min=1, help="The most trees of each corpus, K.")
    ] = 10_000,
    seed: flags.Seed = 0,
    device: flags.Device = "auto",
) -> None:
    """Train an individual model, with one class for each corpus. A broken run resumes."""
    require("torch", "Training")
    from udshape.analysis.individual_models import resume_path_of, train_individual
    from udshape.models.recipe import Recipe

    if output == Path("-"):
        raise UdshapeError("Training resumes from a file beside its output, so -o must name a file")
    for written in (resume_path_of(output), output):
        check_output(written, "a checkpoint", files, reader.parser_model)
    recipe = Recipe.checked(
        {"H": width, "alpha": alpha, "seed": seed, "training": {"epochs": epochs}}
    )
    model, held_out = train_individual(reader.corpora(files), recipe, train_size, output, device)
    accuracies = ", ".join(f"{name} {value:.3f}" for name, value in held_out.items())
    write_result(f"Wrote {output} (model {model.hash})\nHeld out: {accuracies}\n")
