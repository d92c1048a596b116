"""Finding a request's matches: nodes are bound one by one, for many partial matches at once."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

from udshape.errors import UdshapeError
from udshape.parallel import cached_property, stop_if_abandoned
from udshape.queries.clauses import Block, Distance, Edge, Link, Request, YesOrNo
from udshape.queries.conditions import SENTENCE, Rows
from udshape.queries.expressions import Column, Expression, as_labels, joined
from udshape.queries.graph import Graph
from udshape.queries.parts import Part, in_parts
from udshape.trees.heads import offsets_of
from udshape.trees.labels import Labels

_STEPS_OF_A_SEARCH = 12  # beside one for each node of a table
_ROWS_AT_A_TIME = 500_000
MOST_ROWS, MOST_ROWS_A_WORD = 200_000_000, 200  # whichever allows more
_ORIGIN = " origin"


T = TypeVar("T")


class Effort:
    """The partial matches that a request has tried, in all the parts of a corpus."""

    def __init__(self, graph: Graph, passes: int = 1) -> None:
        self._passes = passes
        self._limit, self._n_tried = max(MOST_ROWS, MOST_ROWS_A_WORD * graph.size), 0

    def spend(self, n_rows: int, share: float) -> None:
        """`share` is the part of all the work that these rows are."""
        stop_if_abandoned()
        self._n_tried += n_rows // self._passes
        if self._n_tried > self._limit or n_rows / share > 5 * self._limit:
            raise UdshapeError(
                f"The request has over {self._limit:,} partial matches, which is the limit. Join "
                "its nodes by edges or by <, or give them features."
            )


def summaries(
    request: Request, graph: Graph, summarise: Callable[["Matcher", Rows], T]
) -> Iterator[T]:
    """Of all the matches in a corpus, a batch at a time in the order of the text, on all cores."""
    effort = Effort(graph)

    def of_part(part: Part) -> list[T]:
        matcher = Matcher(request, part, effort)
        return [summarise(matcher, rows) for rows in matcher.batches()]

    return chain.from_iterable(in_parts(graph, of_part))


class Matcher:
    def __init__(self, request: Request, part: Part, effort: Effort | None = None) -> None:
        self.request, self.part = request, part
        self._effort = effort or Effort(part.whole)
        self._share = part.size / part.whole.size if part.size else 1.0
        self._plans: dict[Block, _Plan] = {}

    def _plan(self, block: Block) -> "_Plan":
        """For clauses that are asked of the pattern's matches."""
        if block not in self._plans:
            self._plans[block] = _Plan(block, self.part, (SENTENCE, *self.request.pattern.nodes))
        return self._plans[block]

    def batches(self) -> Iterator[Rows]:
        """All the matches in the part, in the order of their sentences."""
        pattern = _Plan(self.request.pattern, self.part, [SENTENCE])
        filters = [self._plan(block) for block in self.request.filters]
        for rows, share in self._extended(pattern, {SENTENCE: self.part.anchors}, self._share):
            for plan in filters:
                rows = _chosen(rows, self._extends(plan, rows, share) != plan.block.negated)
            yield rows

    def whether(self, rows: Rows) -> np.ndarray:
        assert self.request.whether
        return self._extends(self._plan(self.request.whether), rows, self._share)

    def column(self, expression: Expression, rows: Rows) -> Column:
        """A value for each match. An expression `of_sentence` needs only `rows[SENTENCE]`."""
        if isinstance(expression, YesOrNo):
            return self._extends(self._plan(expression.block), rows, self._share)
        return expression.values(self.part, rows)

    def key(self, rows: Rows) -> Labels:
        """Each match's group: the values of all the request's keys, as one label."""
        return joined([as_labels(self.column(key, rows)) for key in self.request.keys], ", ")

    def _extends(self, plan: "_Plan", rows: Rows, share: float) -> np.ndarray:
        found = np.zeros(len(rows[SENTENCE]), bool)
        for longer, _ in self._extended(plan, rows | {_ORIGIN: np.arange(len(found))}, share):
            found[longer[_ORIGIN]] = True
        return found

    def _extended(
        self, plan: "_Plan", rows: Rows, share: float, step: int = 0
    ) -> Iterator[tuple[Rows, float]]:
        """Depth first, so that memory is bounded.

        `share` is the part of all the work that `rows` are.
        """
        rows = plan.checked(rows, step)
        if step == len(plan.order):
            yield rows, share
            return
        candidates, starts, ends = plan.candidates(rows, step)
        before = offsets_of(np.maximum(ends - starts, 0))
        self._effort.spend(int(before[-1]), share)
        cuts = np.searchsorted(before, np.arange(0, before[-1], _ROWS_AT_A_TIME), "right") - 1
        for first, last in pairwise([*np.unique(cuts).tolist(), len(starts)]):
            row = np.repeat(np.arange(first, last), np.diff(before[first : last + 1]))
            nodes = candidates[starts[row] + np.arange(before[first], before[last]) - before[row]]
            longer = _chosen(rows, row) | {plan.order[step]: nodes}
            yield from self._extended(plan, longer, share * len(row) / before[-1], step + 1)


def _chosen(rows: Rows, chosen: np.ndarray) -> Rows:
    return {name: nodes[chosen] for name, nodes in rows.items()}


class _Plan:
    """The order in which a block's nodes are bound: those with the fewest choices first."""

    def __init__(self, block: Block, part: Part, bound: Sequence[str]) -> None:
        self.block, self.part, self.bound = block, part, list(bound)
        self.links = [clause for clause in block.clauses if isinstance(clause, Link)]
        self.allowed = {name: np.ones(part.size, bool) for name in block.nodes}
        for clause in block.clauses:
            if not isinstance(clause, Link):
                self.allowed[clause.node] = clause.nodes(part) & self.allowed.get(clause.node, True)
        self.order: list[str] = []
        self._indexes: dict[int, _Index] = {}
        sizes = {name: np.count_nonzero(self.allowed[name]) for name in block.nodes}
        while left := [name for name in block.nodes if name not in self.order]:
            self.order.append(min(left, key=lambda name: (self._choices(name), sizes[name])))

    def _links(self, name: str, step: int) -> list[Link]:
        """Those that can be checked once `name` is bound at this step."""
        known = {*self.bound, *self.order[:step], name}
        return [link for link in self.links if name in link.names and known >= {*link.names}]

    def _choices(self, name: str) -> int:
        def rank(link: Link) -> int:
            if isinstance(link, Edge):
                return link.names.index(name)
            return 1 if isinstance(link, Distance) and link.comparison == "=" else 2

        return min(map(rank, self._links(name, len(self.order))), default=3)

    def candidates(self, rows: Rows, step: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Nodes, and for each row the run of them that the next name may stand for."""
        name, part = self.order[step], self.part
        links = [link for link in self._links(name, step) if len({*link.names}) > 1]
        edges = sorted(
            (link.names.index(name), link.names) for link in links if isinstance(link, Edge)
        )
        if edges:
            is_dependent, (head, dependent) = edges[0]
            if is_dependent:
                return self._index(step, part.heads).runs(rows[head], rows[head] + 1)
            heads, places = part.heads[rows[dependent]], np.arange(len(rows[dependent]))
            fits = self.allowed[name].take(heads, mode="clip") & (heads < part.size)
            return heads, places, places + fits
        first = rows[SENTENCE]
        last = part.ends[part.trees[first]] - 1
        for link in links:
            if isinstance(link, Distance):
                least, most = np.clip(link.bounds, -part.size, part.size).astype(int)
                is_second = link.names[1] == name
                other = rows[link.names[not is_second]]
                first = np.maximum(first, other + (least if is_second else -most))
                last = np.minimum(last, other + (most if is_second else -least))
        return self._index(step).runs(first.clip(max=part.size), (last + 1).clip(0))

    def _index(self, step: int, keys: np.ndarray | None = None) -> "_Index":
        if step not in self._indexes:
            self._indexes[step] = _Index(self.allowed[self.order[step]], keys)
        return self._indexes[step]

    def checked(self, rows: Rows, step: int) -> Rows:
        """The rows that pass what has become checkable, now that `step` nodes are bound."""
        if step:
            name, links = self.order[step - 1], self._links(self.order[step - 1], step - 1)
            # Two names stand for two nodes, unless one ends in $.
            others = [n for n in (*self.bound[1:], *self.order[: step - 1]) if "$" not in n + name]
            passes = [rows[name] != rows[other] for other in others]
        else:
            links = [link for link in self.links if {*self.bound} >= {*link.names}]
            passes = [self.allowed[name][rows[name]] for name in self.bound if name in self.allowed]
        passes += [link.holds(self.part, *(rows[name] for name in link.names)) for link in links]
        return _chosen(rows, reduce(np.logical_and, passes)) if passes else rows


class _Index:
    """The allowed nodes in the order of their keys, which are nodes too: by default themselves."""

    def __init__(self, is_allowed: np.ndarray, keys: np.ndarray | None) -> None:
        self._size = len(is_allowed)
        self._nodes = self._keys = np.flatnonzero(is_allowed)
        if keys is not None:
            self._nodes = self._nodes[np.argsort(keys[self._nodes], kind="stable")]
            self._keys = keys[self._nodes]

    @cached_property
    def _n_before(self) -> np.ndarray:
        return offsets_of(np.bincount(self._keys, minlength=self._size + 1))

    def runs(self, first: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The nodes, and where those start and end whose keys are in each of these ranges."""
        if _STEPS_OF_A_SEARCH * len(first) < self._size:
            return self._nodes, self._keys.searchsorted(first), self._keys.searchsorted(end)
        return self._nodes, self._n_before[first], self._n_before[end]


def key_values(keys: Sequence[Expression], part: Part, rows: Rows) -> Labels:
    """`Matcher.key`, for matches whose matcher is not at hand."""
    pattern = Block(tuple(name for name in rows if name != SENTENCE), ())
    return Matcher(Request("", pattern, (), keys=tuple(keys)), part).key(rows)
