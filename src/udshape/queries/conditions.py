"""What a request asks of one feature, and where in its text it does so."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from udshape.errors import UdshapeError
from udshape.queries.graph import ANCHOR_FORM, MAIN, MARKS, META, Graph, column_of, fallbacks
from udshape.queries.parts import Part
from udshape.trees.labels import main_relation
from udshape.trees.regexes import Regex

# Partial matches: for each name, its node in each. `SENTENCE` is bound to the anchor.
Rows = dict[str, np.ndarray]
SENTENCE = " sentence"
_SHOWN = 60  # characters on each side of a mistake


@dataclass(frozen=True)
class Place:
    text: str
    start: int

    def pointed_at(self, message: str) -> str:
        before, after = self.text[: self.start].split("\n"), self.text[self.start :].split("\n")[0]
        left = before[-1][-_SHOWN:].replace("\t", " ")
        where = (
            f"line {len(before)}, " * ("\n" in self.text.strip()) + f"column {len(before[-1]) + 1}"
        )
        return f"{message} ({where})\n  {left}{after[:_SHOWN]}\n  {' ' * len(left)}^"

    def mistake(self, message: str) -> Mistake:
        reason = message[:1].upper() + message[1:]
        mistake = Mistake(self.pointed_at(reason))
        mistake.reason, mistake.place = reason, self
        return mistake


class Mistake(UdshapeError):
    """Its message points at the `place`. An editor can mark that itself, and give the `reason`."""

    reason: str
    place: Place


@dataclass(frozen=True)
class Value:
    text: str
    regex: Regex | None
    place: Place = field(compare=False)

    def matching(self, names: Iterable[str]) -> set[str]:
        if not self.regex:
            return {self.text}.intersection(names)
        try:
            return self.regex.matching(filter(None, names))
        except (TimeoutError, MemoryError):
            raise self.place.mistake(
                "this regular expression is over the time limit. The usual cause is a repeat "
                r"within a repeat, such as (\w+)+, where \w+ would do"
            ) from None


@dataclass(frozen=True)
class Test:
    """Without `values`, whether a node has the feature or, if `negated`, lacks it."""

    feature: str
    values: tuple[Value, ...]
    negated: bool
    place: Place = field(compare=False)

    @property
    def is_of_mark(self) -> bool:
        """`newdoc` asks for the mark itself, and `newdoc = "a"` for a whole document."""
        return self.feature in MARKS and not self.values

    @property
    def asks_absence(self) -> bool:
        return self.negated and not self.values

    @property
    def columns(self) -> set[str]:
        if self.is_of_mark:
            return {"comment_lines"}
        return {column for name in fallbacks(self.feature) for column in column_of(name)}

    def nodes(self, part: Part) -> np.ndarray:
        return part.kept(self, lambda: self._nodes(part))

    def _nodes(self, part: Part) -> np.ndarray:
        whole = part.whole
        if self.is_of_mark:
            opens = whole.kept(("opens", self.feature), lambda: whole.opens(self.feature))
            return part.of_sentences(opens[part.place]) != self.negated
        read, readings = whole.readings(self.feature)
        labels = part.feature(read)
        found = labels.among(self._passes(labels.names, readings, whole))
        # An anchor is no word, so only the very name that Grew gives it finds it.
        if self.feature == "form" and ANCHOR_FORM in self._texts and not self.negated:
            found[part.anchors] = True
        return found

    @property
    def _texts(self) -> set[str]:
        return {value.text for value in self.values if not value.regex}

    def _passes(
        self, names: Sequence[str], readings: Callable[[str], Iterable[str]], whole: Graph
    ) -> np.ndarray:
        """For each label that the feature is read from."""
        is_known, texts = np.arange(len(names)) > 0, self._texts
        if not self.values:
            return is_known != self.negated
        is_listed = np.array([not texts.isdisjoint(readings(name)) for name in names])
        names = list(map(main_relation, names)) if self.feature == MAIN else names
        for value in self.values:
            if value.regex:
                matched = self._matched(value, names, whole)
                is_listed |= np.array([name in matched for name in names])
        return is_known & (is_listed != self.negated)

    def _matched(self, value: Value, names: Sequence[str], whole: Graph) -> set[str]:
        """A word's label comes again in every part, and is tried once. A comment may be unique."""
        if self.feature.startswith(META):
            return value.matching(names)
        return whole.kept((self.feature, value), lambda: value.matching(whole.values(self.feature)))
