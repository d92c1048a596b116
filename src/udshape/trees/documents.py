"""Each sentence's document, and the comments that hold for a whole document or paragraph."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from udshape.trees.forest import Forest
from udshape.trees.groups import ALONE, blanks, grouped, numbered
from udshape.trees.id_order import order_by_ids


def gather(chunks: Iterable[Forest], documents: str | None = None) -> Forest:
    """The pieces of a stream as one corpus, with what only the whole can tell."""
    forest = _with_document_comments(_after_a_shuffle(Forest.concatenate(list(chunks))))
    return with_documents(_with_paragraph_comments(forest), documents)


def with_documents(forest: Forest, selector: str | None) -> Forest:
    """Take the documents from `KEY`, from `KEY=PATTERN` or, with "none", one for each sentence.

    Equal values are one document, in whichever files they stand.
    """
    if selector is None:
        return forest
    forest = forest.with_columns(newdocs=forest.sentence_columns.get("newdocs", forest.documents))
    if str(selector).strip().lower() == "none":
        alone = [f"{ALONE}{number + 1}" for number in range(len(forest))]
        return forest.with_columns(documents=np.array(alone, object))
    documents = grouped(forest.keys, selector)
    # A key that stands only where a document starts holds until it next stands, in that file.
    has_key = grouped(forest.keys, selector.partition("=")[0]) != ""
    documents = documents[_latest(has_key | _changes(forest.paths))]
    return _with_document_comments(forest.with_columns(documents=documents))


def _changes(values: np.ndarray) -> np.ndarray:
    return np.r_[True, values[1:] != values[:-1]][: len(values)]


def _latest(is_start: np.ndarray) -> np.ndarray:
    """For each place, the last start at or before it."""
    return np.maximum.accumulate(np.where(is_start, np.arange(len(is_start)), 0))


def _after_a_shuffle(forest: Forest) -> Forest:
    """A `# newdoc` line travels with its sentence. Its document is those that follow it by id."""
    if not any(forest.documents):
        return forest
    starts = _changes(forest.documents)
    opens = starts & (forest.documents != "")
    # Documents that come back again and again are named in every row, as in a table.
    if opens.sum() > 1.5 * len(set(forest.documents)):
        return forest
    if (
        order := order_by_ids(forest.ids, forest.words, np.cumsum(starts | _changes(forest.paths)))
    ) is None:
        return forest
    documents = blanks(len(forest))
    documents[order] = np.where(opens, forest.documents, "")[order][_latest(opens[order])]
    return forest.with_columns(documents=documents)


def _with_document_comments(forest: Forest) -> Forest:
    """Give a whole document each comment that stands on one of its sentences alone: the first."""
    if not forest.comments or not any(forest.documents):
        return forest
    document, names = numbered(forest.documents)
    first = np.unique(document, return_index=True)[1]
    if _changes(document).sum() > len(names):  # scattered, so the first may stand anywhere
        by_id = order_by_ids(forest.ids, forest.words, numbered(forest.paths)[0])
        first = first if by_id is None else by_id[np.unique(document[by_id], return_index=True)[1]]
    is_unknown = forest.documents == ""
    is_later = ~is_unknown
    is_later[first] = False
    number = {name: place for place, name in enumerate(names) if name}
    lost_openings = [
        (number[lost.document], lost.comments)
        for lost in forest.rejected
        if lost.document in number and lost.line < forest.lines[first[number[lost.document]]]
    ]
    comments = dict(forest.comments)
    for key, values in forest.comments.items():
        if not any(values[is_later]):
            of_document = values[first]
            for place, lost_comments in lost_openings:
                of_document[place] = of_document[place] or lost_comments.get(key, "")
            comments[key] = np.where(is_unknown, values, of_document[document])
    return replace(forest, comments=comments)


def _with_paragraph_comments(forest: Forest) -> Forest:
    """The same for a comment that stands on first sentences alone, in most paragraphs."""
    if (paragraphs := forest.sentence_columns.get("paragraphs")) is None:
        return forest
    starts = _changes(paragraphs) | _changes(forest.paths) | (paragraphs == "")
    comments = {
        key: values[_latest(starts)]
        for key, values in forest.comments.items()
        if not any(values[~starts]) and np.mean(values[starts & (paragraphs != "")] != "") >= 0.5
    }
    return replace(forest, comments={**forest.comments, **comments})
