"""Each sentence's document, and the comments that hold for a whole document or paragraph."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from os.path import commonprefix
from typing import TypeVar

import numpy as np

from udshape.parallel import Once
from udshape.trees.catalogue import UNITS, Catalogue
from udshape.trees.columns import ALL, chosen, coded, deferred, has_values, slices
from udshape.trees.forest import Forest
from udshape.trees.groups import (
    ALONE,
    blanks,
    changes,
    file_names,
    grouped,
    is_matched,
    numbered,
    numbered_pairs,
    short_names,
)
from udshape.trees.sentences import Sentences, Texts, compact

S = TypeVar("S", Forest, Catalogue)
_PAIRS_LOOKED_AT = 400
_FEWEST_PAIRS = 10
_IN_ORDER = 0.75  # of adjacent ids rise; after a shuffle, half do

Spelling = Callable[[Iterable[str]], Iterable[str]]


def gather(chunks: Iterable[Forest], documents: str | None = None) -> Forest:
    """The pieces of a stream as one corpus in memory."""
    return with_documents(settled(Forest.concatenate(list(chunks))), documents)


def catalogued(chunks: Iterable[Forest], threads: int | None = None) -> Catalogue:
    """The same for a corpus of any size. One that was stored whole is settled already."""
    found = Catalogue.shelved(chunks, threads)
    return found if has_stored_units(found) else settled(found.with_files_apart())


def has_stored_units(catalogue: Catalogue) -> bool:
    """They hold for one file, whose sentences are numbered through. Several files start anew."""
    if (ranks := catalogue.index.get(f"{UNITS} rank")) is None:
        return False
    return catalogue.kept("ranks", lambda: int(ranks(ALL).max()) == len(catalogue) - 1)


def settled(sentences: S) -> S:
    """With what only the whole can tell."""
    return _with_paragraph_comments(_with_document_comments(_after_a_shuffle(sentences)))


def with_documents(sentences: S, selector: str | None) -> S:
    """Take the documents from `KEY`, from `KEY=PATTERN` or, with "none", one for each sentence.

    Equal values are one document, in whichever files they stand.
    """
    if selector is None:
        return sentences
    if "newdocs" not in sentences.sentence_columns:
        sentences = sentences.with_columns(newdocs=sentences.texts("documents"))
    if str(selector).strip().lower() == "none":
        alone = [f"{ALONE}{number + 1}" for number in range(len(sentences))]
        return sentences.with_columns(documents=np.array(alone, object))
    keys = sentences.key_columns
    documents = grouped(keys, selector)
    # A key that stands only where a document starts holds until it next stands, in that file.
    has_key = is_matched(keys, selector.partition("=")[0])
    documents = documents[_latest(has_key | changes(sentences.paths))]
    return _with_document_comments(sentences.with_columns(documents=compact(documents)))


def paired_by(sentences: S, selector: str | None) -> S:
    """The values that pair corpora take the place of the documents, which `own_documents` keeps."""
    if selector is None:
        return sentences
    return with_documents(sentences.with_columns(own_documents=own_documents(sentences)), selector)


def own_documents(sentences: Sentences) -> np.ndarray:
    """Each tree's document as results name it, whatever pairs the corpora; "" if it is in none."""
    columns = sentences.sentence_columns
    return columns["own_documents" if "own_documents" in columns else "documents"]


def documents_or_files(sentences: Sentences) -> np.ndarray:
    """The same, with a file for a document that is not marked, or its part in each of its pairs."""
    names = own_documents(sentences).copy()
    is_unmarked = names == ""
    files = file_names(sentences.paths)[is_unmarked]
    numbers, parts = numbered_pairs(files, sentences.documents[is_unmarked])
    n_parts = Counter(file for file, _ in parts)
    of_parts = [f"{file} ({pair})" if pair and n_parts[file] > 1 else file for file, pair in parts]
    names[is_unmarked] = np.array(of_parts, object)[numbers]
    return names


def with_short_paths(corpora: Mapping[str, S]) -> dict[str, S]:
    """For results that are passed on, where the folders of someone's machine have no place."""
    own = {name: numbered(each.paths) for name, each in corpora.items()}
    lost = [sentence.path for each in corpora.values() for sentence in each.rejected]
    short = short_names([path for _, paths in own.values() for path in paths] + lost)
    found = {}
    for name, (numbers, paths) in own.items():
        names = np.array([short[path] for path in paths], object)
        column = coded(names, numbers.astype(np.min_scalar_type(len(names))))
        rejected = [replace(each, path=short[each.path]) for each in corpora[name].rejected]
        found[name] = replace(corpora[name].with_columns(paths=column), rejected=rejected)
    return found


def _latest(is_start: np.ndarray) -> np.ndarray:
    """For each place, the last start at or before it."""
    return np.maximum.accumulate(np.where(is_start, np.arange(len(is_start)), 0))


def _after_a_shuffle(sentences: S) -> S:
    """A `# newdoc` line travels with its sentence. Its document is those that follow it by id."""
    marked, paths = sentences.documents, sentences.paths
    if not any(marked):
        return sentences
    starts = changes(marked)
    opens = starts.copy()
    opens[starts] = marked[starts] != ""
    # Documents that come back again and again are named in every row, as in a table.
    if opens.sum() > 1.5 * len(set(marked[starts])):
        return sentences
    if (order := order_by_ids(sentences, np.cumsum(starts | changes(paths)))) is None:
        return sentences
    documents = blanks(len(sentences))
    documents[order] = np.where(opens, marked, "")[order][_latest(opens[order])]
    return sentences.with_columns(documents=documents)


class _Documents:
    """Each sentence's `number` of document, and each document's `first` sentence."""

    def __init__(self, sentences: Sentences) -> None:
        number, names = numbered(sentences.documents)
        starts = np.flatnonzero(changes(number))
        self.first = starts[np.unique(number[starts], return_index=True)[1]]
        if len(starts) > len(names):  # scattered, so the first may stand anywhere
            by_id = order_by_ids(sentences, numbered(sentences.paths)[0])
            if by_id is not None:
                self.first = by_id[np.unique(number[by_id], return_index=True)[1]]
        self.number, self.is_unknown = number.astype(np.int32), np.array(names, object) == ""
        self.is_later = ~self.is_unknown[number]
        self.is_later[self.first] = False
        place = {name: n for n, name in enumerate(names) if name} if sentences.rejected else {}
        lost = [each for each in sentences.rejected if each.document in place]
        lines = sentences.texts("lines")(self.first[[place[each.document] for each in lost]])
        self.lost_openings = [
            (place[each.document], each.comments)
            for each, line in zip(lost, lines, strict=True)
            if each.line < line
        ]

    def spread(self, key: str, values: Texts) -> Texts:
        if self.is_unknown.all() or has_values(values, self.is_later):
            return values
        of_document = values(self.first)
        for place, comments in self.lost_openings:
            of_document[place] = of_document[place] or comments.get(key, "")
        spread = coded(of_document, self.number)
        if not self.is_unknown.any():
            return spread
        return lambda rows: np.where(self.is_unknown[self.number[rows]], values(rows), spread(rows))


def _with_document_comments(sentences: S) -> S:
    """Give a whole document each comment that stands on one of its sentences alone: the first."""
    once = Once()

    def spread(key: str) -> Texts:
        return once("documents", partial(_Documents, sentences)).spread(key, sentences.comment(key))

    return sentences.commented({key: deferred(partial(spread, key)) for key in sentences.comments})


def _with_paragraph_comments(sentences: S) -> S:
    """The same for a comment that stands on first sentences alone, in most paragraphs."""
    if "paragraphs" not in sentences.sentence_columns:
        return sentences

    once = Once()

    def spread(key: str) -> Texts:
        values, (starts, is_within) = (
            sentences.comment(key),
            once("marks", partial(_paragraphs, sentences)),
        )
        if has_values(values, ~starts):
            return values
        filled = np.concatenate([values(rows) != "" for rows in slices(len(starts))])
        is_usual = 2 * filled[starts & is_within].sum() >= (starts & is_within).sum() > 0
        return chosen(values, _latest(starts)) if is_usual else values

    return sentences.commented({key: deferred(partial(spread, key)) for key in sentences.comments})


def _paragraphs(sentences: Sentences) -> tuple[np.ndarray, np.ndarray]:
    """Whether each sentence starts a paragraph or is in none, and whether it is in one."""
    starts, is_within = changes(sentences.paths), np.zeros(len(sentences), bool)
    for rows in slices(len(sentences)):
        overlapping = slice(max(rows.start - 1, 0), rows.stop)
        names = sentences.texts("paragraphs")(overlapping)
        starts[overlapping][1:] |= changes(names)[1:]
        is_within[overlapping] = names != ""
    return starts | ~is_within, is_within


def _natural(id_: str) -> str:
    """So that s9 comes before s10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), id_)


def _some(places: np.ndarray) -> np.ndarray:
    return places[:: max(len(places) // _PAIRS_LOOKED_AT, 1)]


def order_by_ids(
    sentences: Sentences, parts: np.ndarray, spelt: Spelling = iter
) -> np.ndarray | None:
    """The places of the trees in the order of their ids, if `parts` were shuffled or sorted.

    Their words are compared as they are `spelt`.
    """
    before = _some(np.flatnonzero(parts[1:] == parts[:-1]))
    as_read = np.column_stack([before, before + 1])
    neighbours = sentences.texts("ids")(as_read.ravel()).reshape(-1, 2).tolist()
    # Ids of one length are padded already, and may count in letters too.
    key = _natural if len({len(first) for first, _ in neighbours}) > 1 else str
    rises = [key(first) <= key(second) for first, second in neighbours]
    if len(rises) < _FEWEST_PAIRS or np.mean(rises) >= _IN_ORDER:
        return None
    if len(set(ids := sentences.ids)) < len(ids) / 2:
        return None
    order = np.argsort(np.array(list(map(key, ids)), object), kind="stable")
    by_id = np.column_stack([_some(order[:-1]), _some(order[1:])])
    # The true order is that in which neighbours share words. Failing that, ids must count up.
    changed = [len(ids[b]) - len(commonprefix([ids[a], ids[b]])) for a, b in by_id]  # noqa: RUF071
    length = np.median([len(ids[b]) for _, b in by_id])
    counts_up = np.median(changed) <= np.clip((length - 1) // 2, 1, 4)
    texts = sentences.texts("words")
    as_it_is, in_order = (_shared_words(texts, pairs, spelt) for pairs in (as_read, by_id))
    if max(as_it_is, in_order) > 1.5 * min(as_it_is, in_order) + 0.05:
        return order if in_order > as_it_is else None
    return order if counts_up else None


def _shared_words(texts: Texts, pairs: np.ndarray, spelt: Spelling) -> float:
    """How many words two sentences have in common, of those that few of the sentences have."""
    trees = np.unique(pairs)
    words = {n: set(text.split("\t")) for n, text in zip(trees, spelt(texts(trees)), strict=True)}
    uses = Counter(word for own in words.values() for word in own)
    most = max(len(words) // 100, 3)
    return float(np.mean([sum(uses[w] <= most for w in words[a] & words[b]) for a, b in pairs]))
