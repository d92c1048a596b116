"""Groups of sentences, named by `KEY` or `KEY=PATTERN`."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from udshape.errors import UdshapeError

if TYPE_CHECKING:
    from udshape.trees.forest import Forest

_DOCUMENT_KEYS = ("newdoc", "newdoc id", "newdoc_id", "doc_id", "document")


def blanks(n_trees: int) -> np.ndarray:
    return np.full(n_trees, "", object)


def numbered(values: Iterable[Hashable]) -> tuple[np.ndarray, list]:
    """A number for each value, in order of first appearance, and the distinct values."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values], np.int64), list(seen)


def places_by_value(values: np.ndarray) -> dict[str, np.ndarray]:
    numbers, names = numbered(values)
    places = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers)))
    return dict(zip(names, places, strict=False))


def keys_of(forest: Forest) -> list[str]:
    """The keys that a forest can be grouped by."""
    comments = [key for key, values in forest.comments.items() if any(values)]
    documents = ["newdoc"] if any(forest.documents) else []
    files = ["file"] if any(forest.paths) else []
    return list(dict.fromkeys(["sent_id", *documents, *comments, *files]))


def groups_of(forest: Forest, selector: str) -> np.ndarray:
    """Each tree's group; "" where it lacks the key, or the pattern does not match."""
    if not isinstance(selector, str):
        raise UdshapeError(f'Expected "KEY" or "KEY=PATTERN", not {type(selector).__name__}')
    key, _, pattern = selector.partition("=")
    key = key.strip().removeprefix("#").strip()
    values = _values(forest, key)
    if not pattern:
        return values
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise UdshapeError(f"{pattern!r} is not a regular expression: {error}") from None
    matches = [found[0] if value and (found := search(value)) else "" for value in values]
    if len(forest) and not any(matches):
        example = next(filter(None, values))
        raise UdshapeError(
            f"The pattern {pattern!r} matches no value of {key}, such as {example!r}"
        )
    return np.array(matches, object)


def _values(forest: Forest, key: str) -> np.ndarray:
    if any(forest.comments.get(key, ())):
        return forest.comments[key]
    if key == "sent_id":
        return forest.ids
    if key in _DOCUMENT_KEYS and any(forest.documents):
        return forest.documents
    if key == "file" and any(forest.paths):
        numbers, paths = numbered(forest.paths)
        return np.array(_short_names(paths), object)[numbers]
    raise UdshapeError(
        f"No sentence has the key {key!r}. The keys are: {', '.join(keys_of(forest))}"
    )


def _short_names(paths: list[str]) -> list[str]:
    names = [Path(path).name for path in paths]
    return names if len(set(names)) == len(names) else paths


def apart_by_file(documents: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """Where an earlier file has a document's id, the id gains its own file's path."""
    if not any(documents) or (paths == paths[0]).all():
        return documents
    numbers, pairs = numbered(zip(documents, paths, strict=True))
    first_file: dict[str, str] = {}
    names = [
        name if not name or first_file.setdefault(name, path) == path else f"{name} ({path})"
        for name, path in pairs
    ]
    return np.array(names, object)[numbers]
