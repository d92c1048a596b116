"""Versions of one text whose words differ a little, such as a learner's and its correction."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from udshape.trees.forest import Forest
from udshape.trees.hashing import distinct, hashes, mixed
from udshape.trees.identity import Identity, folded

Pairs = tuple[np.ndarray, np.ndarray]

_ALIKE, _RELATED = 0.7, 0.4  # Dice's coefficient of two sentences' words
_LOOKED_AT = 200
_IN_ORDER = 0.9


def _dice(a: Identity, b: Identity, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    shared = (
        (Counter(x.split("\t")) & Counter(y.split("\t"))).total()
        for x, y in zip(a.written(first), b.written(second), strict=True)
    )
    return 2 * np.fromiter(shared, float) / (a.lengths[first] + b.lengths[second])


def find_versions(a: Identity, b: Identity) -> Pairs | None:
    """The places of sentences and their versions, if half of the smaller corpus has one."""
    for first, second in _alignments(a, b):
        some = slice(None, None, max(len(first) // _LOOKED_AT, 1))
        # Formulaic texts are alike under any alignment, so one that is off by one is the control.
        n_alike, by_chance = (
            len(first) * np.mean(_dice(a, b, first[some], theirs[some]) >= _ALIKE)
            for theirs in (second, np.roll(second, 1))
        )
        if n_alike - by_chance >= min(len(a), len(b)) / 2:
            is_related = _dice(a, b, first, second) >= _RELATED
            return first[is_related], second[is_related]
    return None


def _alignments(a: Identity, b: Identity) -> Iterator[Pairs]:
    """By id, by place, and by rare pairs of words."""
    if len(np.intersect1d(distinct(a.ids), distinct(b.ids), assume_unique=True)):
        yield np.intersect1d(a.ids, b.ids, return_indices=True)[1:]
    if len(a) == len(b):
        yield np.arange(len(a)), np.arange(len(b))
    # A few sentences show cheaply whether it is worth looking for all.
    few, many = sorted((a, b), key=len)
    if len(many) <= 2 * len(few):
        step = max(len(few) // _LOOKED_AT, 1)
        if _by_rare_words(a, b, step) is not None and (found := _by_rare_words(a, b, 1)):
            yield found


def _by_rare_words(a: Identity, b: Identity, step: int) -> Pairs | None:
    """For every `step`-th sentence of `a`, the one of `b` that has most of its rare word pairs."""
    wanted = None if step == 1 else _bigrams(a.sentences[::step].forest)[0]
    (our_keys, ours), (their_keys, theirs) = (_rare_bigrams(each, wanted) for each in (a, b))
    our_keys, ours = our_keys[ours % step == 0], ours[ours % step == 0]
    is_shared = np.append(their_keys, 0)[np.searchsorted(their_keys, our_keys)] == our_keys
    theirs = theirs[np.searchsorted(their_keys, our_keys[is_shared])]
    links, votes = np.unique(ours[is_shared] * len(b) + theirs, return_counts=True)
    first, second = np.divmod(links[np.argsort(-votes, kind="stable")], len(b))
    best = np.unique(first, return_index=True)[1]
    first, second = first[best], second[best]
    is_alike = _dice(a, b, first, second) >= _RELATED
    first, second = first[is_alike], second[is_alike]
    # Versions keep their order, which sentences that are alike by chance do not.
    if len(first) < max(len(a) / step / 4, 2) or np.mean(np.diff(second) > 0) < _IN_ORDER:
        return None
    once = np.sort(np.unique(second, return_index=True)[1])
    return first[once], second[once]


def _rare_bigrams(identity: Identity, wanted: np.ndarray | None) -> Pairs:
    """The pairs of adjacent words that occur once, sorted, and the sentence of each.

    With `wanted`, all other pairs are passed over.
    """

    def of_part(part: Forest, trees: slice) -> Pairs:
        keys, own = _bigrams(part)
        if wanted is not None:
            kept = np.flatnonzero(pd.Series(keys, copy=False).isin(wanted))
            # Two uses are enough to show that a pair is not rare.
            kept = kept[pd.Series(kept).groupby(keys[kept]).cumcount() < 2]
            keys, own = keys[kept], own[kept]
        return keys, (own + trees.start).astype(np.int32)

    parts = identity.sentences.map(of_part, "Looking for versions")
    keys, sentences = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys)
    keys.sort()
    differs = np.r_[True, keys[1:] != keys[:-1], True]
    is_once = (differs[1:] & differs[:-1])[: len(keys)]
    return keys[is_once], sentences[order[is_once]].astype(np.int64)


def _bigrams(forest: Forest) -> Pairs:
    """A hash of each pair of adjacent words, and its sentence."""
    words = hashes(folded(forest.forms.names)).take(forest.forms.codes)
    sentence = forest.tree_of_word()
    within = sentence[1:] == sentence[:-1]
    return mixed(words[:-1], words[1:])[within], sentence[1:][within]
