"""The order of sentences by their ids, for files whose sentences were shuffled or sorted."""

import re
from collections import Counter
from os.path import commonprefix

import numpy as np

_PAIRS_LOOKED_AT = 400
_FEWEST_PAIRS = 10
_IN_ORDER = 0.75  # of adjacent ids rise; after a shuffle, half do


def _natural(id_: str) -> str:
    """So that s9 comes before s10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), id_)


def _some(first: np.ndarray, second: np.ndarray) -> list[tuple[int, int]]:
    step = max(len(first) // _PAIRS_LOOKED_AT, 1)
    return list(zip(first[::step].tolist(), second[::step].tolist(), strict=True))


def order_by_ids(ids: np.ndarray, texts: np.ndarray, parts: np.ndarray) -> np.ndarray | None:
    """The places of the trees in the order of their ids, if within `parts` they have lost it."""
    before = np.flatnonzero(parts[1:] == parts[:-1])
    as_read = _some(before, before + 1)
    # Ids of one length are padded already, and may count in letters too.
    key = _natural if len({len(ids[a]) for a, _ in as_read}) > 1 else str
    rises = [key(ids[a]) <= key(ids[b]) for a, b in as_read]
    if len(rises) < _FEWEST_PAIRS or np.mean(rises) >= _IN_ORDER or len(set(ids)) < len(ids) / 2:
        return None
    order = np.argsort(np.array(list(map(key, ids)), object), kind="stable")
    by_id = _some(order[:-1], order[1:])
    # The true order is that in which neighbours share words. Failing that, ids must count up.
    changed = [len(ids[b]) - len(commonprefix([ids[a], ids[b]])) for a, b in by_id]  # noqa: RUF071
    length = np.median([len(ids[b]) for _, b in by_id])
    counts_up = np.median(changed) <= np.clip((length - 1) // 2, 1, 4)
    as_it_is, in_order = _shared_words(texts, as_read), _shared_words(texts, by_id)
    if max(as_it_is, in_order) > 1.5 * min(as_it_is, in_order) + 0.05:
        return order if in_order > as_it_is else None
    return order if counts_up else None


def _shared_words(texts: np.ndarray, pairs: list[tuple[int, int]]) -> float:
    """How many words two sentences have in common, of those that few of the sentences have."""
    words = {tree: set(texts[tree].split("\t")) for pair in pairs for tree in pair}
    uses = Counter(word for own in words.values() for word in own)
    most = max(len(words) // 100, 3)
    return float(np.mean([sum(uses[w] <= most for w in words[a] & words[b]) for a, b in pairs]))
