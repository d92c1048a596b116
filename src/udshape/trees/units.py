"""A corpus's units of evidence, each counted once. docs/statistics.md gives the rules.

Sentences are put in an order that follows from their content, so the names and the order of files
change no result.
"""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from udshape.trees.catalogue import UNITS, Catalogue
from udshape.trees.columns import ALL
from udshape.trees.documents import has_stored_units, order_by_ids
from udshape.trees.groups import ALONE, changes, numbered, split_of
from udshape.trees.hashing import mixed
from udshape.trees.identity import Identity, folded, stored_names

Unit = Literal["document", "file", "block", "sentence"]
_SHORTEST_DISTINCTIVE = 8  # words; shorter sentences are often said again, by anyone
_SMALLEST_SPLIT = 200  # sentences
_NEAR_COPY = 0.75  # of a document's longer sentences


@dataclass(frozen=True)
class Units:
    """`trees` are the places of the sentences that are no copies, and `numbers` has their units.

    Blocks are cut later, from the sentences that take part; here they are only in running order.
    """

    kind: Unit
    trees: np.ndarray
    numbers: np.ndarray


def without_gaps(numbers: np.ndarray) -> np.ndarray:
    """Each number's rank among the distinct ones."""
    if (
        numbers.dtype.kind == "f"
        or not len(numbers)
        or not 0 <= numbers.min() <= numbers.max() < 4 * len(numbers)
    ):
        return np.unique(numbers, return_inverse=True)[1]
    is_used = np.zeros(numbers.max() + 1, bool)
    is_used[numbers] = True
    return (np.cumsum(is_used) - 1)[numbers]


def units_of(sentences: Catalogue) -> Units:
    return sentences.kept("units", lambda: _stored(sentences) or _found(sentences))


def identity_of(sentences: Catalogue) -> Identity:
    return sentences.kept("identity", lambda: Identity.of(sentences))


def with_hashes(sentences: Catalogue) -> Catalogue:
    """So that its groups and other parts need not work them out again."""
    names, hashes = stored_names(sentences), identity_of(sentences).columns
    return replace(sentences, index={names[name]: column for name, column in hashes.items()})


def as_columns(units: Units, n_trees: int) -> dict[str, np.ndarray]:
    """For a stored file: each sentence's unit, or -1 for a copy, and its rank, the copies last."""
    numbers, ranks = np.full(n_trees, -1, np.int32), np.zeros(n_trees, np.int32)
    numbers[units.trees] = units.numbers
    ranks[np.r_[units.trees, np.flatnonzero(numbers < 0)]] = np.arange(n_trees)
    kinds = np.full(n_trees, get_args(Unit).index(units.kind), np.int8)
    return {UNITS: numbers, f"{UNITS} rank": ranks, f"{UNITS} kind": kinds}


def _stored(sentences: Catalogue) -> Units | None:
    if not has_stored_units(sentences):
        return None
    numbers, ranks = (sentences.index[name](ALL) for name in (UNITS, f"{UNITS} rank"))
    [kind], trees = sentences.index[f"{UNITS} kind"](slice(1)), np.zeros(len(ranks), np.int32)
    trees[ranks] = np.arange(len(ranks))
    trees = trees[: np.count_nonzero(numbers >= 0)]
    return Units(get_args(Unit)[kind], trees, numbers[trees])


def _found(sentences: Catalogue) -> Units:
    if not len(sentences):
        return Units("block", *np.zeros((2, 0), np.int32))
    identity, (parts, is_unmarked) = identity_of(sentences), _parts(sentences)
    trees = np.flatnonzero(~_repeated_within(parts, identity)).astype(np.int32)
    trees = trees[~_repeated_parts(without_gaps(parts[trees]), identity[trees])]
    parts, kept = without_gaps(parts[trees]), identity[trees]
    kind, contents = _kind(sentences, trees, parts, is_unmarked[trees]), kept.contents
    parts = np.argsort(np.argsort(_sums(parts, contents), kind="stable"))[parts]
    if kind != "block":
        parts = _near_copies_joined(parts, kept)
        order = _by_content(parts, contents)
    else:
        order = np.argsort(parts, kind="stable")
        by_id = order_by_ids(sentences[trees[order]], parts[order], folded)
        order = order if by_id is None else order[by_id]
    return Units(kind, trees[order], parts[order].astype(np.int32))


def _parts(sentences: Catalogue) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's document, and whether it has none. Those of a file then count as one more."""
    documents, paths = sentences.documents, sentences.paths
    is_unmarked = documents == ""
    return numbered(np.where(is_unmarked, paths, documents))[0], is_unmarked


def _by_content(parts: np.ndarray, contents: np.ndarray) -> np.ndarray:
    """The order by part, then by content, then as read. Stable sorts would be slower."""
    ranks = np.empty(len(parts), np.int64)
    ranks[np.argsort(contents)] = np.arange(len(parts))
    order = np.argsort(parts.astype(np.int64) * len(parts) + ranks)
    is_new = changes(contents[order]) | changes(parts[order])
    tied = np.flatnonzero(~(is_new & np.r_[is_new[1:], True]))
    order[tied] = order[tied][np.lexsort((order[tied], np.cumsum(is_new)[tied]))]
    return order


def _kind(
    sentences: Catalogue, trees: np.ndarray, parts: np.ndarray, is_unmarked: np.ndarray
) -> Unit:
    if not parts.any():
        return "block"
    [document] = sentences.texts("documents")(trees[:1])
    if document.startswith(ALONE) and parts.max() == len(parts) - 1:
        return "sentence"
    paths = sentences.texts("paths")(trees)
    files = numbered(paths)[1]
    are_splits = all(map(split_of, files))
    if is_unmarked.mean() > 0.5:
        if are_splits or len(numbered(paths[is_unmarked])[1]) < 2:
            return "block"
        return "file" if is_unmarked.all() else "document"
    # Some treebanks open each split with a mark, and have no other.
    is_named = "newdocs" in sentences.sentence_columns
    are_whole_splits = are_splits and parts.max() < len(files) <= len(trees) / _SMALLEST_SPLIT
    return "block" if are_whole_splits and not is_named else "document"


def _sums(parts: np.ndarray, values: np.ndarray) -> np.ndarray:
    sums = np.zeros(parts.max(initial=-1) + 1, np.int64)
    np.add.at(sums, parts, values.astype(np.int64, copy=False))
    return sums


def earlier(keys: np.ndarray) -> np.ndarray:
    """For each key, how many equal ones come before it."""
    counts, repeated = np.zeros(len(keys), np.int64), np.flatnonzero(_are_repeated(keys))
    order = repeated[np.argsort(keys[repeated], kind="stable")]
    counts[order] = np.arange(len(order)) - np.searchsorted(keys[order], keys[order])
    return counts


def _are_repeated(keys: np.ndarray) -> np.ndarray:
    """Few are, and a sort that keeps no places finds them several times as fast."""
    ordered = np.sort(keys)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return pd.Series(keys, copy=False).isin(repeated).to_numpy()


def _repeated_within(parts: np.ndarray, identity: Identity) -> np.ndarray:
    """A sentence that comes again under its id, or a whole text that does under any."""
    keys = mixed(identity.contents, parts)
    is_repeated, is_copy = _are_repeated(keys), np.zeros(len(keys), bool)
    is_copy[is_repeated] = earlier(mixed(keys[is_repeated], identity.ids[is_repeated])) > 0
    trees = np.flatnonzero(np.bincount(parts, ~is_repeated)[parts] == 0)
    if identity.has_text and len(trees):
        is_copy[trees] |= _repeated_texts(parts[trees], keys[trees], identity.lengths[trees])
    return is_copy


def _repeated_texts(parts: np.ndarray, keys: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Of parts in which every sentence comes more than once."""
    _, first, inverse, uses = np.unique(keys, True, True, True)
    times = np.zeros(parts.max() + 1, np.int64)
    np.gcd.at(times, parts[first], uses)
    # A few short lines, again and again, are a refrain and no copy.
    is_text = (_sums(parts[first], lengths[first]) >= _SHORTEST_DISTINCTIVE) & (
        times <= np.bincount(parts[first]).clip(2)
    )
    return is_text[parts] & (earlier(keys) >= uses[inverse] // times[parts])


def _repeated_parts(parts: np.ndarray, identity: Identity) -> np.ndarray:
    """Anyone may write a few words again, so a short copy needs the same id or neighbour."""
    contents = identity.contents
    is_copy = earlier(_sums(parts, mixed(contents, identity.ids))) > 0
    if identity.has_text:
        texts, words = _sums(parts, mixed(contents, 0)), _sums(parts, identity.lengths)
        is_telling = (words >= _SHORTEST_DISTINCTIVE) | (np.bincount(parts) > 1)
        is_copy |= is_telling & (earlier(texts) > 0)
        with_next = earlier(mixed(mixed(texts[:-1], 0), texts[1:])) > 0
        with_next &= words[:-1] + words[1:] >= _SHORTEST_DISTINCTIVE
        is_copy |= np.r_[with_next, False] | np.r_[False, with_next]
    return is_copy[parts]


def _near_copies_joined(parts: np.ndarray, identity: Identity) -> np.ndarray:
    """A document that was edited, cut or parsed again is one unit with its original."""
    long = np.flatnonzero((identity.lengths >= _SHORTEST_DISTINCTIVE) & identity.has_text)
    own, letters = parts[long], identity.letters[long]
    sizes = np.bincount(own, minlength=parts.max() + 1)
    shared = np.flatnonzero(_are_repeated(letters))
    own, text = own[shared], without_gaps(letters[shared])
    # Each text is first in the largest document that has it.
    by_size = np.lexsort((own, -sizes[own]))
    home = own[by_size[np.unique(text[by_size], return_index=True)[1]]][text]
    links, n_shared = np.unique(own * len(sizes) + home, return_counts=True)
    copy, original = np.divmod(links, len(sizes))
    is_near = n_shared >= _NEAR_COPY * sizes[copy]
    joined = np.arange(len(sizes))
    joined[copy[is_near]] = original[is_near]
    while (joined != joined[joined]).any():
        joined = joined[joined]
    return without_gaps(joined[parts])


def paired_units(a: Catalogue, b: Catalogue) -> list[Units]:
    """The documents that both corpora have a version of, with one number on both sides."""
    names = sorted({*a.documents} & {*b.documents} - {""})
    number = {name: place for place, name in enumerate(names)}
    sides, sums = [], np.zeros(len(names), np.int64)
    for sentences in (a, b):
        identity, (own, documents) = identity_of(sentences), numbered(sentences.documents)
        parts = np.array([number.get(name, len(names)) for name in documents])[own]
        trees = np.flatnonzero((parts < len(names)) & ~_repeated_within(parts, identity))
        contents = identity.contents
        trees = trees[np.argsort(contents[trees], kind="stable")]
        sides.append((trees, parts[trees]))
        sums += mixed(_sums(parts[trees], contents[trees]), 0)
    is_copy, by_content = earlier(sums) > 0, without_gaps(sums)
    return [
        Units("document", trees[~is_copy[own]], by_content[own[~is_copy[own]]])
        for trees, own in sides
    ]
