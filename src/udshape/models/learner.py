"""What the training loop asks of a learner, and the learner that torch gives for any model."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from udshape.models.network import Network
from udshape.models.objectives import OBJECTIVES
from udshape.models.prediction import Measures
from udshape.trees.forest import Forest

OptimizerState = dict[int, dict[str, Tensor]]  # for each weight's number, its moments


class Learner(Protocol):
    network: Network

    def batches(self, rng: np.random.Generator) -> list[Any]:
        """The batches of one epoch."""

    def step(self, batch: Any, noise: torch.Generator, rate: float, /) -> Measures:
        """Move the network's weights along a batch's clipped gradient."""

    def optimizer_states(self) -> list[OptimizerState]: ...

    def restore_optimizers(self, states: list[OptimizerState]) -> None: ...


class TorchLearner:
    def __init__(self, network: Network, classes: Sequence[Forest], device: torch.device) -> None:
        self.network = network.to(device)
        self._objective = OBJECTIVES[network.recipe.objective](network, classes, device)
        self._optimizers = self._objective.optimizers()

    def batches(self, rng: np.random.Generator) -> list[Any]:
        return self._objective.batches(rng)

    def step(self, batch: Any, noise: torch.Generator, rate: float) -> Measures:
        loss, measures = self._objective(batch, noise)
        self.network.zero_grad()
        loss.backward()
        clip_norm = self.network.recipe.training.clip_norm
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), clip_norm, foreach=True)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
        return measures

    def optimizer_states(self) -> list[OptimizerState]:
        return [optimizer.state_dict()["state"] for optimizer in self._optimizers]

    def restore_optimizers(self, states: list[OptimizerState]) -> None:
        for optimizer, state in zip(self._optimizers, states, strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
