import numpy as np
import pytest
import torch

from udshape.sources.token_sampling import Sampler

CHANCES = np.array([0.1, 0.4, 0.05, 0.25, 0.2])


@pytest.mark.parametrize(
    ("temperature", "top_k", "top_p", "weights"),
    [
        (1, 0, 1, CHANCES),
        (0.5, 50, 1, CHANCES**2),
        (1, 3, 1, CHANCES * [0, 1, 0, 1, 1]),
        (1, 0, 0.6, CHANCES * [0, 1, 0, 1, 0]),
    ],
)
def test_tokens_are_drawn_with_their_chances(temperature, top_k, top_p, weights):
    n = 20_000
    sampler = Sampler([np.random.default_rng(0)] * n, temperature, top_k, top_p)
    tokens = sampler(None, torch.tensor(np.log(CHANCES)).repeat(n, 1)).argmax(dim=1)
    shares = np.bincount(tokens, minlength=5) / n
    assert shares == pytest.approx(weights / weights.sum(), abs=0.012)
    assert not shares[weights == 0].any()
