"""Groups of sentences, named by `KEY` or `KEY=PATTERN`."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import PurePath

import numpy as np

from udshape.errors import UdshapeError
from udshape.trees.columns import ALL, Column, Rows, has_values, slices
from udshape.trees.regexes import Budget, Regex

# With documents="none", each sentence is a document of its own, named by this and its number.
ALONE = "sentence "
_DOCUMENT_KEYS = ("newdoc id", "newdoc_id", "doc_id", "document")


class NotSelected(UdshapeError):
    """A selector is sound, but finds nothing in this corpus. It may in another."""


def blanks(n_trees: int) -> np.ndarray:
    return np.full(n_trees, "", object)


class Keys(Mapping[str, np.ndarray]):
    """What trees can be grouped by, with each tree's value. A key that none has is left out."""

    def __init__(self, columns: Mapping[str, Column[np.ndarray]], n_trees: int) -> None:
        self.columns, self.n_trees = columns, n_trees
        self._has_values = {"sent_id": True}

    def __contains__(self, key: object) -> bool:
        if key in self.columns and key not in self._has_values:
            every = np.broadcast_to(True, self.n_trees)
            self._has_values[str(key)] = has_values(self.columns[str(key)], every)
        return self._has_values.get(str(key), False)

    def __getitem__(self, key: str) -> np.ndarray:
        if key not in self:
            raise KeyError(key)
        return self.columns[key](ALL)

    def __iter__(self) -> Iterator[str]:
        return filter(self.__contains__, self.columns)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def changes(values: np.ndarray) -> np.ndarray:
    """For each value, whether it starts a run of equal ones."""
    return np.r_[True, values[1:] != values[:-1]][: len(values)]


def numbered(values: Iterable[Hashable]) -> tuple[np.ndarray, list]:
    """A number for each value, in order of first appearance, and the distinct values."""
    if isinstance(values, np.ndarray):  # those of a document or a file stand together
        starts = np.flatnonzero(changes(values))
        of_runs, distinct = numbered(values[starts].tolist())
        return np.repeat(of_runs, np.diff(starts, append=len(values))), distinct
    values = list(values)
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values)), list(numbers)


def numbered_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, list]:
    """The same for two columns together."""
    starts = np.flatnonzero(changes(first) | changes(second))
    of_runs, distinct = numbered(zip(first[starts], second[starts], strict=True))
    return np.repeat(of_runs, np.diff(starts, append=len(first))), distinct


def renamed(values: np.ndarray, rename: Callable[[str], str]) -> np.ndarray:
    numbers, distinct = numbered(values)
    return np.array(list(map(rename, distinct)), object)[numbers]


def places_by_value(values: np.ndarray) -> dict[str, np.ndarray]:
    numbers, names = numbered(values)
    places = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers)))
    return dict(zip(names, places, strict=False))


def grouped(keys: Mapping[str, np.ndarray], selector: str) -> np.ndarray:
    """Each tree's group; "" where it lacks the key, or the pattern does not match."""
    key, pattern = _selected(keys, selector)
    if not pattern:
        return keys[key]
    groups, is_found = _matches(keys, key, pattern)
    if is_found.any() and not any(groups):
        raise NotSelected(
            f"The pattern {pattern!r} matches only an empty part of {key}, as in "
            f"{keys[key][is_found.argmax()]!r}. A group is named by the text that matches, so the "
            "pattern must take some, as ^[a-z]+ does."
        )
    return groups


def is_matched(keys: Mapping[str, np.ndarray], selector: str) -> np.ndarray:
    """Whether each tree has the key, and the pattern matches in its value, if only a position."""
    key, pattern = _selected(keys, selector)
    if not pattern:
        return np.concatenate([values != "" for values in _runs(keys, key)])
    return _matches(keys, key, pattern)[1]


def _selected(keys: Mapping[str, np.ndarray], selector: str) -> tuple[str, str]:
    """A selector's key, and its pattern."""
    if not isinstance(selector, str):
        raise UdshapeError(f'Expected "KEY" or "KEY=PATTERN", not {type(selector).__name__}')
    key, _, pattern = selector.partition("=")
    key = key.strip().removeprefix("#").strip()
    if key not in keys and not (key in _DOCUMENT_KEYS and "newdoc" in keys):
        raise NotSelected(f"No sentence has the key {key!r}. The keys are: {', '.join(keys)}")
    return key if key in keys else "newdoc", pattern


def _runs(keys: Mapping[str, np.ndarray], key: str) -> Iterable[np.ndarray]:
    """A large corpus's ids or texts do not fit in memory together."""
    return map(keys.columns[key], slices(keys.n_trees)) if isinstance(keys, Keys) else [keys[key]]


def _matches(keys: Mapping[str, np.ndarray], key: str, pattern: str) -> list[np.ndarray]:
    """What the pattern matches in each tree's value, and whether it matches at all."""
    groups, are_found, example = [], [], ""
    try:
        regex = Regex(pattern, Budget())
        for values in _runs(keys, key):
            numbers, distinct = numbered(values)
            found = regex.found_in(filter(None, distinct))
            names = [sys.intern(found.get(value, "")) for value in distinct]
            groups.append(np.array(names, object)[numbers])
            are_found.append(np.array([value in found for value in distinct], bool)[numbers])
            example = example or next(filter(None, distinct), "")
    except ValueError as error:
        raise UdshapeError(f"{pattern!r} is not a regular expression: {error}") from None
    except TimeoutError:
        raise UdshapeError(
            f"The pattern {pattern!r} takes too long on the values of {key}. Write it without a "
            r"repetition inside a repetition, such as (\w+\s?)+."
        ) from None
    if example and not any(map(np.any, are_found)):
        raise NotSelected(f"The pattern {pattern!r} matches no value of {key}, such as {example!r}")
    return [np.concatenate(groups), np.concatenate(are_found)]


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """For each path its last part, with only those folders that tell it from its namesakes."""

    def told_apart(parts: dict[str, tuple[str, ...]], depth: int) -> dict[str, list[str]]:
        if len(set(parts.values())) < 2:
            return {path: [] for path in parts}
        groups = defaultdict[str, dict[str, tuple[str, ...]]](dict)
        for path, own in parts.items():
            groups[own[-depth] if depth <= len(own) else ""][path] = own
        return {
            path: [*above, part] if len(groups) > 1 and depth > 1 else above
            for part, group in groups.items()
            for path, above in told_apart(group, depth + 1).items()
        }

    parts = {path: PurePath(path).parts for path in paths}
    folders = told_apart(parts, 1)
    return {
        path: "/".join(p for p in [*folders[path], *own[-1:]] if p.strip("/"))
        for path, own in parts.items()
    }


def file_names(paths: np.ndarray) -> np.ndarray:
    numbers, distinct = numbered(paths)
    names = short_names(distinct)
    return np.array([names[path] for path in distinct], object)[numbers]


def folder_names(paths: np.ndarray) -> np.ndarray:
    """Blank where all the files are in one folder."""
    numbers, distinct = numbered(paths)
    folders = np.array([str(PurePath(path).parent) for path in distinct], object)
    return file_names(folders)[numbers] if len(set(folders)) > 1 else blanks(len(paths))


def split_of(path: str | PathLike[str]) -> str | None:
    """Train, dev or test, from a name such as cs_pdt-ud-train-la.conllu."""
    found = re.findall(r"(?<![a-z])(train|dev|test)(?![a-z])", PurePath(path).name.lower())
    return found[-1] if found else None


def apart_by_file(documents: Column[np.ndarray], paths: np.ndarray) -> Column[np.ndarray]:
    """Where an earlier file has a document's id, the id gains its own file's name."""
    files, distinct = numbered(paths)
    if len(distinct) < 2:
        return documents
    # Hashes stand for the ids, of which paragraphs have millions.
    ids = np.concatenate([_hashes(documents(rows)) for rows in slices(len(paths))])
    starts = np.flatnonzero(changes(ids) | changes(files))
    _, first, inverse = np.unique(ids[starts], return_index=True, return_inverse=True)
    clashes = (files[starts] != files[starts[first]][inverse]) & (ids[starts] != hash(""))
    if not clashes.any():
        return documents
    short = short_names(distinct)
    suffixes = np.array(["", *(f" ({short[path]})" for path in distinct)], object)
    codes = np.where(clashes, files[starts] + 1, 0).astype(np.min_scalar_type(len(suffixes)))
    codes = np.repeat(codes, np.diff(starts, append=len(paths)))

    def with_files(rows: Rows) -> np.ndarray:
        numbers, pairs = numbered_pairs(documents(rows), suffixes[codes[rows]])
        return np.array([name + suffix for name, suffix in pairs], object)[numbers]

    return with_files


def _hashes(texts: np.ndarray) -> np.ndarray:
    numbers, distinct = numbered(texts)
    return np.array(list(map(hash, distinct)), np.int64)[numbers]
