"""What the sentences can be grouped and filtered by: their comments, and parts of their ids."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np

from udshape.corpora.dates import as_numbers
from udshape.errors import UdshapeError
from udshape.queries.values import quoted
from udshape.render.result import Row
from udshape.trees.forest import Forest
from udshape.trees.groups import blanks, grouped, places_by_value

_MOST_VALUES, _MOST_OF_A_PART = 300, 60
_IDS_TRIED = 2000
_LETTER, _IN_PART, _BETWEEN_PARTS = "[A-Za-z]", "[^-_.,:/]", "[-_.,:/]"
_YEAR = re.compile(r"(1[0-9]|20|[7-9])[0-9]{2}")
# An id often is its document's name, and then a number or two.
_DOCUMENTS_IN_IDS = {
    "sent_id without its last number": r"sent_id=^.+(?=\D\d+$)",
    "sent_id without its last numbers": r"sent_id=^.+?(?=[\W_][\d\W_]*$)",
}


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
    owners = np.repeat(np.array(list(forests), object), list(map(len, forests.values())))
    found = [_described(name, name, values) for name, values in columns.items()]
    return [*found, *_parts_of_ids(columns, owners), *_documents_in_ids(columns)]


def _documents_in_ids(columns: Mapping[str, np.ndarray]) -> Iterator[Row]:
    if "newdoc" in columns and all(columns["newdoc"]):
        return
    for title, selector in _DOCUMENTS_IN_IDS.items():
        with suppress(UdshapeError):
            documents = grouped(columns, selector)
            if all(documents) and 4 <= len(set(documents)) <= len(documents) / 3:
                yield _described(title, selector, documents, listed=False)
                return


def _described(
    title: str, selector: str, values: np.ndarray, part: _Part | None = None, listed: bool = True
) -> Row:
    counts = Counter(filter(None, values))
    repeats = 2 * len(counts) <= counts.total() and title != "text"
    is_listed = listed and repeats and len(counts) <= _MOST_VALUES
    return {
        "title": title,
        "selector": selector,
        "key": selector.partition("=")[0],
        "expression": quoted(title),
        "distinct": len(counts),
        "examples": [value[:60] for value, _ in counts.most_common(3)],
        "repeats": repeats,
        "isWhole": counts.total() >= 0.9 * len(values),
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


def _parts_of_ids(columns: Mapping[str, np.ndarray], owners: np.ndarray) -> Iterator[Row]:
    """Many treebanks keep their genres or years nowhere else.

    `owners` has each sentence's corpus. A part that only some `corpora` have names those.
    """
    seen = [values for values in columns.values() if len(set(values)) <= _MOST_OF_A_PART]
    corpora = places_by_value(owners)
    for key, part in product([key for key in ("sent_id", "newdoc") if key in columns], _PARTS):
        selector, values = f"{key}={part.pattern}", blanks(len(owners))
        for trees in corpora.values():
            values[trees] = _groups_in(columns[key][trees], selector)
        if _names_groups(values[values != ""]) and not any(_are_alike(values, e) for e in seen):
            seen.append(values)
            is_year = all(map(_YEAR.fullmatch, set(values) - {""}))
            title = f"year in {key}" if is_year else f"{part.name} of {key}"
            having = [name for name, trees in corpora.items() if any(values[trees])]
            yield _described(title, selector, values, part) | {"corpora": having}


def _groups_in(ids: np.ndarray, selector: str) -> np.ndarray:
    """Blanks, unless they are few. A sample of the ids shows that quickly."""
    key = selector.partition("=")[0]
    with suppress(UdshapeError):
        if _names_groups(grouped({key: ids[:: max(len(ids) // _IDS_TRIED, 1)]}, selector)):
            return grouped({key: ids}, selector)
    return blanks(len(ids))


def _names_groups(values: np.ndarray) -> bool:
    """Other numbers than years only count the documents or the sentences."""
    names = set(values) - {""}
    if not 2 <= len(names) <= min(_MOST_OF_A_PART, len(values) / 10) or np.mean(values == "") > 0.1:
        return False
    if names <= {"train", "dev", "test"}:  # the key `file` tells these apart
        return False
    return all(map(_YEAR.fullmatch, names)) or not any(re.search(r"\d\d|^\d", n) for n in names)


def _are_alike(values: np.ndarray, others: np.ndarray) -> bool:
    """Whether they make the same groups."""
    return len(set(values)) == len(set(others)) == len(set(zip(values, others, strict=True)))
