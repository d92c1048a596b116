"""What the sentences can be grouped and filtered by: their comments, and parts of their ids."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from udshape.corpora.dates import as_numbers
from udshape.errors import UdshapeError
from udshape.queries.values import quoted
from udshape.render.result import Row
from udshape.trees.forest import Forest
from udshape.trees.groups import blanks, grouped

_MOST_VALUES, _MOST_OF_A_PART = 300, 60
_IDS_TRIED = 2000
_LETTER, _IN_PART, _BETWEEN_PARTS = "[A-Za-z]", "[^-_.,:/]", "[-_.,:/]"
_YEAR = re.compile(r"(1[0-9]|20|[7-9])[0-9]{2}")
# An id often is its document's name and then the sentence's number.
_DOCUMENT_IN_ID = r"sent_id=^.+(?=\D\d+$)"


@dataclass(frozen=True)
class _Part:
    """A run of `characters` in an id, after what `before` matches."""

    name: str
    before: str
    characters: str

    @property
    def pattern(self) -> str:
        return f"^{self.before}" + (r"\K" if self.before else "") + f"{self.characters}+"

    def finding(self, value: str) -> str:
        return f"^{self.before}{_literal(value)}(?!{self.characters})"


_PARTS = [
    _Part("first letters", "", _LETTER),
    _Part("first part", "", _IN_PART),
    *(
        _Part(f"{ordinal} part", f"({_IN_PART}+{_BETWEEN_PARTS}+){{{n}}}", _IN_PART)
        for n, ordinal in enumerate(("second", "third", "fourth"), 1)
    ),
]


def _literal(value: str) -> str:
    """The page joins several of these by |, and parts them there again."""
    return re.sub(r"[\\^$.*+?()\[\]{}]", r"\\\g<0>", value).replace("|", r"\x7c")


def keys_of(forests: Mapping[str, Forest]) -> list[Row]:
    """Each has its `selector` for --by, and if they are few its `values`, each with a filter."""
    names = dict.fromkeys(name for forest in forests.values() for name in forest.keys)
    columns = {
        name: np.concatenate([each.keys.get(name, blanks(len(each))) for each in forests.values()])
        for name in names
    }
    if all(len(set(forest.paths)) == 1 for forest in forests.values()):
        columns.pop("file", None)  # it would say no more than the corpus does
    found = [_described(name, name, values) for name, values in columns.items()]
    found += _parts_of_ids(columns)
    with suppress(UdshapeError):
        documents = grouped(columns, _DOCUMENT_IN_ID)
        if all(documents) and 4 <= len(set(documents)) <= len(documents) / 2:
            title = "sent_id without its last number"
            found.append(_described(title, _DOCUMENT_IN_ID, documents, listed=False))
    return found


def _described(
    title: str, selector: str, values: np.ndarray, part: _Part | None = None, listed: bool = True
) -> Row:
    counts = Counter(filter(None, values))
    repeats = 2 * len(counts) <= counts.total()
    is_listed = listed and repeats and len(counts) <= _MOST_VALUES
    return {
        "title": title,
        "selector": selector,
        "key": selector.partition("=")[0],
        "expression": quoted(title),
        "distinct": len(counts),
        "examples": [value[:60] for value, _ in counts.most_common(3)],
        "repeats": repeats,
        "isNumber": len(counts) > 1 and title != "sent_id" and _are_numbers(counts, title),
        "values": [
            {
                "value": value,
                "sentences": counts[value],
                "pattern": part.finding(value) if part else f"^{_literal(value)}$",
            }
            for value in (sorted(counts) if is_listed else ())
        ],
    }


def _are_numbers(counts: Counter[str], key: str) -> bool:
    """Or dates, so that there can be a trend."""
    try:
        numbers, _ = as_numbers(np.array(list(counts)[:_MOST_VALUES], object), key)
    except UdshapeError:
        return False
    return len(set(numbers[np.isfinite(numbers)])) > 1


def _parts_of_ids(columns: Mapping[str, np.ndarray]) -> Iterator[Row]:
    """Many treebanks keep their genres or years nowhere else."""
    seen = [values for values in columns.values() if len(set(values)) <= _MOST_OF_A_PART]
    for key in ("sent_id", "newdoc"):
        if key in columns:
            yield from _parts_of(key, columns[key], seen)


def _parts_of(key: str, ids: np.ndarray, seen: list[np.ndarray]) -> Iterator[Row]:
    some = ids[:: max(len(ids) // _IDS_TRIED, 1)]
    for part in _PARTS:
        selector = f"{key}={part.pattern}"
        with suppress(UdshapeError):
            if not _names_groups(grouped({key: some}, selector)):
                continue
            values = grouped({key: ids}, selector)
            if _names_groups(values) and not any(_are_alike(values, each) for each in seen):
                seen.append(values)
                yield _described(f"{part.name} of {key}", selector, values, part)


def _names_groups(values: np.ndarray) -> bool:
    """Other numbers than years only count the documents or the sentences."""
    names = set(values) - {""}
    if not 2 <= len(names) <= min(_MOST_OF_A_PART, len(values) / 10) or np.mean(values == "") > 0.1:
        return False
    return all(map(_YEAR.fullmatch, names)) or not any(re.search(r"\d\d|^\d", n) for n in names)


def _are_alike(values: np.ndarray, others: np.ndarray) -> bool:
    """Whether they make the same groups."""
    return len(set(values)) == len(set(others)) == len(set(zip(values, others, strict=True)))
