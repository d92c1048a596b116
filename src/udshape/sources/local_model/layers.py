"""Faster stand-ins for parts of a transformers model. They compute the same, up to rounding."""

import inspect
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.cache_utils import DynamicCache, DynamicLayer
from transformers.pytorch_utils import Conv1D

from udshape.models.cpu.products import Linear

_WORTH_PICKING = 0.9  # with a larger share of tokens needed, picking them costs more than it saves


@dataclass
class Needed:
    """Which of the next step's answers x tokens matter: no padding, and no answer that ended."""

    tokens: Tensor | None = None


class _PackedLinear(nn.Module):
    """A step of decoding has few rows, and BLAS would rearrange the weights for each step.

    Here they are rearranged once. Tokens that are not needed may come out as zeros.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, needed: Needed) -> None:
        super().__init__()
        self.weight, self.bias, self._needed = weight, bias, needed  # some models read them
        self._product = Linear(
            weight.detach().numpy(), None if bias is None else bias.detach().numpy()
        )

    def forward(self, x: Tensor) -> Tensor:
        needed = self._needed.tokens
        if needed is None or needed.shape != x.shape[:-1] or needed.float().mean() > _WORTH_PICKING:
            rows = x.reshape(-1, x.shape[-1]).contiguous()
            return torch.from_numpy(self._product(rows.numpy())).view(*x.shape[:-1], -1)
        out = x.new_zeros(*needed.shape, len(self.weight))
        out[needed] = torch.from_numpy(self._product(x[needed].numpy()))
        return out


def tune_for_cpu(model: nn.Module, needed: Needed) -> None:
    for parent in list(model.modules()):
        layer: Any
        for name, layer in parent.named_children():
            if type(layer) in (nn.Linear, Conv1D) and layer.weight.dtype == torch.float32:
                # Conv1D is GPT-2's linear layer, with its weights transposed.
                weight = layer.weight.T if type(layer) is Conv1D else layer.weight
                setattr(parent, name, _PackedLinear(weight, layer.bias, needed))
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


def reserved_cache(model: Any, n_tokens: int) -> dict[str, DynamicCache]:
    """The argument that gives it to `generate`; none if the model takes no such cache.

    Other kinds of layer, such as those with a sliding window, stay as they are.
    """
    parameters = inspect.signature(model.forward).parameters
    name = "cache" if "cache" in parameters else "past_key_values"  # renamed within transformers 5
    if name not in parameters:
        return {}
    cache = DynamicCache(config=model.config)
    cache.layers = [
        _ReservedLayer(n_tokens) if type(layer) is DynamicLayer else layer for layer in cache.layers
    ]
    return {name: cache}
