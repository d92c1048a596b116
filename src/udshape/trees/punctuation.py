"""Trees without their punctuation."""

import re
from dataclasses import replace
from functools import partial
from itertools import compress, pairwise
from typing import TypeVar

import numpy as np

from udshape.errors import UdshapeError
from udshape.progress import log
from udshape.trees.catalogue import Catalogue
from udshape.trees.columns import Lazy, mapped, only, overlaid
from udshape.trees.forest import Forest
from udshape.trees.heads import head_places, offsets_of
from udshape.trees.parts import spans, sums_by_tree

S = TypeVar("S", Forest, Catalogue)
# UD's and spaCy's tags, the Penn Treebank's, and Prague's positional ones.
_TAGS = re.compile(r"""PUNCT|SPACE|[.,:()"]|``|''|-[LR][RCS]B-|HYPH|NFP|Z[:#].*""")
_RELATIONS = re.compile(r"(?i:punct)|P|Aux[KXG](_.*)?")


def without_punctuation(trees: S, name: str) -> S:
    """Drop each word whose tag or relation marks punctuation, unless it is the root.

    Its dependents go to its own head. Every sentence stays, in its place.
    """
    whole = Catalogue.of(trees)
    if not (whole.known(whole.tag_column) or whole.known("deprel")):
        raise UdshapeError(f"{name} has no tags or relations, so its punctuation is unknown")
    bare = (
        bare_trees(trees)
        if isinstance(trees, Forest)
        else trees.rewritten(lambda part, _: bare_trees(part))
    )
    if np.array_equal(bare.lengths, trees.lengths):
        log.warning(
            f"{name}: no punctuation was dropped, since no word has a tag or relation that marks "
            "it in UD, the Penn Treebank or the Prague treebanks"
        )
    return bare


def word_counts(trees: Forest | Catalogue) -> np.ndarray:
    """Each tree's words without its punctuation."""
    if isinstance(trees, Catalogue):
        return trees.kept("words", lambda: trees.for_each(word_counts).astype(np.int32))
    return trees.lengths - sums_by_tree(is_punctuation(trees), trees.offsets)


def bare_heads(forest: Forest) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which words are kept, and their heads and offsets."""
    kept = (forest.heads == 0) | ~is_punctuation(forest)
    heads = [_kept_heads(span.shapes(forest), kept[span.words]) for span in spans(forest.offsets)]
    return kept, np.concatenate(heads), offsets_of(sums_by_tree(kept, forest.offsets))


def _kept_heads(forest: Forest, kept: np.ndarray) -> np.ndarray:
    head = head_places(forest.heads, forest.offsets)
    while not kept[head].all():
        head = np.where(kept[head], head, head[head])
    new_place = offsets_of(kept)
    offsets = new_place[forest.offsets]
    heads = np.where(forest.heads == 0, 0, new_place[head] - offsets[forest.tree_of_word()] + 1)
    return heads[kept].astype(np.int16)


def bare_trees(forest: Forest) -> Forest:
    kept, heads, offsets = bare_heads(forest)
    if kept.all():
        return forest
    labels = [name for name in forest.word_columns if name in ("upos", "xpos", "deprel")]
    return replace(
        forest,
        heads=heads,
        offsets=offsets,
        word_columns=mapped(only(forest.word_columns, labels), lambda each: each[kept]),
        sentence_columns=overlaid(
            forest.sentence_columns, Lazy({"words": partial(_kept_words, forest, kept)})
        ),
    )


def _kept_words(forest: Forest, kept: np.ndarray) -> np.ndarray:
    words = []
    for span in spans(forest.offsets):
        flags, bounds = kept[span.words].tolist(), pairwise(span.offsets.tolist())
        words += [
            "\t".join(compress(text.split("\t"), flags[start:end]))
            for text, (start, end) in zip(forest.words[span.trees], bounds, strict=True)
        ]
    return np.array(words, object)


def is_punctuation(forest: Forest) -> np.ndarray:
    """By its labels or, in a sentence that has none, by its characters."""
    tags, relations = forest.tag_labels, forest.relation_labels
    found = tags.where(lambda tag: bool(_TAGS.fullmatch(tag)))
    found |= relations.where(lambda relation: bool(_RELATIONS.fullmatch(relation)))
    firsts = forest.offsets[:-1]
    if (tags[firsts].is_blank & relations[firsts].is_blank).any():
        is_bare = np.logical_and.reduceat(tags.is_blank & relations.is_blank, firsts)
        is_mark = forest.forms.where(lambda form: not re.search(r"\w", form))
        found |= is_mark & np.repeat(is_bare, forest.lengths)
    if "Z" not in tags.names:
        return found
    # Prague's Z is punctuation, but in the tagsets of Spanish and Catalan it is a number.
    doubtful = np.flatnonzero(forest.tag_labels.where(lambda tag: tag == "Z") & ~found)
    for place, tree in zip(
        doubtful, np.searchsorted(forest.offsets, doubtful, "right") - 1, strict=True
    ):
        if forest.words[tree]:
            word = forest.words[tree].split("\t")[place - forest.offsets[tree]]
            found[place] = not re.search(r"\w", word)
    return found
