"""What every model shares: one embedding for each feature, summed, and then an encoder."""

from pkgutil import resolve_name

import torch
from torch import Tensor, nn

from udshape.models import ENCODERS
from udshape.models.batches import Batch
from udshape.models.recipe import Recipe
from udshape.parallel import settle_torch


class Network(nn.Module):
    """A subclass's `forward` maps a `Batch` to its vectors, trees x H."""

    first_rows: Tensor

    def __init__(self, recipe: Recipe, n_features: int) -> None:
        super().__init__()
        settle_torch()
        self.recipe = recipe
        # All features share one table, each from its row in `first_rows` on. A feature has a row
        # for each value from 0 to max_words, and one more for a value that training withholds.
        self.hidden_value = recipe.max_words + 1
        n_values = self.hidden_value + 1
        self.features = nn.EmbeddingBag(n_features * n_values, recipe.H, mode="sum")
        self.register_buffer("first_rows", torch.arange(n_features) * n_values, persistent=False)
        self.encoder = resolve_name(ENCODERS[recipe.encoder])(recipe)

    def encode(self, values: Tensor, batch: Batch) -> Tensor:
        """From trees x words x features to trees x words x H."""
        states = self.features((values + self.first_rows).flatten(0, 1))
        return self.encoder(states.unflatten(0, values.shape[:2]), batch)

    def sum_over_words(self, states: Tensor, batch: Batch) -> Tensor:
        """From trees x words x H to trees x H, leaving padding out."""
        return (states * batch.is_word[..., None] if batch.padded else states).sum(dim=1)
