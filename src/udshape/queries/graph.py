"""A forest as Grew sees it: each sentence's words, after an anchor that heads its root."""

import re
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from udshape.trees.forest import Forest
from udshape.trees.heads import offsets_of
from udshape.trees.labels import BLANKS, Labels, main_relation
from udshape.trees.statistics import levels, word_depths

T = TypeVar("T")
# An edge's features are kept on its dependent, and a sentence's on its anchor, under these marks.
EDGE, META = "edge ", "meta "
LABEL = f"{EDGE}label"
COLUMNS = ("lemma", "upos", "xpos")
FORMS = ("form", "textform")
IN_MISC = "__MISC__"
# Where in a relation, such as SUD's `comp:obl@agent`, each of its further features stands.
EDGE_PARTS = {"2": ":([^@$/]+)", "deep": "@([^$/]+)", "subsem": r"\$([^@/]+)", "type": "/([^@$]+)"}


def entries(cell: str) -> dict[str, str]:
    """Of FEATS or MISC. Grew writes `Number[psor]` as `Number__psor`."""
    pairs = (entry.partition("=") for entry in cell.split("|"))
    return {feature_name(name): value for name, _, value in pairs if value}


def feature_name(name: str) -> str:
    return name.replace("[", "__").removesuffix("]")


def column_of(feature: str) -> tuple[str, ...]:
    """The columns of a forest that a feature is read from."""
    if feature.startswith(META) or feature in FORMS:
        return ()
    return (
        ("deprel",)
        if feature.startswith(EDGE)
        else (feature,)
        if feature in COLUMNS
        else ("feats", "misc")
    )


class Graph:
    """Nodes are numbered through the forest. Sentence `i` has its anchor at `anchors[i]`."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest
        bounds = forest.offsets + np.arange(len(forest) + 1)
        self.anchors, self.ends, self.size = bounds[:-1], bounds[1:], int(bounds[-1])
        self._kept: dict[Hashable, Any] = {}
        self._features: dict[str, Labels] = {}

    def of_nodes(self, of_words: np.ndarray, of_anchors: int = 0) -> np.ndarray:
        return np.insert(of_words, self.forest.offsets[:-1], of_anchors)

    @cached_property
    def heads(self) -> np.ndarray:
        """An anchor's is `size`, which is no node."""
        forest = self.forest
        return self.of_nodes(np.repeat(self.anchors, forest.lengths) + forest.heads, self.size)

    @cached_property
    def trees(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.forest)), self.forest.lengths + 1)

    @cached_property
    def subtrees(self) -> tuple[np.ndarray, np.ndarray]:
        """Each node's place in a walk from the anchor down, and the size of its subtree."""
        heads, sizes = self.heads, np.ones(self.size + 1, np.int64)
        below_anchors = levels(self.of_nodes(word_depths(self.forest) + 1))[1:]
        for level in reversed(below_anchors):
            np.add.at(sizes, heads[level], sizes[level])
        places = np.arange(self.size)
        for level in below_anchors:
            level = level[np.argsort(heads[level], kind="stable")]
            before = offsets_of(sizes[level])[:-1]
            eldest = np.searchsorted(heads[level], heads[level])
            places[level] = places[heads[level]] + 1 + before - before[eldest]
        return places, sizes

    def kept(self, key: Hashable, compute: Callable[..., T]) -> T:
        """Requests that are asked together share most of their conditions."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]

    def feature(self, name: str) -> Labels:
        """One value a node, which is "" where it does not have the feature."""
        if name not in self._features:
            self._features[name] = self._feature(name)
        return self._features[name]

    def _feature(self, name: str) -> Labels:
        if name.startswith(META):
            values = self.forest.keys.get(name.removeprefix(META), np.full(len(self.forest), ""))
            return Labels.of(self.trees, values.tolist())
        labels = word_feature(self.forest, name)
        if name != "form":
            return Labels(self.of_nodes(labels.codes), labels.names)
        codes = self.of_nodes(labels.codes.astype(np.int32), len(labels.names))
        return Labels(codes, (*labels.names, "__0__"))


def word_feature(forest: Forest, name: str) -> Labels:
    if name.startswith(EDGE):
        return forest.relation_labels.renamed(
            lambda label: _part(label or "_", name.removeprefix(EDGE))
        )
    if name in COLUMNS:
        return forest.column(name).renamed(lambda value: "" if value in BLANKS else value)
    if name == "form":
        return forest.forms
    if name == "textform":
        own, joint = Labels.aligned([forest.forms, forest.column("multiword_form")])
        lengths = forest.token_lengths
        codes = np.select(
            [lengths == 1, lengths > 1], [own.codes, joint.codes], np.int64(len(own.names))
        )
        return Labels.of(codes, (*own.names, "_"))
    found = forest.column("feats").renamed(lambda cell: entries(cell).get(name, ""))
    if len(found.names) > 1:
        return found
    name = name.removeprefix(IN_MISC)
    return forest.column("misc").renamed(lambda cell: entries(cell).get(name, ""))


def _part(relation: str, feature: str) -> str:
    if feature in ("label", "1"):
        return relation if feature == "label" else main_relation(relation)
    found = re.search(EDGE_PARTS[feature], relation) if feature in EDGE_PARTS else None
    return found[1] if found else ""
