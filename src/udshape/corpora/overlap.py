"""Finding the sentences that two corpora both hold, and whether that makes them a pair."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from udshape.corpora.versions import find_versions
from udshape.trees.hashing import distinct, mixed
from udshape.trees.identity import Identity
from udshape.trees.units import earlier

_SHORTEST_EVIDENCE = 4  # words; any two corpora may both have "Thanks !"
_CHANCE_SHARE = 0.1  # of the smaller corpus; texts of one kind repeat signatures and formulas
_REANALYSED_SHARE = 0.01


@dataclass(frozen=True)
class SharedSentences:
    """Tree `first[i]` of one corpus and tree `second[i]` of the other are the same sentence."""

    first: np.ndarray
    second: np.ndarray
    paired: bool
    retokenised: int = 0  # sentences that both have, cut into different words
    reworded: int = 0  # pairs that are versions of one sentence, with other words


def find_shared(a: Identity, b: Identity) -> SharedSentences:
    """docs/statistics.md gives the rules, under "Pairs"."""
    same = _same_sentences(a, b)
    n_found = len(same.first) + same.retokenised
    if not (a.has_text and b.has_text) or n_found == min(len(a), len(b)):
        return same
    if (versions := find_versions(a, b)) is None:
        return same
    ours, theirs = versions
    is_new = a.letters[ours] != b.letters[theirs]
    is_new &= ~np.isin(ours, same.first) & ~np.isin(theirs, same.second)
    if not same.paired and is_new.mean() <= _REANALYSED_SHARE:  # a part of the other corpus
        return same
    first, second = np.r_[same.first, ours[is_new]], np.r_[same.second, theirs[is_new]]
    return SharedSentences(first, second, True, same.retokenised, int(is_new.sum()))


def _same_sentences(a: Identity, b: Identity) -> SharedSentences:
    by_text = a.has_text and b.has_text
    # Without words, only an equal id with an equal tree is evidence.
    evidence = [side.letters if by_text else mixed(side.ids, side.shapes) for side in (a, b)]
    smaller_share, larger_share = _shares_in_common(evidence, [a.lengths, b.lengths])
    if smaller_share < _CHANCE_SHARE:
        if not by_text:
            return SharedSentences(np.zeros(0, np.int64), np.zeros(0, np.int64), paired=False)
        first, second = _match([(mixed(a.ids, a.words), mixed(b.ids, b.words))])
        is_evidence = a.lengths[first] >= _SHORTEST_EVIDENCE
        return SharedSentences(first[is_evidence], second[is_evidence], paired=False)

    # Where a text repeats, its copies are told apart by id, then by tree, then by order.
    x, y = (side.words if by_text else mixed(side.ids, side.lengths) for side in (a, b))
    by_id, by_tree = (
        (mixed(x, a.ids), mixed(y, b.ids)),
        (mixed(x, a.analyses), mixed(y, b.analyses)),
    )
    in_step = np.array_equal(x, y)
    first, second = _match([(x, y)] if in_step else [_both(by_id, by_tree), by_id, by_tree, (x, y)])
    retokenised = 0
    if by_text:
        retokenised = len(_match([(np.delete(a.letters, first), np.delete(b.letters, second))])[0])
        ours, theirs = _respelled(a, b, first, second)
        order = np.argsort(np.r_[first, ours])
        first, second = np.r_[first, ours][order], np.r_[second, theirs][order]
        smaller, larger = sorted([len(a), len(b)])
        smaller_share += len(ours) / smaller
        larger_share += len(ours) / larger

    reanalysed = np.count_nonzero(a.analyses[first] != b.analyses[second])
    if reanalysed > _REANALYSED_SHARE * len(first):
        paired = smaller_share >= 0.5 or not by_text
    else:  # A part that was not annotated anew is set against the rest, and not against itself.
        paired = larger_share >= 1 - _CHANCE_SHARE
    return SharedSentences(first, second, paired and len(first) > 0, retokenised)


def _respelled(
    a: Identity, b: Identity, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Further pairs by id and length, if ids have held so far: tools normalise quotes and such."""
    ours, theirs = np.delete(np.arange(len(a)), first), np.delete(np.arange(len(b)), second)
    x, y = _match([(a.ids[ours], b.ids[theirs])])
    is_respelled = a.letters[ours[x]] != b.letters[theirs[y]]
    ours, theirs = ours[x[is_respelled]], theirs[y[is_respelled]]
    same_length = a.lengths[ours] == b.lengths[theirs]
    ids_hold = np.count_nonzero(a.ids[first] == b.ids[second]) > (1 - _CHANCE_SHARE) * len(first)
    # Unrelated sentences may have the same numbers, but seldom the same lengths too.
    chosen = same_length & ids_hold & (2 * same_length.sum() > len(same_length))
    return ours[chosen], theirs[chosen]


def _both(*keys: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    (x, y), (other_x, other_y) = keys
    return mixed(x, other_x), mixed(y, other_y)


def _shares_in_common(keys: list[np.ndarray], lengths: list[np.ndarray]) -> tuple[float, float]:
    """The distinct sentences that both have, as a share of the smaller and the larger corpus."""
    is_long = [length >= _SHORTEST_EVIDENCE for length in lengths]
    if all(chosen.any() for chosen in is_long):
        keys = [key[chosen] for key, chosen in zip(keys, is_long, strict=True)]
    ours, theirs = map(distinct, keys)
    smaller, larger = sorted([len(ours), len(theirs)])
    n_shared = len(np.intersect1d(ours, theirs, assume_unique=True))
    return n_shared / max(smaller, 1), n_shared / max(larger, 1)


def _match(rounds: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Pair places with equal keys, in order. Each round takes what the earlier ones left."""
    partner = np.full(len(rounds[0][0]), -1)
    is_free = np.ones(len(rounds[0][1]), bool)
    for ours, theirs in rounds:
        shared = np.intersect1d(distinct(ours), distinct(theirs[is_free]), assume_unique=True)
        wanting = np.flatnonzero((partner < 0) & pd.Series(ours, copy=False).isin(shared))
        waiting = np.flatnonzero(is_free & pd.Series(theirs, copy=False).isin(shared))
        # The n-th use of a key on one side goes with its n-th use on the other.
        asked, offered = (mixed(keys, earlier(keys)) for keys in (ours[wanting], theirs[waiting]))
        _, x, y = np.intersect1d(asked, offered, assume_unique=True, return_indices=True)
        partner[wanting[x]], is_free[waiting[y]] = waiting[y], False
    first = np.flatnonzero(partner >= 0)
    return first, partner[first]
