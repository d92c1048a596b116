"""What the words of a construction are told apart by: tags, lemmas, or features such as `Case`."""

from collections.abc import Sequence

import numpy as np

from udshape.analysis.samples.sides import Side
from udshape.errors import UdshapeError, unknown
from udshape.queries.graph import COLUMNS, entries, feature_name, word_feature
from udshape.trees.forest import Forest
from udshape.trees.labels import Labels
from udshape.trees.punctuation import bare_heads

_TAG = ("tag", "upos", "xpos")


def relabelled(forest: Forest, sides: Sequence[Side], labels: Sequence[str]) -> Forest:
    """`forest` holds the `sides`.

    A word's label becomes its tag and each `name=value`, with tabs.
    """
    if {*labels} <= {"tag", forest.tag_column}:
        return forest
    has_tag = bool({"tag", forest.tag_column} & {*labels})
    found = forest.tag_labels if has_tag else Labels.absent(len(forest.heads))
    for label in dict.fromkeys(feature_name(each) for each in labels):
        if label not in ("tag", forest.tag_column):
            values = Labels.concatenate([_values(side, label) for side in sides])
            if not values.known:
                cells = (cell for side in sides for cell in side.corpus.whole.column("feats").names)
                known = {
                    *_TAG,
                    "lemma",
                    "form",
                    *(name for cell in cells for name in entries(cell)),
                }
                raise UdshapeError(unknown("label", label, sorted(known)))
            n = len(values.names)
            used, codes = np.unique(
                found.codes.astype(np.int64) * n + values.codes, return_inverse=True
            )
            found = Labels.of(
                codes, [f"{found.names[k // n]}\t{label}={values.names[k % n]}" for k in used]
            )
    return forest.with_columns(**{forest.tag_column: found})


def _values(side: Side, label: str) -> Labels:
    whole = side.corpus.whole[side.trees]
    column = label if label in COLUMNS else "feats"
    if not (whole.forms if label == "form" else whole.column(column)).known:
        raise UdshapeError(f"{side.corpus.name} has no {label}, so constructions cannot use it")
    values = word_feature(whole, label)
    return values if len(whole.heads) == side.lengths.sum() else values[bare_heads(whole)[0]]


def parts_of(label: str) -> tuple[str, dict[str, str]]:
    """Its tag, and its other values, which are "" where the word has none."""
    tag, *others = label.split("\t")
    return tag, {name: value for name, _, value in (each.partition("=") for each in others)}
