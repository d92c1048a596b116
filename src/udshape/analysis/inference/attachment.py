"""How far two analyses of the same sentences agree, with the reference as gold."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from udshape.analysis.inference.estimates import degrees_of_freedom, margin_of
from udshape.analysis.samples.sides import Sides
from udshape.trees.forest import Forest
from udshape.trees.labels import Labels

_N_CONFUSIONS = 10
_N_FARTHEST = 10


@dataclass(frozen=True)
class Confusion:
    """Words whose relation `gold` became `parsed`; `share` is their part of all with `gold`."""

    gold: str
    parsed: str
    count: int
    share: float


@dataclass(frozen=True)
class Misparse:
    """A sentence of the other corpus. In `text`, the words with a wrong head are in brackets."""

    sentence_id: str
    path: str
    line: int
    text: str
    wrong_heads: int
    length: int


@dataclass(frozen=True, kw_only=True)
class Attachment:
    """Percentages with 95% intervals. None without pairs, and LAS also without relations."""

    uas: float | None = None
    uas_low: float | None = None
    uas_high: float | None = None
    las: float | None = None
    las_low: float | None = None
    las_high: float | None = None
    confusions: list[Confusion] = field(default_factory=list)
    farthest: list[Misparse] = field(default_factory=list)


def attachment(sides: Sides) -> Attachment:
    """As the CoNLL 2018 scorer counts: every word of every pair, and relations less subtypes."""
    if not sides.aligned or sides.shared.reworded:
        return Attachment()
    sides = sides.as_read()
    units, forests = sides.first.units, [side.corpus.whole[side.trees] for side in sides.both]
    gold, parsed = forests[::-1] if sides.swapped else forests
    uas = _with_interval(words_right(gold, parsed), gold.lengths, units)
    las: tuple[float | None, ...] = (None, None, None)
    confusions = []
    if gold.relation_labels.known and parsed.relation_labels.known:
        ours, theirs = Labels.aligned(
            [f.relation_labels.without_subtypes() for f in (gold, parsed)]
        )
        las = _with_interval(
            words_right(gold, parsed, ours.codes == theirs.codes), gold.lengths, units
        )
        confusions = _confusions(ours, theirs)
    return Attachment(
        uas=uas[0],
        uas_low=uas[1],
        uas_high=uas[2],
        las=las[0],
        las_low=las[1],
        las_high=las[2],
        confusions=confusions,
        farthest=_farthest(parsed, gold.heads != parsed.heads),
    )


def words_right(
    gold: Forest, parsed: Forest, relation_right: np.ndarray | bool = True
) -> np.ndarray:
    """For each sentence of two aligned forests, how many words have the gold head."""
    is_right = (gold.heads == parsed.heads) & relation_right
    return np.add.reduceat(is_right, gold.offsets[:-1], dtype=np.int64)


def attachment_score(n_right: np.ndarray, lengths: np.ndarray) -> float:
    """In percent of all words, punctuation included."""
    return float(100 * (n_right.sum() / lengths.sum()))


def _with_interval(
    n_right: np.ndarray, lengths: np.ndarray, units: np.ndarray
) -> tuple[float, float, float]:
    words, right = np.bincount(units, lengths), np.bincount(units, n_right)
    score, freedom = attachment_score(right, words), degrees_of_freedom(words)
    residuals = 100 * right - score * words
    margin = margin_of(
        np.sqrt((residuals**2).sum() * (freedom + 1) / freedom) / words.sum(), freedom
    )
    low, high = np.clip([score - margin, score + margin], 0, 100).tolist()
    return score, low, high


def _confusions(gold: Labels, parsed: Labels) -> list[Confusion]:
    wrong, totals = gold.codes != parsed.codes, np.bincount(gold.codes)
    pairs = Counter(zip(gold.codes[wrong].tolist(), parsed.codes[wrong].tolist(), strict=True))
    return [
        Confusion(gold.names[ours], parsed.names[theirs], count, float(count / totals[ours]))
        for (ours, theirs), count in pairs.most_common(_N_CONFUSIONS)
    ]


def _farthest(parsed: Forest, is_wrong: np.ndarray) -> list[Misparse]:
    n_wrong, found = np.add.reduceat(is_wrong, parsed.offsets[:-1], dtype=np.int64), []
    for tree in np.lexsort((parsed.lengths, -n_wrong))[:_N_FARTHEST]:
        if n_wrong[tree]:
            words = np.flatnonzero(is_wrong[parsed.offsets[tree] : parsed.offsets[tree + 1]])
            where = parsed.ids[tree], parsed.paths[tree], int(parsed.lines[tree])
            text = parsed.text(tree, words.tolist())
            found.append(Misparse(*where, text, len(words), int(parsed.lengths[tree])))
    return found
