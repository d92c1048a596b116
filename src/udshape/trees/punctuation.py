"""Trees without their punctuation."""

from dataclasses import replace
from itertools import compress

import numpy as np

from udshape.errors import UdshapeError
from udshape.trees.forest import Forest
from udshape.trees.heads import head_places, offsets_of


def without_punctuation(forest: Forest, name: str) -> Forest:
    """Drop each word with the tag PUNCT or the relation punct, unless it is the root.

    Its dependents go to its own head. Every sentence stays, in its place.
    """
    if not (forest.tag_labels.known or forest.relation_labels.known):
        raise UdshapeError(f"{name} has no tags or relations, so its punctuation is unknown")
    is_punctuation = forest.tag_labels.where(lambda tag: tag == "PUNCT")
    is_punctuation |= forest.relation_labels.where(lambda relation: relation.lower() == "punct")
    is_root = forest.heads == 0
    kept = is_root | ~is_punctuation

    head = head_places(forest.heads, forest.offsets)
    while not kept[head].all():
        head = np.where(kept[head], head, head[head])
    new_place = offsets_of(kept)
    offsets = new_place[forest.offsets]
    heads = np.where(is_root, 0, new_place[head] - offsets[forest.tree_of_word()] + 1)

    flags = kept.tolist()
    words = [
        "\t".join(compress(text.split("\t"), flags[start:end]))
        for text, start, end in zip(forest.words, forest.offsets, forest.offsets[1:], strict=False)
    ]
    return replace(
        forest,
        heads=heads[kept].astype(np.int16),
        offsets=offsets,
        tag_labels=forest.tag_labels[kept],
        relation_labels=forest.relation_labels[kept],
        words=np.array(words, object),
    )
