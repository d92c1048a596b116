"""The Child-Sum TreeLSTM baseline of Tai, Socher and Manning (2015)."""

import torch
from torch import Tensor, nn

from udshape.models.batches import Batch
from udshape.models.recipe import Recipe
from udshape.trees.features import DEPTH, PARENT


class TreeLstm(nn.Module):
    """One pass from the leaves up. All the nodes at one depth in a batch are one step."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.from_node = nn.Linear(recipe.H, 4 * recipe.H)  # input, output, update, forget
        self.from_children = nn.Linear(recipe.H, 3 * recipe.H, bias=False)
        self.forget_from_child = nn.Linear(recipe.H, recipe.H, bias=False)

    def forward(self, states: Tensor, batch: Batch) -> Tensor:
        n_trees, n_words, width = states.shape
        device = states.device
        tree_starts = torch.arange(n_trees, device=device)[:, None] * n_words
        heads = (tree_starts + batch.features[..., PARENT]).flatten()
        depths = batch.features[..., DEPTH].flatten()  # padding counts as childless roots

        # Sort all nodes by depth. `place` undoes that order, and `sizes` counts each level.
        order = depths.argsort(stable=True)
        place = order.argsort()
        sizes = depths.bincount().tolist()
        starts = torch.tensor([0, *sizes], device=device).cumsum(0)
        # Where each node's head is within the level above.
        head_places = (place[heads] - starts[depths - 1])[order].split(sizes)
        inputs = self.from_node(states.flatten(0, 1)[order]).split(sizes)

        levels: list[Tensor] = []
        cell = states.new_zeros(0, width)
        for depth in reversed(range(len(sizes))):
            gates, forget = inputs[depth].split([3 * width, width], dim=1)
            zeros = kept = states.new_zeros(sizes[depth], width)
            if levels:
                children, head = levels[-1], head_places[depth + 1]
                gates = gates + self.from_children(zeros.index_add(0, head, children))
                forget = torch.sigmoid(
                    forget.index_select(0, head) + self.forget_from_child(children)
                )
                kept = zeros.index_add(0, head, forget * cell)
            input_gate, output_gate, update = gates.chunk(3, dim=1)
            cell = input_gate.sigmoid() * update.tanh() + kept
            levels.append(output_gate.sigmoid() * cell.tanh())
        return torch.cat(levels[::-1]).index_select(0, place).view_as(states)
