"""What every model shares: feature embeddings before the encoder, pooling and heads after it."""

from pkgutil import resolve_name

import torch
from torch import Tensor, nn

from udshape.models import ENCODERS
from udshape.models.batches import Batch
from udshape.models.recipe import Recipe
from udshape.trees.features import N_FEATURES, PARENT, POSITION


class Network(nn.Module):
    first_rows: Tensor
    is_target: Tensor

    def __init__(self, recipe: Recipe, n_classes: int) -> None:
        super().__init__()
        self.recipe = recipe
        # One table holds all ten features. Each has the values 0 to max_words, then "hidden".
        self.hidden_value = recipe.max_words + 1
        self.features = nn.EmbeddingBag(N_FEATURES * (self.hidden_value + 1), recipe.H, mode="sum")
        columns = torch.arange(N_FEATURES)
        self.register_buffer("first_rows", columns * (self.hidden_value + 1), persistent=False)
        self.register_buffer(
            "is_target", (columns == POSITION) | (columns == PARENT), persistent=False
        )
        if recipe.objective == "ted":
            # Small first values, so that a rare length or position adds little noise.
            nn.init.normal_(self.features.weight, std=0.02)
        self.encoder = resolve_name(ENCODERS[recipe.encoder])(recipe)
        if recipe.objective == "ted":
            self.projection = nn.Linear(recipe.H, recipe.H, bias=False)
        else:
            self.position_head = nn.Linear(recipe.H, recipe.max_words)
            self.parent_head = nn.Linear(recipe.H, recipe.max_words)
            self.class_head = nn.Linear(recipe.H, n_classes)

    def node_states(self, batch: Batch, hide: Tensor | None = None) -> Tensor:
        """trees x words x H. Where `hide` is true, position and parent are withheld."""
        values = batch.features
        if hide is not None:
            values = values.masked_fill(hide[..., None] & self.is_target, self.hidden_value)
        states = self.features((values + self.first_rows).flatten(0, 1))
        return self.encoder(states.unflatten(0, values.shape[:2]), batch)

    def pool(self, states: Tensor, batch: Batch) -> Tensor:
        total = (states * batch.is_word[..., None] if batch.padded else states).sum(dim=1)
        if self.recipe.objective == "ted":
            # A sum, as edit distance grows with length; scaled so that training starts near it.
            return self.projection(total) / self.recipe.H**0.5
        return total / batch.is_word.sum(dim=1, keepdim=True)

    def forward(self, batch: Batch) -> Tensor:
        """trees x H."""
        return self.pool(self.node_states(batch), batch)
