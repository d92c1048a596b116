"""Tree edit distance by the zss library: the paper's method, and the check on ours."""

import zss

from udshape.trees.forest import Forest


def zss_distance(a: Forest, b: Forest, labels: str = "signed") -> int:
    """Between the first trees of `a` and `b`."""
    roots = (_zss_tree(forest.to_lists()[0], labels == "signed") for forest in (a, b))
    return int(zss.simple_distance(*roots, label_dist=lambda x, y: int(x != y)))


def _zss_tree(heads: list[int], signed: bool) -> zss.Node:
    # No label is empty: zss takes that for a missing node, and charges nothing.
    sides = [
        "root" if not head else "before" if word < head else "after"
        for word, head in enumerate(heads, 1)
    ]
    nodes = [zss.Node(side if signed else "word") for side in sides]
    for node, head in zip(nodes, heads, strict=True):
        if head:
            nodes[head - 1].addkid(node)
    return nodes[heads.index(0)]
