"""Expressions, which have one value for each match. They serve as keys and as columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from udshape.queries.conditions import SENTENCE, Rows, Test
from udshape.queries.parts import Part
from udshape.trees.groups import NotSelected, blanks, grouped
from udshape.trees.labels import Labels

# Integers for a number, booleans for a yes or no, and for a label `Labels`, with "" for no value.
Column = np.ndarray | Labels
Kind = Literal["number", "boolean", "label"]
NO_VALUE = "(none)"

OF_TWO_NODES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "length": lambda first, second: np.abs(second - first),
    "delta": lambda first, second: second - first,
}
OF_SUBTREES: dict[str, Callable[[Part], np.ndarray]] = {
    "proj_size": lambda part: part.sizes,
    "constituent_size": lambda part: part.widths,
    "height": lambda part: part.heights,
}


@dataclass(frozen=True)
class Expression:
    """`name` is as it was written, and `nodes` are the names that it is about."""

    name: str
    nodes: tuple[str, ...]
    kind: ClassVar[Kind]

    @property
    def of_sentence(self) -> bool:
        """Whether all the matches in a sentence have one value, as for a comment."""
        return self.nodes == (SENTENCE,)

    def tests(self) -> Iterator[Test]:
        """The features that it reads."""
        return iter(())

    def values(self, part: Part, rows: Rows) -> Column:
        raise NotImplementedError


@dataclass(frozen=True)
class Feature(Expression):
    """Of a word, of an edge, or of the sentence."""

    test: Test
    kind = "label"

    def tests(self) -> Iterator[Test]:
        yield self.test

    def values(self, part: Part, rows: Rows) -> Labels:
        return part.feature(self.test.feature)[rows[self.nodes[0]]]


@dataclass(frozen=True)
class PartOfComment(Feature):
    """What a pattern matches in a comment, as in `sent_id=^[a-z]+`."""

    pattern: str

    def parts(self, comments: np.ndarray) -> np.ndarray:
        """Blank where the pattern does not match."""
        key = self.name.partition("=")[0].strip()
        try:
            return grouped({key: comments}, f"{key}={self.pattern}")
        except NotSelected:  # in these sentences; it may match in others
            return blanks(len(comments))

    def values(self, part: Part, rows: Rows) -> Labels:
        whole = super().values(part, rows)
        used, codes = np.unique(whole.codes, return_inverse=True)
        comments = np.array([whole.names[code] for code in used], object)
        return Labels.of(codes, self.parts(comments).tolist())


@dataclass(frozen=True)
class Measure(Expression):
    function: str
    kind = "number"

    def values(self, part: Part, rows: Rows) -> np.ndarray:
        nodes = [rows[name] for name in self.nodes]
        if self.function in OF_TWO_NODES:
            return OF_TWO_NODES[self.function](*nodes)
        return OF_SUBTREES[self.function](part)[nodes[0]]


class Order(Expression):
    """Such as `S << V << O`."""

    kind = "label"

    def values(self, part: Part, rows: Rows) -> Labels:
        order = np.argsort([rows[name] for name in self.nodes], axis=0, kind="stable")
        return joined([Labels.of(place, self.nodes) for place in order], " << ")


def as_labels(column: Column) -> Labels:
    """With only the names that occur, and a name for every match."""
    numbers = column.codes if isinstance(column, Labels) else column
    used, codes = np.unique(numbers, return_inverse=True)
    if isinstance(column, Labels):
        return Labels.of(codes, [column.names[code] or NO_VALUE for code in used])
    if column.dtype == bool:
        return Labels.of(codes, ["yes" if value else "no" for value in used])
    return Labels.of(codes, [str(value) for value in used])


def joined(parts: Sequence[Labels], separator: str) -> Labels:
    """Each match's labels as one."""
    found, *others = parts
    for other in others:
        width = len(other.names)
        pairs = found.codes.astype(np.int64) * width + other.codes
        used, codes = np.unique(pairs, return_inverse=True)
        names = [
            found.names[n // width] + separator + other.names[n % width] for n in used.tolist()
        ]
        found = Labels.of(codes, names)
    return found
