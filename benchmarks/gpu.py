"""Training and embedding on a GPU, beside this machine's CPU."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch

from benchmarks.tools import Row, best_seconds
from udshape import Forest, load_model, read_trees
from udshape.models.devices import choose_device
from udshape.models.recipe import Recipe, Training
from udshape.models.training import train

TREES_PER_LANGUAGE = 1000
_PAPERS_STEPS = 10 * math.ceil(21 * 10_000 / 32)


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    if (gpu := choose_device()) == "cpu":
        yield Row("Training and embedding on a GPU", "no usable GPU")
        return
    name, devices = torch.cuda.get_device_name(gpu), (gpu, "cpu")
    models = [load_model("common", device=device) for device in devices]
    classes = {
        language: read_trees(ud_dir / f"UD_{language}").up_to(256)[:TREES_PER_LANGUAGE]
        for language in models[0].classes
    }
    forest = Forest.concatenate(list(classes.values()))

    # The first epoch loads kernels, so the second is timed. It ends by waiting for the GPU.
    recipe = Recipe(training=Training(epochs=2))
    n_steps = math.ceil(len(forest) / recipe.training.batch_size)
    on_gpu, on_cpu = (
        train(classes, recipe, device=device).history[-1]["seconds"] / n_steps for device in devices
    )
    yield Row(
        f"A training step on {name}",
        f"{1000 * on_gpu:.1f} ms",
        f"the CPU {1000 * on_cpu:.1f} ms",
        on_cpu / on_gpu,
    )
    yield Row(
        f"The common model's {_PAPERS_STEPS:,} steps at that rate",
        f"{_PAPERS_STEPS * on_gpu / 60:.1f} min",
        f"the CPU {_PAPERS_STEPS * on_cpu / 60:.1f} min",
    )

    on_gpu, on_cpu = best_seconds(*(partial(model.embed, forest) for model in models), repeats=3)
    yield Row(
        f"`Model.embed`, {len(forest):,} real trees, on {name}",
        f"{on_gpu:.2f} s",
        f"the CPU {on_cpu:.2f} s",
        on_cpu / on_gpu,
    )
