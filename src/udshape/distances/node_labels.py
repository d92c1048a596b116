"""What edit distance takes for a node's label."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from udshape.distances import SHAPE_DISTANCES
from udshape.errors import UdshapeError, unknown
from udshape.trees.features import AFTER, BEFORE, ROOT
from udshape.trees.forest import Forest
from udshape.trees.labels import Labels

LabelKind = Literal["signed", "none", "relations", "tags"]
_CONLLU_COLUMNS = {"relations": "DEPREL", "tags": "UPOS"}


def require_labels(forests: Sequence[Forest], kind: LabelKind) -> None:
    """Refuse an unknown `kind`, and a forest in which no word has a label of that kind."""
    if kind not in get_args(LabelKind):
        raise UdshapeError(unknown("labels", kind, get_args(LabelKind)))
    if kind not in _CONLLU_COLUMNS:
        return
    for forest in forests:
        if len(forest) and not _annotation(forest, kind).known:
            trees = f"The trees of {forest.paths[0]}" if forest.paths[0] else "Some of the trees"
            raise UdshapeError(
                f"{trees} have no {kind} ({_CONLLU_COLUMNS[kind]}). Compare shapes instead: use "
                f"the labels signed, or one of the metrics embedding, {', '.join(SHAPE_DISTANCES)}."
            )


def label_codes(forests: Sequence[Forest], kind: LabelKind) -> list[np.ndarray]:
    """For each forest, one code a word. Across the forests, equal codes mean equal labels."""
    if kind == "signed":
        return [_sides(forest) for forest in forests]
    if kind == "none":
        return [np.zeros(len(forest.heads), np.int32) for forest in forests]
    aligned = Labels.aligned([_annotation(forest, kind) for forest in forests])
    return [labels.codes.astype(np.int32) for labels in aligned]


def _sides(forest: Forest) -> np.ndarray:
    word_numbers = np.arange(len(forest.heads)) - np.repeat(forest.offsets[:-1] - 1, forest.lengths)
    sides = np.where(forest.heads == 0, ROOT, np.where(word_numbers < forest.heads, BEFORE, AFTER))
    return sides.astype(np.int32)


def _annotation(forest: Forest, kind: LabelKind) -> Labels:
    return forest.relation_labels if kind == "relations" else forest.tag_labels
