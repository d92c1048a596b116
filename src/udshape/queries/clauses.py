"""The clauses that a request is made of, and where each holds."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from udshape.queries.conditions import SENTENCE, Test
from udshape.queries.expressions import Expression, Measure
from udshape.queries.graph import fallbacks, is_column
from udshape.queries.parts import Part
from udshape.trees.labels import Labels
from udshape.trees.statistics import is_projective

OPERATORS = {
    **{"=": operator.eq, "<>": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}


@dataclass(frozen=True)
class Has:
    """The node passes all the tests of some alternative or, if `below`, a dependent of it does."""

    node: str
    alternatives: tuple[tuple[Test, ...], ...]
    below: bool = False

    def nodes(self, part: Part) -> np.ndarray:
        every = np.ones(part.size, bool)
        passes = (
            reduce(np.logical_and, (t.nodes(part) for t in tests), every)
            for tests in self.alternatives
        )
        found = reduce(np.logical_or, passes)
        return (
            np.bincount(part.heads[found], minlength=part.size + 1)[:-1] > 0
            if self.below
            else found
        )


@dataclass(frozen=True)
class Structure:
    """Of the whole sentence, which is always a tree."""

    kind: str
    negated: bool
    node = SENTENCE

    def nodes(self, part: Part) -> np.ndarray:
        if self.kind == "projective":
            return (part.kept(self.kind, lambda: is_projective(part.forest)) != self.negated)[
                part.trees
            ]
        return np.full(part.size, (self.kind != "cyclic") != self.negated)


@dataclass(frozen=True)
class Link:
    """A clause about several nodes."""

    names: tuple[str, ...]

    def holds(self, part: Part, *nodes: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Edge(Link):
    def holds(self, part: Part, *nodes: np.ndarray) -> np.ndarray:
        head, dependent = nodes
        return part.heads[dependent] == head


class Dominates(Link):
    def holds(self, part: Part, *nodes: np.ndarray) -> np.ndarray:
        (above, below), (places, sizes) = nodes, part.subtrees
        steps = places[below] - places[above]
        return (steps > 0) & (steps < sizes[above])


@dataclass(frozen=True)
class Distance(Link):
    """How far the second node is after the first or, if `absolute`, from it."""

    comparison: str
    words: int
    absolute: bool = False

    def holds(self, part: Part, *nodes: np.ndarray) -> np.ndarray:
        delta = nodes[1] - nodes[0]
        return OPERATORS[self.comparison](np.abs(delta) if self.absolute else delta, self.words)

    @property
    def bounds(self) -> tuple[float, float]:
        least = {"=": self.words, ">=": self.words, ">": self.words + 1}.get(
            self.comparison, -np.inf
        )
        most = {"=": self.words, "<=": self.words, "<": self.words - 1}.get(self.comparison, np.inf)
        return -most if self.absolute else least, most


@dataclass(frozen=True)
class Compare(Link):
    """A size, a height or a length, against a number or against another."""

    left: Measure
    comparison: str
    right: Measure | int

    def holds(self, part: Part, *nodes: np.ndarray) -> np.ndarray:
        rows = dict(zip(self.names, nodes, strict=True))
        right = self.right if isinstance(self.right, int) else self.right.values(part, rows)
        return OPERATORS[self.comparison](self.left.values(part, rows), right)


@dataclass(frozen=True)
class Agree(Link):
    """Both nodes have their feature, and share a value or, if `negated`, share none."""

    features: tuple[Test, Test]
    negated: bool

    def holds(self, part: Part, *nodes: np.ndarray) -> np.ndarray:
        features = tuple(test.feature for test in self.features)
        both = part.kept(features, lambda: Labels.aligned(list(map(part.feature, features))))
        ours, theirs = (labels.codes[node] for labels, node in zip(both, nodes, strict=True))
        agree = ours == theirs
        if any(map(part.whole.takes_several, features)):
            agree = _share_a_value(ours, theirs, both[0].names)
        return (ours > 0) & (theirs > 0) & (agree != self.negated)


def _share_a_value(ours: np.ndarray, theirs: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    if not any("," in name for name in names):
        return ours == theirs
    values = [set(name.split(",")) for name in names]
    pairs, inverse = np.unique(ours.astype(np.int64) * len(names) + theirs, return_inverse=True)
    shares = [bool(values[a] & values[b]) for a, b in zip(*divmod(pairs, len(names)), strict=True)]
    return np.array(shares, bool)[inverse]


@dataclass(frozen=True)
class Arcs(Link):
    """How an edge or a node lies to an edge. Each edge is given by its two ends."""

    position: str  # `<<` within, `><` crossing or `<>` apart

    def holds(self, part: Part, *nodes: np.ndarray) -> np.ndarray:
        left, right = np.minimum(*nodes[-2:]), np.maximum(*nodes[-2:])
        if len(nodes) == 3:
            return (left < nodes[0]) & (nodes[0] < right)
        first, last = np.minimum(*nodes[:2]), np.maximum(*nodes[:2])
        apart, around = (last <= left) | (right <= first), (first <= left) & (right <= last)
        within = (left <= first) & (last <= right) & ~around
        return {"<>": apart, "<<": within, "><": ~(apart | around | within)}[self.position]


Clause = Has | Structure | Link


@dataclass(frozen=True)
class Block:
    """Clauses, and the nodes that they bring in. `negated` is for `without`."""

    nodes: tuple[str, ...]
    clauses: tuple[Clause, ...]
    negated: bool = False

    def tests(self) -> Iterator[Test]:
        for clause in self.clauses:
            if isinstance(clause, Has):
                yield from (test for tests in clause.alternatives for test in tests)
            elif isinstance(clause, Agree):
                yield from clause.features


@dataclass(frozen=True)
class YesOrNo(Expression):
    """Whether a match can be extended by some clauses. Only a `Matcher` can tell."""

    block: Block
    kind = "boolean"

    def tests(self) -> Iterator[Test]:
        return self.block.tests()


@dataclass(frozen=True)
class Request:
    """`keys` together sort the matches into groups, and `expressions` are a table's columns."""

    text: str
    pattern: Block
    filters: tuple[Block, ...]
    whether: Block | None = None
    keys: tuple[Expression, ...] = ()
    expressions: tuple[Expression, ...] = ()
    whether_text: str | None = None

    @property
    def blocks(self) -> list[Block]:
        asked = [each.block for each in self.keys + self.expressions if isinstance(each, YesOrNo)]
        return [block for block in (self.pattern, *self.filters, self.whether, *asked) if block]

    def _asked(self) -> Iterator[tuple[Test, bool]]:
        """Each test, and whether it stands in a `without`."""
        for block in filter(None, (self.pattern, *self.filters, self.whether)):
            yield from ((test, block.negated) for test in block.tests())
        for expression in self.keys + self.expressions:
            yield from ((test, False) for test in expression.tests())

    def tests(self) -> Iterator[Test]:
        return (test for test, _ in self._asked())

    def needs(self) -> Iterator[tuple[Test, bool]]:
        """A test for each feature named, and whether a corpus must have that feature.

        It need not where the feature is only ruled out, or has another to fall back on.
        """
        for test, is_in_without in self._asked():
            *preferred, last = fallbacks(test.feature)
            for feature in preferred:
                yield replace(test, feature=feature), False
            # With no lemmas or tags, words would pass a `without` that they should fail.
            is_ruled_out = test.asks_absence != is_in_without
            is_optional = is_ruled_out and (test.asks_absence or not is_column(last))
            yield replace(test, feature=last), not is_optional

    @property
    def columns(self) -> set[str]:
        """Those of a forest that must be read."""
        return {column for test in self.tests() for column in test.columns}
