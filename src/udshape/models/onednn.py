"""The Transformer's layers for inference on a CPU, with their products in oneDNN.

It fuses the ReLU and the residual sums into the products, and on AMD processors multiplies twice
as fast as torch's default. It compiles a kernel for each shape, so rows are padded to a few sizes.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

_ROW_MULTIPLE = 64
# What torch's own compiler calls. It is not public, so it may go.
_product: Any = getattr(torch.ops.mkldnn, "_linear_pointwise", None)


def applies(states: Tensor) -> bool:
    on_x86 = _product is not None and torch.backends.mkl.is_available()
    return on_x86 and states.is_cpu and torch.is_inference_mode_enabled()


def run_layers(layers: Any, states: Tensor, attend: Callable[..., Tensor]) -> Tensor:
    """The same as calling each `transformer.Layer` in turn."""
    shape, n_rows = states.shape[:2], states.shape[:2].numel()
    rows = pad(states.flatten(0, 1), (0, 0, 0, -n_rows % _ROW_MULTIPLE))
    attended = torch.zeros_like(rows)
    for layer in layers:
        norm, expand, _, contract = layer.feedforward
        projected = _linear(layer.query_key_value, layer.attention_norm(rows), "none")
        heads = projected[:n_rows].view(*shape, 3, layer.n_heads, -1).permute(2, 0, 3, 1, 4)
        attended[:n_rows].view(*shape, layer.n_heads, -1).copy_(attend(*heads).transpose(1, 2))
        rows = _linear_plus(layer.attention_output, attended, rows)
        rows = _linear_plus(contract, _linear(expand, norm(rows), "relu"), rows)
    return rows[:n_rows].view_as(states)


def _linear(layer: nn.Linear, x: Tensor, activation: str) -> Tensor:
    return _product(x, layer.weight, layer.bias, activation, [], "")


def _linear_plus(layer: nn.Linear, x: Tensor, residual: Tensor) -> Tensor:
    return _product.binary(x, residual, layer.weight, layer.bias, "add")
