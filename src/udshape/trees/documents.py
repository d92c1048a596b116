"""Which document each sentence belongs to, and the comments that hold for a whole document."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from udshape.trees.forest import Forest
from udshape.trees.groups import apart_by_file, grouped, numbered

# With documents="none", each sentence is a document of its own, named by this and its number.
ALONE = "sentence "


def gather(chunks: Iterable[Forest], documents: str | None = None) -> Forest:
    """The pieces of a stream as one corpus, with what only the whole can tell."""
    return with_documents(with_document_comments(Forest.concatenate(list(chunks))), documents)


def with_documents(forest: Forest, selector: str | None) -> Forest:
    """Take the documents from `KEY`, from `KEY=PATTERN` or, with "none", one for each sentence."""
    if selector is None:
        return forest
    if str(selector).strip().lower() == "none":
        alone = [f"{ALONE}{number + 1}" for number in range(len(forest))]
        return forest.with_columns(documents=np.array(alone, object))
    documents = grouped(forest.keys, selector)
    # A key that stands only where a document starts holds until it next stands, in that file.
    has_key = grouped(forest.keys, selector.partition("=")[0]) != ""
    has_key[1:] |= forest.paths[1:] != forest.paths[:-1]
    last_with_key = np.maximum.accumulate(np.where(has_key, np.arange(len(forest)), 0))
    documents = apart_by_file(documents[last_with_key], forest.paths)
    return with_document_comments(forest.with_columns(documents=documents))


def with_document_comments(forest: Forest) -> Forest:
    """Give a whole document each comment that stands on first sentences alone."""
    if not forest.comments or not any(forest.documents):
        return forest
    document, names = numbered(forest.documents)
    first = np.unique(document, return_index=True)[1]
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
