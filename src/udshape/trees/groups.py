"""Groups of sentences, named by `KEY` or `KEY=PATTERN`."""

import re
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path

import numpy as np

from udshape.errors import UdshapeError

_DOCUMENT_KEYS = ("newdoc id", "newdoc_id", "doc_id", "document")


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


def grouped(keys: Mapping[str, np.ndarray], selector: str) -> np.ndarray:
    """Each tree's group; "" where it lacks the key, or the pattern does not match."""
    if not isinstance(selector, str):
        raise UdshapeError(f'Expected "KEY" or "KEY=PATTERN", not {type(selector).__name__}')
    key, _, pattern = selector.partition("=")
    key = key.strip().removeprefix("#").strip()
    if key not in keys and not (key in _DOCUMENT_KEYS and "newdoc" in keys):
        raise UdshapeError(f"No sentence has the key {key!r}. The keys are: {', '.join(keys)}")
    values = keys[key if key in keys else "newdoc"]
    if not pattern:
        return values
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise UdshapeError(f"{pattern!r} is not a regular expression: {error}") from None
    matches = [found[0] if value and (found := search(value)) else "" for value in values]
    if len(values) and not any(matches):
        example = next(filter(None, values))
        raise UdshapeError(
            f"The pattern {pattern!r} matches no value of {key}, such as {example!r}"
        )
    return np.array(matches, object)


def file_names(paths: np.ndarray) -> np.ndarray:
    """For each path its last part, unless those clash."""
    numbers, distinct = numbered(paths)
    names = [Path(path).name for path in distinct]
    return np.array(names if len(set(names)) == len(names) else distinct, object)[numbers]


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
