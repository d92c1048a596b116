"""The Tree Transformer baseline: attention is damped by distance in the tree."""

import torch
from torch import Tensor

from udshape.models.batches import Batch
from udshape.models.transformer import Attention, Transformer
from udshape.trees.features import DEPTH

DECAY = 0.7


def path_lengths(depths: Tensor) -> Tensor:
    """Edges between all nodes, from their depths (trees x words) in depth-first order.

    For i < j, the lowest common ancestor is one above the shallowest node in (i, j].
    """
    steps = torch.arange(depths.shape[1], device=depths.device)
    later = steps > steps[:, None]
    shallowest = torch.where(later, depths[:, None, :], len(steps)).cummin(dim=2).values
    upper = (depths[:, :, None] + depths[:, None, :] - 2 * (shallowest - 1)) * later
    return upper + upper.mT


class TreeTransformer(Transformer):
    """E = C * softmax(Q K^T / sqrt(d)), with C[i, j] = DECAY ** (edges between i and j)."""

    def attention(self, batch: Batch) -> Attention:
        damping = DECAY ** path_lengths(batch.features[..., DEPTH]).clamp(min=0)[:, None]
        padding = torch.where(batch.is_word, 0.0, -torch.inf)[:, None, None, :]

        def attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
            scores = (query / query.shape[-1] ** 0.5) @ key.mT + padding
            return (damping * scores.softmax(dim=-1)) @ value

        return attend
