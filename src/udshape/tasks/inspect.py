"""Counts and lengths of a corpus, without holding it in memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np
import pandas as pd

from udshape.formats.files import PathLike
from udshape.formats.reading import stream
from udshape.trees.forest import Forest
from udshape.trees.groups import blanks
from udshape.trees.heads import MAX_SENTENCE_WORDS
from udshape.trees.sentences import Rejected

_MOST_VALUES = 10_000  # counted for each key
_VALUES_SHOWN, _EXAMPLES = 6, 3
_SPANS = ("documents", "paragraphs")


@dataclass
class _Inherited:
    """A key's counts if it holds for whole documents, or paragraphs, from their first sentence."""

    counts: Counter[str] = field(default_factory=Counter)
    holds: bool = True
    n_with_value: int = 0  # of the spans
    last: str = ""

    def add(self, values: np.ndarray, starts: np.ndarray, is_within: np.ndarray) -> None:
        self.holds = self.holds and not any(values[~starts])
        if self.holds:
            inherited = np.array([self.last, *values[starts]], object)[np.cumsum(starts)]
            self.counts.update(filter(None, inherited))
            self.n_with_value += int((values[starts & is_within] != "").sum())
            self.last = inherited[-1]


@dataclass
class _Key:
    counts: Counter[str] = field(default_factory=Counter)
    inherited: dict[str, _Inherited] = field(
        default_factory=lambda: {span: _Inherited() for span in _SPANS}
    )


@dataclass
class Inspection:
    trees_by_length: np.ndarray = field(
        default_factory=lambda: np.zeros(MAX_SENTENCE_WORDS + 1, np.int64)
    )
    rejected: list[Rejected] = field(default_factory=list)
    documents: set[tuple[str, str]] = field(default_factory=set)
    _keys: dict[str, _Key] = field(default_factory=dict)
    _last_span: dict[str, str] = field(default_factory=dict)
    _n_spans: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, chunks: Iterable[Forest]) -> "Inspection":
        found = cls()
        for chunk in chunks:
            found.trees_by_length += np.bincount(chunk.lengths, minlength=MAX_SENTENCE_WORDS + 1)
            found.rejected += chunk.rejected
            known = chunk.documents != ""
            # Marks hold within a file, and the documents that a user names hold across files.
            files = blanks(len(chunk)) if "newdocs" in chunk.sentence_columns else chunk.paths
            found.documents.update(zip(files[known], chunk.documents[known], strict=True))
            if len(chunk):
                found._count_values(chunk)
        return found

    def _count_values(self, chunk: Forest) -> None:
        folders = {path: PurePath(path).parent.name for path in dict.fromkeys(chunk.paths)}
        keys = dict(chunk.keys)
        keys.setdefault("folder", np.array([folders[path] for path in chunk.paths], object))
        spans = {span: self._starts(chunk, span) for span in _SPANS}
        for name in dict.fromkeys([*self._keys, *keys]):
            key, values = self._keys.setdefault(name, _Key()), keys.get(name, blanks(len(chunk)))
            if len(key.counts) <= _MOST_VALUES:
                key.counts.update(filter(None, values))
                for span, inherited in key.inherited.items():
                    inherited.add(values, *spans[span])

    def _starts(self, chunk: Forest, span: str) -> tuple[np.ndarray, np.ndarray]:
        """Which trees start a document or paragraph or are in none, and which are in one."""
        names = chunk.sentence_columns.get(span, blanks(len(chunk)))
        places, is_within = chunk.paths + "\n" + names, names != ""
        before = np.array([self._last_span.get(span, ""), *places[:-1]], object)
        starts = (places != before) | ~is_within
        self._last_span[span] = places[-1]
        self._n_spans[span] += int((starts & is_within).sum())
        return starts, is_within

    def counts(self) -> dict[str, Counter[str]]:
        """For each key the sentences of each value, as `gather` would hand the values down."""
        found = {}
        for name, key in self._keys.items():
            documents, paragraphs = (key.inherited[span] for span in _SPANS)
            found[name] = key.counts
            if documents.holds and self._n_spans["documents"]:
                found[name] = documents.counts
            elif paragraphs.holds and 2 * paragraphs.n_with_value >= self._n_spans["paragraphs"]:
                found[name] = paragraphs.counts
        if len(found.get("folder", ())) < 2:
            found.pop("folder", None)
        return found

    def lines(self) -> list[str]:
        lengths = np.repeat(np.arange(len(self.trees_by_length)), self.trees_by_length)
        lines = [
            f"trees: {len(lengths):,}, words: {lengths.sum():,}, rejected: {len(self.rejected):,}"
        ]
        if len(lengths):
            lines += [
                f"length: shortest {lengths[0]}, median {np.median(lengths):g}, "
                f"mean {lengths.mean():.1f}, longest {lengths[-1]}",
                f"documents: {len(self.documents):,}"
                + ("" if self.documents else " (none marked)"),
                "keys to group by, with the number of sentences for each value:",
                *(f"  {key}: {_summary(key, counts)}" for key, counts in self.counts().items()),
            ]
        return [*lines, *map(str, self.rejected)]


def _summary(key: str, counts: Counter[str]) -> str:
    commonest = ", ".join(
        f"{_short(value, 40)} ({n:,})" for value, n in counts.most_common(_VALUES_SHOWN)
    )
    if len(counts) <= _VALUES_SHOWN:
        return commonest
    # Nobody groups by a key whose values seldom repeat, but examples help to write a pattern.
    if len(counts) <= min(_MOST_VALUES, counts.total() / 2):
        return f"{len(counts):,} values, most often {commonest}"
    values = list(counts)
    places = np.linspace(0, len(values) - 1, 1 if key.startswith("text") else _EXAMPLES, dtype=int)
    size = f"over {_MOST_VALUES:,}" if len(values) > _MOST_VALUES else f"{len(values):,}"
    return f"{size} values, such as {', '.join(_short(values[place], 80) for place in places)}"


def _short(value: str, width: int) -> str:
    """Long ids differ at their ends."""
    half = width // 2
    return value if len(value) <= width else f"{value[:half]}...{value[3 - half :]}"


def length_counts(paths: Iterable[PathLike]) -> pd.DataFrame:
    counts = np.zeros(MAX_SENTENCE_WORDS + 1, np.int64)
    for chunk in stream(paths, columns=()):
        counts += np.bincount(chunk.lengths, minlength=len(counts))
    return pd.DataFrame({"length": np.flatnonzero(counts), "sentences": counts[counts > 0]})
