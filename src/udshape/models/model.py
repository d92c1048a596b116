"""A trained model: loading, saving and embedding."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, damaged
from udshape.models.batches import FeatureStore, Selection, equal_lengths
from udshape.models.checkpoints import checksum, read_checkpoint, write_checkpoint
from udshape.models.network import Network
from udshape.models.objectives import new_network
from udshape.models.recipe import Recipe
from udshape.progress import track
from udshape.trees.forest import Forest

SHIPPED = Path(__file__).parents[1] / "data" / "models"
# On a CPU a batch should stay in the cache; a GPU needs far more to be busy.
_TOKENS_A_BATCH = {"cpu": 1024, "cuda": 65_536}


def choose_device(name: str | None = None) -> torch.device:
    """The device named, or else CUDA where there is one."""
    if name == "cuda" and not torch.cuda.is_available():
        raise UdshapeError("A GPU was asked for, but torch finds none")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


@dataclass
class Model:
    """`classes` maps each corpus that the model learned from to the number of trees used."""

    network: Network = field(repr=False)
    classes: dict[str, int]
    history: list[dict[str, float]] = field(default_factory=list, repr=False)

    @property
    def width(self) -> int:
        return self.network.recipe.H

    @property
    def max_words(self) -> int:
        return self.network.recipe.max_words

    @cached_property
    def hash(self) -> str:
        """Names these weights in every result that they produce."""
        return checksum(self.network.state_dict())[:16]

    def embed(self, forest: Forest) -> np.ndarray:
        """One float32 vector for each tree, in order."""
        if n_long := np.count_nonzero(forest.lengths > self.max_words):
            raise UdshapeError(
                f"{n_long:,} trees have more than this model's {self.max_words} words. "
                f"Leave them out with forest.up_to({self.max_words})."
            )
        first, inverse = forest.distinct_shapes()
        vectors = np.empty((len(first), self.width), np.float32)
        if not len(forest):
            return vectors
        device = next(self.network.parameters()).device
        store = FeatureStore(forest[first], device)
        batches = store.select(list(equal_lengths(store.lengths, _TOKENS_A_BATCH[device.type])))

        @torch.inference_mode()
        def fill(chosen: Selection) -> None:
            vectors[chosen.trees] = self.network(store.batch(chosen)).cpu().numpy()

        # A thread a batch beats threads within each small product, and gives the same
        # vectors for any number of threads.
        threads = torch.get_num_threads()
        workers = threads if device.type == "cpu" else 1
        try:
            with ThreadPoolExecutor(
                workers, initializer=torch.set_num_threads, initargs=(1,)
            ) as pool:
                list(track(pool.map(fill, batches), "Embedding", len(batches)))
        finally:
            torch.set_num_threads(threads)
        return vectors[inverse]

    def save(self, path: PathLike) -> None:
        notes = {"recipe": self.network.recipe.model_dump(), "classes": self.classes}
        write_checkpoint(path, self.network.state_dict(), notes)


def load_model(name: PathLike, *, device: str | None = None) -> Model:
    """The package's "common" or "ted" model, or a checkpoint at a path."""
    path = SHIPPED / f"{name}.safetensors" if name in ("common", "ted") else Path(name)
    if not path.is_file():
        raise UdshapeError(
            f'No model {str(name)!r}: give "common", "ted" or the path of a checkpoint'
        )
    tensors, notes = read_checkpoint(path)
    try:
        network = new_network(Recipe.model_validate(notes["recipe"]), len(notes["classes"]))
        network.load_state_dict(tensors)
    except (KeyError, ValueError, RuntimeError) as error:
        raise damaged(path, "a trained model", error) from None
    return Model(network.to(choose_device(device)).eval(), notes["classes"])
