"""The training loop, with cosine annealing and gradient clipping."""

import math
import time
from collections.abc import Mapping
from pathlib import Path

import torch

from udshape.errors import UdshapeError
from udshape.models.devices import choose_device
from udshape.models.model import Model
from udshape.models.objectives import OBJECTIVES, new_network
from udshape.models.prediction import RunningMeans
from udshape.models.recipe import Recipe
from udshape.models.resume import ResumePoint
from udshape.progress import console, track
from udshape.seeds import generator, seed_for
from udshape.trees.forest import Forest


def train(
    classes: Mapping[str, Forest],
    recipe: Recipe,
    *,
    device: str | None = None,
    resume_path: Path | None = None,
) -> Model:
    """Train on one forest for each class. `resume_path` holds the state after each epoch."""
    for name, forest in classes.items():
        if not len(forest) or forest.lengths.max() > recipe.max_words:
            raise UdshapeError(f"{name}: training needs trees of up to {recipe.max_words} words")
    torch_device, settings = torch.device(choose_device(device)), recipe.training
    network = new_network(recipe, len(classes)).to(torch_device)
    objective = OBJECTIVES[recipe.objective](network, list(classes.values()), torch_device)
    optimizers = objective.optimizers()
    resume = ResumePoint(resume_path, network, optimizers, classes) if resume_path else None
    history = resume.restore() if resume else []

    for epoch in range(len(history), settings.epochs):
        # Each epoch has its own random streams, so a resumed run repeats an unbroken one.
        batches = objective.batches(generator(recipe.seed, "batches", epoch))
        noise = torch.Generator(torch_device).manual_seed(seed_for(recipe.seed, "masks", epoch))
        title = f"Epoch {epoch + 1} of {settings.epochs}"
        running, started = RunningMeans(), time.monotonic()
        for step, chosen in enumerate(track(batches, title, len(batches))):
            loss, measures = objective(chosen, noise)
            network.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), settings.clip_norm, foreach=True)
            progress = (epoch + step / len(batches)) / settings.epochs
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = (
                    settings.learning_rate * (1 + math.cos(math.pi * progress)) / 2
                )
                optimizer.step()
            running.add(measures)

        means = running.means()
        if not math.isfinite(means["loss"]):
            raise UdshapeError("Training diverged. Lower training.learning_rate.")
        history.append({"epoch": epoch + 1, **means, "seconds": time.monotonic() - started})
        if resume:
            resume.save(history)
        console.print(
            f"{title}: " + ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
        )
    sizes = {name: len(forest) for name, forest in classes.items()}
    return Model.from_network(network, sizes, history)
