"""The clauses that a request is made of, and where each holds."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from udshape.errors import UdshapeError
from udshape.queries.graph import Graph, column_of
from udshape.trees.labels import Labels
from udshape.trees.statistics import is_projective

# Partial matches: for each name, its node in each. `SENTENCE` is bound to the anchor.
Rows = dict[str, np.ndarray]
SENTENCE = " sentence"
OPERATORS = {
    **{"=": operator.eq, "<>": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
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

    def mistake(self, message: str) -> UdshapeError:
        return UdshapeError(self.pointed_at(message[:1].upper() + message[1:]))


@dataclass(frozen=True)
class Value:
    text: str
    regex: re.Pattern | None
    place: Place = field(compare=False)


@dataclass(frozen=True)
class Test:
    """Without `values`, whether a node has the feature or, if `negated`, lacks it."""

    feature: str
    values: tuple[Value, ...]
    negated: bool
    place: Place = field(compare=False)

    def nodes(self, graph: Graph) -> np.ndarray:
        texts = {value.text for value in self.values if not value.regex}
        regexes = [value.regex for value in self.values if value.regex]

        def holds(name: str) -> bool:
            if not self.values:
                return bool(name) != self.negated
            is_listed = name in texts or any(regex.fullmatch(name) for regex in regexes)
            return bool(name) and is_listed != self.negated

        return graph.kept(self, lambda: graph.feature(self.feature).where(holds))


@dataclass(frozen=True)
class Has:
    """The node passes all the tests of some alternative or, if `below`, a dependent of it does."""

    node: str
    alternatives: tuple[tuple[Test, ...], ...]
    below: bool = False

    def nodes(self, graph: Graph) -> np.ndarray:
        every = np.ones(graph.size, bool)
        passes = (
            reduce(np.logical_and, (t.nodes(graph) for t in tests), every)
            for tests in self.alternatives
        )
        found = reduce(np.logical_or, passes)
        return (
            np.bincount(graph.heads[found], minlength=graph.size + 1)[:-1] > 0
            if self.below
            else found
        )


@dataclass(frozen=True)
class Structure:
    """Of the whole sentence, which is always a tree."""

    kind: str
    negated: bool
    node = SENTENCE

    def nodes(self, graph: Graph) -> np.ndarray:
        if self.kind == "projective":
            return (graph.kept(self.kind, lambda: is_projective(graph.forest)) != self.negated)[
                graph.trees
            ]
        return np.full(graph.size, (self.kind != "cyclic") != self.negated)


@dataclass(frozen=True)
class Link:
    """A clause about several nodes."""

    names: tuple[str, ...]

    def holds(self, graph: Graph, *nodes: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Edge(Link):
    def holds(self, graph: Graph, *nodes: np.ndarray) -> np.ndarray:
        head, dependent = nodes
        return graph.heads[dependent] == head


class Dominates(Link):
    def holds(self, graph: Graph, *nodes: np.ndarray) -> np.ndarray:
        (above, below), (places, sizes) = nodes, graph.subtrees
        steps = places[below] - places[above]
        return (steps > 0) & (steps < sizes[above])


@dataclass(frozen=True)
class Distance(Link):
    """How far the second node is after the first or, if `absolute`, from it."""

    comparison: str
    words: int
    absolute: bool = False

    def holds(self, graph: Graph, *nodes: np.ndarray) -> np.ndarray:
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
class Agree(Link):
    """Both nodes have their feature, with the same value or, if `negated`, with another."""

    features: tuple[Test, Test]
    negated: bool

    def holds(self, graph: Graph, *nodes: np.ndarray) -> np.ndarray:
        def codes() -> np.ndarray:
            both = Labels.aligned([graph.feature(each.feature) for each in self.features])
            return np.array([labels.codes for labels in both])

        ours, theirs = (
            of[node] for of, node in zip(graph.kept(self.features, codes), nodes, strict=True)
        )
        return (ours > 0) & (theirs > 0) & ((ours == theirs) != self.negated)


@dataclass(frozen=True)
class Arcs(Link):
    """How an edge or a node lies to an edge. Each edge is given by its two ends."""

    position: str  # `<<` within, `><` crossing or `<>` apart

    def holds(self, graph: Graph, *nodes: np.ndarray) -> np.ndarray:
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
class Key:
    """What groups matches: a feature of a node, or `length`, `delta` or `order` of nodes."""

    nodes: tuple[str, ...]
    what: Test | str


@dataclass(frozen=True)
class Request:
    text: str
    pattern: Block
    filters: tuple[Block, ...]
    whether: Block | None = None
    keys: tuple[Key, ...] = ()

    def tests(self) -> Iterator[Test]:
        for block in filter(None, (self.pattern, *self.filters, self.whether)):
            yield from block.tests()
        yield from (key.what for key in self.keys if isinstance(key.what, Test))

    @property
    def columns(self) -> set[str]:
        return {column for test in self.tests() for column in column_of(test.feature)}
