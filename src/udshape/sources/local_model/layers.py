"""Faster stand-ins for parts of a transformers model. They compute the same, up to rounding."""

from typing import Any

from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.cache_utils import DynamicCache, DynamicLayer
from transformers.pytorch_utils import Conv1D


class WeightsFirst(nn.Module):
    """A linear layer, computed as (weight @ x.T).T.

    A step of decoding has few rows. In the usual order BLAS spends most of its time rearranging
    the weights for them, and in this one it rearranges the rows.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight.detach().contiguous(), bias

    def forward(self, x: Tensor) -> Tensor:
        columns = x.reshape(-1, x.shape[-1]).T.contiguous()
        rows = (self.weight @ columns).T.contiguous().view(*x.shape[:-1], -1)
        return rows if self.bias is None else rows.add_(self.bias)


def tune_for_cpu(model: nn.Module) -> None:
    for parent in list(model.modules()):
        layer: Any
        for name, layer in parent.named_children():
            if type(layer) is nn.Linear:
                setattr(parent, name, WeightsFirst(layer.weight, layer.bias))
            elif type(layer) is Conv1D:  # GPT-2's linear layer, with its weights transposed
                setattr(parent, name, WeightsFirst(layer.weight.T, layer.bias))
            elif type(layer) is NewGELUActivation:  # this formula, written in eight steps
                setattr(parent, name, nn.GELU(approximate="tanh"))


class _ReservedLayer(DynamicLayer):
    """Keys and values in room reserved once. The library's own copies them all for each token."""

    def __init__(self, n_tokens: int) -> None:
        super().__init__()
        self._n_tokens = n_tokens

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self._room = [
                new.new_empty(*new.shape[:2], self._n_tokens, new.shape[3])
                for new in (keys, values)
            ]
        start = self.get_seq_length()
        end = start + keys.shape[2]
        for room, new in zip(self._room, (keys, values), strict=True):
            room[:, :, start:end] = new
        self.keys, self.values = (room[:, :, :end] for room in self._room)
        return self.keys, self.values


def reserved_cache(config: Any, n_tokens: int) -> DynamicCache:
    """Other kinds of layer, such as those with a sliding window, stay as they are."""
    cache = DynamicCache(config=config)
    cache.layers = [
        _ReservedLayer(n_tokens) if type(layer) is DynamicLayer else layer for layer in cache.layers
    ]
    return cache
