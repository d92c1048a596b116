"""Choosing each next token."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


class Sampler:
    """A logits processor that leaves one token possible, for greedy decoding to take.

    Each answer has random numbers of its own, one a token, so it does not depend on the rest of
    its batch. torch's sampler draws one for each word of the vocabulary.
    """

    def __init__(
        self, streams: Sequence[np.random.Generator], temperature: float, top_k: int, top_p: float
    ) -> None:
        self._streams = streams
        self._temperature, self._top_k, self._top_p = temperature, top_k, top_p

    def __call__(self, _tokens_so_far: Tensor, scores: Tensor) -> Tensor:
        """`scores` is answers x vocabulary. A top_k of 0 allows every token."""
        n_allowed = min(self._top_k or scores.shape[1], scores.shape[1])
        best, tokens = scores.topk(n_allowed)
        chances = (best.double() / self._temperature).softmax(dim=1)
        chances[chances.cumsum(dim=1) - chances >= self._top_p] = 0
        running = chances.cumsum(dim=1)
        draws = running.new_tensor([[stream.random()] for stream in self._streams])
        chosen = tokens.gather(1, torch.searchsorted(running, draws * running[:, -1:]))
        return scores.fill_(-torch.inf).scatter_(1, chosen, 0)
