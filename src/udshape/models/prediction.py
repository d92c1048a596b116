"""The paper's objective: predict hidden positions and parents, and each tree's corpus.

`cpu/loss.py` computes the same without torch, and must follow any change here.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear

from udshape.errors import UdshapeError
from udshape.models.batches import Batch, FeatureStore, Selection, similar_lengths
from udshape.models.network import Network
from udshape.models.recipe import Recipe
from udshape.trees.features import N_FEATURES, PARENT, POSITION
from udshape.trees.forest import Forest

# For each measure, such as an accuracy, its sum over a batch and its number of terms.
Measures = dict[str, tuple[Tensor | float, Tensor | int]]


class PaperNetwork(Network):
    is_target: Tensor

    def __init__(self, recipe: Recipe, n_classes: int) -> None:
        super().__init__(recipe, N_FEATURES)
        is_target = torch.tensor([feature in (POSITION, PARENT) for feature in range(N_FEATURES)])
        self.register_buffer("is_target", is_target, persistent=False)
        self.position_head = nn.Linear(recipe.H, recipe.max_words)
        self.parent_head = nn.Linear(recipe.H, recipe.max_words)
        self.class_head = nn.Linear(recipe.H, n_classes)

    def node_states(self, batch: Batch, hide: Tensor | None = None) -> Tensor:
        """trees x words x H. Where `hide` is true, position and parent are withheld."""
        values = batch.features
        if hide is not None:
            values = values.masked_fill(hide[..., None] & self.is_target, self.hidden_value)
        return self.encode(values, batch)

    def pool(self, states: Tensor, batch: Batch) -> Tensor:
        return self.sum_over_words(states, batch) / batch.is_word.sum(dim=1, keepdim=True)

    def forward(self, batch: Batch) -> Tensor:
        return self.pool(self.node_states(batch), batch)


class Prediction:
    """loss = cross-entropy(position) + cross-entropy(parent) + alpha * cross-entropy(class)."""

    def __init__(self, network: Network, classes: Sequence[Forest], device: torch.device) -> None:
        if not isinstance(network, PaperNetwork):
            raise UdshapeError("Only a model with the paper's objective predicts anything")
        self.network = network
        self.store = FeatureStore(Forest.concatenate(classes), device)
        labels = np.repeat(np.arange(len(classes)), [len(forest) for forest in classes])
        self.labels = torch.from_numpy(labels).to(device)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        decay = self.network.recipe.training.weight_decay
        return [torch.optim.AdamW(self.network.parameters(), weight_decay=decay, fused=True)]

    def batches(self, rng: np.random.Generator) -> list[Selection]:
        size = self.network.recipe.training.batch_size
        return self.store.select(similar_lengths(self.store.lengths, size, rng))

    def __call__(self, chosen: Selection, noise: torch.Generator) -> tuple[Tensor, Measures]:
        network, batch = self.network, self.store.batch(chosen)
        draws = torch.rand(batch.is_word.shape, generator=noise, device=self.store.device)
        hide = (draws < network.recipe.training.mask_rate) & batch.is_word
        states, n_hidden = network.node_states(batch, hide), hide.sum()

        def score_head(head: nn.Linear, feature: int) -> tuple[Tensor, Tensor]:
            """The mean loss over hidden nodes, and how many of them were predicted right."""
            # The candidates are the places within the sentence. All nodes are scored and then
            # weighted by `hide`, since selecting the hidden ones would wait for the GPU.
            n_words, target = states.shape[1], batch.features[..., feature]
            logits = linear(states, head.weight[:n_words], head.bias[:n_words])
            logits = logits.masked_fill(~batch.is_word[:, None, :], -1e9)
            losses = cross_entropy(logits.flatten(0, 1), target.flatten(), reduction="none")
            right = (logits.argmax(dim=2) == target) & hide
            return (losses * hide.flatten()).sum() / n_hidden.clamp(min=1), right.sum()

        position_loss, positions_right = score_head(network.position_head, POSITION)
        parent_loss, parents_right = score_head(network.parent_head, PARENT)
        logits = network.class_head(network.pool(states, batch))
        labels = self.labels[chosen.on_device]
        loss = position_loss + parent_loss + network.recipe.alpha * cross_entropy(logits, labels)
        n_trees = len(labels)
        return loss, {
            "loss": (loss.detach().double() * n_trees, n_trees),
            "position_accuracy": (positions_right, n_hidden),
            "parent_accuracy": (parents_right, n_hidden),
            "class_accuracy": ((logits.argmax(dim=1) == labels).sum(), n_trees),
        }


class RunningMeans:
    """Means of measures over batches. The sums stay on the device until they are asked for."""

    def __init__(self) -> None:
        self._sums: Measures = {}

    def add(self, measures: Measures) -> None:
        for name, (total, count) in measures.items():
            total_before, count_before = self._sums.get(name, (0, 0))
            self._sums[name] = total_before + total, count_before + count

    def means(self) -> dict[str, float]:
        """A measure with no terms, as when no word was hidden, has the mean NaN."""
        return {
            name: float(total) / int(count) if count else math.nan
            for name, (total, count) in self._sums.items()
        }


@torch.inference_mode()
def evaluate(network: Network, classes: Sequence[Forest], seed: int) -> dict[str, float]:
    """Loss and accuracies on `classes`, given in the order that the network learned them."""
    device = next(network.parameters()).device
    objective, running = Prediction(network, classes, device), RunningMeans()
    seed %= 2**63  # the generators take no others
    noise = torch.Generator(device).manual_seed(seed)
    for chosen in objective.batches(np.random.default_rng(seed)):
        running.add(objective(chosen, noise)[1])
    return running.means()
