"""The "ted" model: distances between its vectors are trained to equal edit distances."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from udshape.distances.ted import ted_matrix
from udshape.models.batches import Batch, FeatureStore, Selection, similar_lengths
from udshape.models.network import Network
from udshape.models.prediction import Measures
from udshape.models.recipe import Recipe
from udshape.models.ted_features import N_TED_FEATURES
from udshape.trees.forest import Forest
from udshape.trees.phrases import phrases

# A group holds trees of similar lengths. A step compares all the trees of its groups, so it sees
# both pairs that differ in shape alone and pairs that differ in length.
_GROUPS_PER_STEP = 2
# Phrases add the kinds of tree that written sentences lack, such as those with no full stop.
_SHORTEST_PHRASE = 8
_PHRASE_SHARE = 0.3  # of the phrases, as against all of the sentences, are drawn in an epoch
# Longer trees cost more and are told apart by length, so they are drawn less often.
_LONG_TREE_WORDS = 25


class TedNetwork(Network):
    def __init__(self, recipe: Recipe, n_classes: int) -> None:
        super().__init__(recipe, N_TED_FEATURES)
        # Small first values, so that a rare length or position adds little noise.
        nn.init.normal_(self.features.weight, std=0.02)
        width = recipe.H
        self.projection = nn.Linear(width, width, bias=False)
        self.correction = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, batch: Batch) -> Tensor:
        # A sum and not a mean, because edit distance grows with length.
        total = self.sum_over_words(self.encode(batch.features, batch), batch)
        return self.projection(total) / self.recipe.H**0.5 + self.correction(total)


class TedRegression:
    """loss = mean over all pairs in a step of (|f(a) - f(b)| - TED)^2 / (TED + 2)."""

    def __init__(self, network: Network, classes: Sequence[Forest], device: torch.device) -> None:
        parts = [*classes, *(phrases(forest, _SHORTEST_PHRASE) for forest in classes)]
        self.network, self.forest = network, Forest.concatenate(parts)
        self.store = FeatureStore(self.forest, device, "ted")
        # For each tree, the number of the part that it comes from.
        self._source = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        share = np.where(self._source < len(classes), 1, _PHRASE_SHARE)
        self._draw_probability = share * np.minimum(
            1, (_LONG_TREE_WORDS / self.forest.lengths) ** 1.5
        )

    def optimizers(self) -> list[Optimizer]:
        """Muon for the weight matrices: here it learns more in a given time than AdamW."""
        decay = self.network.recipe.training.weight_decay
        matrices = [m.weight for m in self.network.modules() if isinstance(m, nn.Linear)]
        rest = [p for p in self.network.parameters() if all(p is not m for m in matrices)]
        return [
            torch.optim.Muon(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, weight_decay=decay, fused=True),
        ]

    def batches(self, rng: np.random.Generator) -> list[list[Selection]]:
        size, lengths = self.network.recipe.training.batch_size, self.forest.lengths
        drawn = np.flatnonzero(rng.random(len(lengths)) < self._draw_probability)
        # Half of the trees are grouped within their own source, where close pairs are most
        # common. The others count as one source, numbered -1.
        sources = np.where(rng.random(len(drawn)) < 0.5, self._source[drawn], -1)
        groups = [
            trees[group]
            for trees in (drawn[sources == number] for number in np.unique(sources))
            for group in similar_lengths(lengths[trees], size, rng, spread=0.08)
        ]
        chosen = self.store.select([groups[i] for i in rng.permutation(len(groups))])
        return [chosen[i : i + _GROUPS_PER_STEP] for i in range(0, len(chosen), _GROUPS_PER_STEP)]

    def __call__(self, groups: list[Selection], _: torch.Generator) -> tuple[Tensor, Measures]:
        vectors = torch.cat([self.network(self.store.batch(group)) for group in groups])
        trees = self.forest[np.concatenate([group.trees for group in groups])]
        ted = torch.from_numpy(ted_matrix(trees, trees)).to(vectors)
        errors = torch.cdist(vectors, vectors) - ted
        losses, n_pairs = errors**2 / (ted + 2), ted.numel()
        return losses.mean(), {
            "loss": (losses.detach().sum().double(), n_pairs),
            "absolute_error": (errors.detach().abs().sum().double(), n_pairs),
        }
