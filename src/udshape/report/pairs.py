"""Every pair of corpora measured once, for both the matrix and that pair's own conclusion."""

from typing import Any

import numpy as np

from udshape.analysis.comparing.all_pairs import pair_rows
from udshape.analysis.comparing.clusters import dendrogram, joins, square, support_at, with_support
from udshape.analysis.comparing.comparison import described
from udshape.analysis.comparing.corpora import Corpora, Pair
from udshape.analysis.inference.estimates import q_values
from udshape.analysis.samples.sides import Sides, TooFewTrees

# With more pairs than this, the slower checks are made only against the first corpus.
_MOST_CHECKED = 28
_MOST_EXPLAINED = 500


class Pairs:
    """`rows` and `q_values` are in the order of `sides`. One corpus has no pairs."""

    def __init__(self, corpora: Corpora) -> None:
        self.corpora, self.remark = corpora, ""
        self.sides: dict[Pair, Sides] = {}
        if len(corpora.trees) > 1:
            try:
                self.sides = corpora.all_pairs()
            except TooFewTrees as error:
                self.sides = corpora.against_first()
                self.remark = f"Only the pairs with the first corpus are compared. {error}"
        compared = {name for pair in self.sides for name in pair}
        self.names = [name for name in corpora.trees if name in compared or not compared]

        self._measured = corpora.measure(self.sides) if self.sides else []
        self.rows = [
            described(corpora, each, check_length=self.is_checked(each.sides.names))
            for each in self._measured
        ]
        self.q_values = q_values(np.array([row.p_value for row in self.rows])).tolist()

    def is_checked(self, pair: Pair) -> bool:
        """Whether to look for an effect of length, and for unusual sentences."""
        return len(self.sides) <= _MOST_CHECKED or self.names[0] in pair

    def is_explained(self, pair: Pair) -> bool:
        """Whether to list constructions or shapes."""
        return len(self.sides) <= _MOST_EXPLAINED or self.names[0] in pair

    def clusters(self) -> dict[str, Any] | None:
        """The dendrogram. Nodes are numbered as the corpora are, and then as the `joins` are."""
        if len(self.names) < 3 or self.remark:
            return None
        table = pair_rows(self._measured, self.corpora.metric)
        excess, support = square(table, "excess"), square(with_support(table), "support").to_numpy()
        root = dendrogram(excess.to_numpy())
        inner = joins(root)
        number = {leaf: self.names.index(name) for leaf, name in enumerate(excess.index)}
        number |= {node.id: place for place, node in enumerate(inner, len(self.names))}
        return {
            "order": [number[leaf] for leaf in root.pre_order()],
            "joins": [
                {
                    "children": [number[node.left.id], number[node.right.id]],
                    "excess": float(node.dist),
                    "support": support_at(node, support),
                }
                for node in inner
            ],
        }
