"""The objective of the "ted" model: distances between vectors should equal edit distances."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from udshape.distances.ted import ted_matrix
from udshape.models.batches import FeatureStore, Selection, similar_lengths
from udshape.models.network import Network
from udshape.models.prediction import Measures
from udshape.trees.forest import Forest

# A step takes this many groups. Pairs within a group have similar lengths, and teach shape;
# pairs across groups teach length.
_GROUPS_A_STEP = 2


class TedRegression:
    """loss = mean over all pairs in a step of (|f(a) - f(b)| - TED)^2 / (TED + 2)."""

    def __init__(self, network: Network, classes: Sequence[Forest], device: torch.device) -> None:
        self.network, self.forest = network, Forest.concatenate(classes)
        self.store = FeatureStore(self.forest, device)

    def batches(self, rng: np.random.Generator) -> list[list[Selection]]:
        size = self.network.recipe.training.batch_size
        groups = self.store.select(similar_lengths(self.store.lengths, size, rng, spread=0.08))
        return [groups[i : i + _GROUPS_A_STEP] for i in range(0, len(groups), _GROUPS_A_STEP)]

    def __call__(self, groups: list[Selection], _: torch.Generator) -> tuple[Tensor, Measures]:
        vectors = torch.cat([self.network(self.store.batch(group)) for group in groups])
        trees = self.forest[np.concatenate([group.trees for group in groups])]
        ted = torch.from_numpy(ted_matrix(trees, trees)).to(vectors)
        errors = torch.cdist(vectors, vectors) - ted
        losses, n_pairs = errors**2 / (ted + 2), torch.ones_like(ted).sum()
        return losses.mean(), {
            "loss": (losses.detach().sum(), n_pairs),
            "absolute_error": (errors.detach().abs().sum(), n_pairs),
        }
