"""The paper's encoder: a pre-norm Transformer over nodes in depth-first order.

`cpu/encoder.py` computes the same without torch, and must follow any change here.
"""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from udshape.models.batches import Batch
from udshape.models.recipe import Recipe

# From queries, keys and values (trees x heads x words x width) to the attended values.
Attention = Callable[[Tensor, Tensor, Tensor], Tensor]


class Layer(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        width, inner_width = recipe.H, recipe.layers.feedforward_width
        self.n_heads = recipe.layers.n_heads
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.feedforward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, inner_width),
            nn.ReLU(),
            nn.Linear(inner_width, width),
        )

    def forward(self, states: Tensor, attend: Attention) -> Tensor:
        projected = self.query_key_value(self.attention_norm(states))
        query, key, value = projected.unflatten(2, (3, self.n_heads, -1)).permute(2, 0, 3, 1, 4)
        states = states + self.attention_output(
            attend(query, key, value).transpose(1, 2).flatten(2)
        )
        return states + self.feedforward(states)


class Transformer(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(recipe) for _ in range(recipe.layers.n_layers))
        self.norm = nn.LayerNorm(recipe.H)

    def attention(self, batch: Batch) -> Attention:
        mask = batch.is_word[:, None, None, :] if batch.padded else None
        return partial(scaled_dot_product_attention, attn_mask=mask)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        attend = self.attention(batch)
        for layer in self.layers:
            states = layer(states, attend)
        return self.norm(states)
