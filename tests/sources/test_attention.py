import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from udshape.sources.local_model.attention import OneTokenAttention


@pytest.mark.parametrize("n_new_tokens", [1, 3])
@pytest.mark.parametrize(("is_masked", "scale"), [(False, None), (True, None), (True, 0.7)])
def test_it_equals_torchs(n_new_tokens, is_masked, scale):
    torch.manual_seed(0)
    query = torch.randn(3, n_new_tokens, 2, 20).transpose(1, 2)
    key, value = torch.randn(2, 3, 2, 12, 20)[..., :9, :]  # as in a cache with room left
    mask = (torch.arange(9) >= torch.tensor([[0], [4], [8]]))[:, None, None]
    options = {"attn_mask": mask if is_masked else None, "scale": scale}
    with OneTokenAttention():
        ours = scaled_dot_product_attention(query, key, value, **options)
    torch.testing.assert_close(ours, scaled_dot_product_attention(query, key, value, **options))
