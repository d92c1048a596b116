"""Finding the sentences that two corpora both hold, and whether that makes them a pair."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from udshape.trees.forest import Forest, has_words

_SHORTEST_EVIDENCE = 4  # words; any two corpora may both have "Thanks !"
_CHANCE_SHARE = 0.1  # of the smaller corpus; texts of one kind repeat signatures and formulas
_REANALYSED_SHARE = 0.01


def _hashes(values: Iterable[Hashable]) -> np.ndarray:
    """They hold within one process only, so nothing may depend on their order."""
    return np.fromiter(map(hash, values), np.int64)


@dataclass(frozen=True)
class Identity:
    """For each sentence, hashes of what it can be recognised by."""

    lengths: np.ndarray
    ids: np.ndarray
    words: np.ndarray
    letters: np.ndarray  # the text, however it is cut into words
    shapes: np.ndarray
    analyses: np.ndarray  # heads, tags and relations
    has_text: bool  # false where the words are blanks or placeholders

    @classmethod
    def of(cls, forest: Forest) -> Identity:
        shapes = _hashes(forest.shapes())
        analyses = shapes.copy()
        position = np.arange(len(forest.heads)) - np.repeat(forest.offsets[:-1], forest.lengths)
        for salt, labels in enumerate((forest.tag_labels, forest.relation_labels)):
            by_word = _hashes((salt, name) for name in labels.names)[labels.codes]
            np.add.at(analyses, forest.tree_of_word(), by_word * (2 * position + 1))
        # Placeholders such as w1, w2, w3 give one text for each length.
        texts = set(filter(has_words, forest.words))
        has_text = len(texts) > len(np.unique(forest.lengths))
        letters = _hashes("".join(words.casefold().split()) for words in forest.words)
        ids, words = _hashes(forest.ids), _hashes(map(str.casefold, forest.words))
        return cls(forest.lengths, ids, words, letters, shapes, analyses, has_text)


@dataclass(frozen=True)
class SharedSentences:
    """Tree `first[i]` of one corpus and tree `second[i]` of the other are the same sentence."""

    first: np.ndarray
    second: np.ndarray
    paired: bool
    retokenised: int = 0  # sentences that both have, cut into different words


def find_shared(a: Identity, b: Identity) -> SharedSentences:
    """docs/method.md gives the rules, under "Pairs"."""
    by_text = a.has_text and b.has_text
    # Without words, only an equal id with an equal tree is evidence.
    evidence = [side.letters if by_text else _mixed(side.ids, side.shapes) for side in (a, b)]
    smaller_share, larger_share = _shares_in_common(evidence, [a.lengths, b.lengths])
    if smaller_share < _CHANCE_SHARE:
        if not by_text:
            return SharedSentences(np.zeros(0, np.int64), np.zeros(0, np.int64), paired=False)
        first, second = _match([(_mixed(a.ids, a.words), _mixed(b.ids, b.words))])
        is_evidence = a.lengths[first] >= _SHORTEST_EVIDENCE
        return SharedSentences(first[is_evidence], second[is_evidence], paired=False)

    # Where a text repeats, its copies are told apart by id, then by tree, then by order.
    x, y = (side.words if by_text else _mixed(side.ids, side.lengths) for side in (a, b))
    by_id, by_tree = (
        (_mixed(x, a.ids), _mixed(y, b.ids)),
        (_mixed(x, a.analyses), _mixed(y, b.analyses)),
    )
    in_step = np.array_equal(x, y)
    first, second = _match([(x, y)] if in_step else [_both(by_id, by_tree), by_id, by_tree, (x, y)])
    retokenised = 0
    if by_text:
        retokenised = len(_match([(np.delete(a.letters, first), np.delete(b.letters, second))])[0])
        ours, theirs = _respelled(a, b, first, second)
        order = np.argsort(np.r_[first, ours])
        first, second = np.r_[first, ours][order], np.r_[second, theirs][order]
        smaller, larger = sorted([len(a.ids), len(b.ids)])
        smaller_share += len(ours) / smaller
        larger_share += len(ours) / larger

    reanalysed = np.count_nonzero(a.analyses[first] != b.analyses[second])
    if reanalysed > _REANALYSED_SHARE * len(first):
        paired = smaller_share >= 0.5 or not by_text
    else:  # A copy, unless it is a small part, such as one of a treebank's own splits.
        paired = smaller_share >= 1 - _CHANCE_SHARE and larger_share >= 0.5
    return SharedSentences(first, second, paired and len(first) > 0, retokenised)


def _respelled(
    a: Identity, b: Identity, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Further pairs by id and length, if ids have held so far: tools normalise quotes and such."""
    ours, theirs = np.delete(np.arange(len(a.ids)), first), np.delete(np.arange(len(b.ids)), second)
    x, y = _match([(a.ids[ours], b.ids[theirs])])
    is_respelled = a.letters[ours[x]] != b.letters[theirs[y]]
    ours, theirs = ours[x[is_respelled]], theirs[y[is_respelled]]
    same_length = a.lengths[ours] == b.lengths[theirs]
    ids_hold = np.count_nonzero(a.ids[first] == b.ids[second]) > (1 - _CHANCE_SHARE) * len(first)
    # Unrelated sentences may have the same numbers, but seldom the same lengths too.
    chosen = same_length & ids_hold & (2 * same_length.sum() > len(same_length))
    return ours[chosen], theirs[chosen]


def _mixed(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return x * 1_000_003 + y


def _both(*keys: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    (x, y), (other_x, other_y) = keys
    return _mixed(x, other_x), _mixed(y, other_y)


def _shares_in_common(keys: list[np.ndarray], lengths: list[np.ndarray]) -> tuple[float, float]:
    """The distinct sentences that both have, as a share of the smaller and the larger corpus."""
    is_long = [length >= _SHORTEST_EVIDENCE for length in lengths]
    if all(chosen.any() for chosen in is_long):
        keys = [key[chosen] for key, chosen in zip(keys, is_long, strict=True)]
    ours, theirs = (set(key.tolist()) for key in keys)
    smaller, larger = sorted([len(ours), len(theirs)])
    return len(ours & theirs) / max(smaller, 1), len(ours & theirs) / max(larger, 1)


def _match(rounds: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Pair places with equal keys, in order. Each round takes what the earlier ones left."""
    partner = np.full(len(rounds[0][0]), -1)
    is_free = np.ones(len(rounds[0][1]), bool)
    for ours, theirs in rounds:
        wanting = np.flatnonzero((partner < 0) & np.isin(ours, theirs[is_free]))
        waiting = defaultdict(list)
        for place in np.flatnonzero(is_free & np.isin(theirs, ours[wanting]))[::-1].tolist():
            waiting[theirs[place]].append(place)
        for place in wanting.tolist():
            if candidates := waiting[ours[place]]:
                partner[place] = candidates.pop()
                is_free[partner[place]] = False
    first = np.flatnonzero(partner >= 0)
    return first, partner[first]
