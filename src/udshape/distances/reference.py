"""Tree edit distance by the zss library: the paper's method, and the check on ours."""

import zss

from udshape.trees.forest import Forest


def zss_distance(a: Forest, b: Forest, labels: str = "signed") -> int:
    """Between the first trees of `a` and `b`, with `labels` as in `ted_matrix`."""
    roots = _zss_tree(a, labels), _zss_tree(b, labels)
    return int(zss.simple_distance(*roots, label_dist=lambda x, y: int(x != y)))


def _zss_tree(forest: Forest, labels: str) -> zss.Node:
    heads = forest.to_lists()[0]
    if labels == "signed":
        names = [
            "root" if not head else "before" if word < head else "after"
            for word, head in enumerate(heads, 1)
        ]
    else:
        joined = "" if labels == "none" else getattr(forest, labels)[0]
        names = joined.split("\t") if joined else [""] * len(heads)
    # No label may be empty: zss takes that for a missing node, and charges nothing.
    nodes = [zss.Node(f"label {name}") for name in names]
    for node, head in zip(nodes, heads, strict=True):
        if head:
            nodes[head - 1].addkid(node)
    return nodes[heads.index(0)]
