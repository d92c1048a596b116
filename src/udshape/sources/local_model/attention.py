"""Attention for one new token an answer, on a CPU.

Its time goes into reading the stored keys and values. This reads each once, and no padding.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from torch.overrides import TorchFunctionMode


class OneTokenAttention(TorchFunctionMode):
    """Within this context, it stands in for torch's attention wherever it can."""

    def __torch_function__(
        self, function: Callable[..., Any], _types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is scaled_dot_product_attention:
            return _attention(*args, **kwargs or {})
        return function(*args, **kwargs or {})


def _attention(
    query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor | None = None, **options: Any
) -> Tensor:
    """Each of the first three is answers x heads x tokens x width."""
    is_plain = (
        query.device.type == "cpu"
        and query.dtype == torch.float32
        and query.shape == (*key.shape[:2], 1, key.shape[-1])
        and key.shape == value.shape
        and (attn_mask is None or attn_mask.dtype == torch.bool)
        and not (options.get("is_causal") or options.get("dropout_p"))
    )
    if not is_plain:
        return scaled_dot_product_attention(query, key, value, attn_mask, **options)
    allowed = torch.tensor(True) if attn_mask is None else attn_mask
    allowed = allowed.expand(*key.shape[:2], 1, key.shape[2])[:, :, 0].contiguous()
    scaled = (query[:, :, 0] * (options.get("scale") or query.shape[-1] ** -0.5)).contiguous()
    attended = _attend(scaled.numpy(), key.numpy(), value.numpy(), allowed.numpy())
    return torch.from_numpy(attended)[:, :, None]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _attend(
    queries: np.ndarray, all_keys: np.ndarray, all_values: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    attended = np.zeros_like(queries)
    for answer, head in np.ndindex(queries.shape[:2]):
        # No copy is made of the reserved cache, but Numba learns that it can vectorise.
        keys = np.ascontiguousarray(all_keys[answer, head])
        values = np.ascontiguousarray(all_values[answer, head])
        query, out = queries[answer, head], attended[answer, head]
        tokens = np.flatnonzero(allowed[answer, head])
        scores = np.empty(len(tokens), np.float32)
        for place, token in enumerate(tokens):
            key, score = keys[token], np.float32(0)
            for i in range(len(query)):
                score += query[i] * key[i]
            scores[place] = score
        weights = np.exp(scores - scores.max())
        weights /= weights.sum()
        for place, token in enumerate(tokens):
            value, weight = values[token], weights[place]
            for i in range(len(out)):
                out[i] += weight * value[i]
    return attended
