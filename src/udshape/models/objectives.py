"""For each objective of a `Recipe`: its network, and the class that trains it."""

import threading
from typing import Any

import torch

from udshape.models.network import Network
from udshape.models.prediction import PaperNetwork, Prediction
from udshape.models.recipe import Recipe
from udshape.models.ted_regression import TedNetwork, TedRegression
from udshape.seeds import seed_for

OBJECTIVES: dict[str, Any] = {"paper": Prediction, "ted": TedRegression}
_NETWORKS: dict[str, Any] = {"paper": PaperNetwork, "ted": TedNetwork}
# Layers draw their first weights from torch's one generator, which all threads share.
_generator_lock = threading.Lock()


def new_network(recipe: Recipe, n_classes: int) -> Network:
    """Its first weights follow from the recipe's seed, and leave the caller's stream alone."""
    with _generator_lock, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed_for(recipe.seed, "weights"))
        return _NETWORKS[recipe.objective](recipe, n_classes)
