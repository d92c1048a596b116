"""A question about the matches of requests, and which corpora can answer it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from udshape.corpora.reading import request_text
from udshape.errors import UdshapeError, unknown
from udshape.formats.files import PathLike
from udshape.queries.clauses import Block, Request
from udshape.queries.graph import FORMS, META, Graph, fallbacks
from udshape.queries.lacking import NotAnnotated, lacks
from udshape.queries.parsing import parse_request
from udshape.queries.parts import in_parts
from udshape.queries.vocabulary import check_spelling
from udshape.stats.rate_tests import Kind
from udshape.tasks.counting.counters import Order, Tallies, tallied
from udshape.tasks.counting.match_counts import (
    MatchCounts,
    matches_by_sentence,
    names_of,
    stored_matches,
)
from udshape.tasks.counting.profile_files import SHIPPED, Entry, is_shipped, read_entries
from udshape.tasks.counting.shard_counts import BySentence, Names

_SIZES = ("words", "sentences")
_OF_A_LANGUAGE = {*FORMS, "lemma", "xpos"}
_STRAY_RATE = 0.02  # per 100 words


@dataclass(frozen=True, eq=False)
class Question:
    """The matches of all the `requests` together, as a rate of `per`.

    A feature has its `entry` too, and may have requests for a corpus that `otherwise` lacks it.
    """

    requests: tuple[Request, ...]
    per: Request | str
    otherwise: tuple[Request, ...] = ()
    entry: Entry = Entry()  # noqa: RUF009 (it is immutable)

    @classmethod
    def of(
        cls,
        requests: Sequence[PathLike],
        whether: str | None = None,
        key: str | Sequence[str] | None = None,
        per: PathLike = "words",
        features: PathLike = SHIPPED[-1],
    ) -> "Question":
        """The name of one of the `features` may stand in place of the requests."""
        texts = list(map(request_text, requests))
        if len(texts) == 1 and "{" not in texts[0] and (entry := _named(texts[0], features)):
            if entry.whether and whether is not None:
                raise UdshapeError(f"{texts[0]} already asks whether {entry.whether}")
            if whether is not None or per != "words":
                changed = {"whether": whether or entry.whether, "per": request_text(per)}
                entry = entry.model_copy(update=changed)
            return cls.of_entry(entry, key)
        return cls(_parsed(texts, whether, key), _total(per, whether))

    @classmethod
    def of_entry(cls, entry: Entry, key: str | Sequence[str] | None = None) -> "Question":
        requests, otherwise = (
            _parsed([texts] if isinstance(texts, str) else texts, entry.whether, key)
            for texts in (entry.request, entry.otherwise or [])
        )
        return cls(requests, _total(entry.per, entry.whether), otherwise, entry)

    def with_each(self, changed: Callable[[Request], Request]) -> "Question":
        """With the same change to every request that may be asked."""
        requests, otherwise = (tuple(map(changed, e)) for e in (self.requests, self.otherwise))
        return replace(self, requests=requests, otherwise=otherwise)

    @property
    def _asked(self) -> list[Request]:
        asked = (*self.requests, *self.otherwise, self.per)
        return [each for each in asked if isinstance(each, Request)]

    @property
    def columns(self) -> set[str]:
        judged = [parse_request(self.entry.judged_by)] if self.entry.judged_by else []
        return {column for request in self._asked + judged for column in request.columns}

    @property
    def total_name(self) -> str:
        if isinstance(self.per, str):
            return self.per
        return f"matches of `{' '.join(self.per.text.split())}`"

    def check(self, graphs: Mapping[str, Graph]) -> list[str]:
        """Fail on a mistake, or if no corpus can answer. The result has notes on the request."""
        notes = self.check_spelling(graphs)
        if len(lacking := self.lacking(graphs)) == len(graphs):
            raise NotAnnotated.since(lacking)
        return notes

    def check_spelling(self, graphs: Mapping[str, Graph]) -> list[str]:
        """A shipped feature names labels of many treebanks, so only what is added is checked."""
        asked = self._asked
        if is_shipped(self.entry):
            asked = [replace(self.requests[0], pattern=Block((), ()), filters=())]
            asked += [self.per] if isinstance(self.per, Request) else []
        notes = (note for request in asked for note in check_spelling(request, graphs))
        return list(dict.fromkeys(notes))

    def lacking(self, graphs: Mapping[str, Graph]) -> dict[str, str]:
        """For each corpus that cannot answer, the reason, which starts with its name."""
        reasons = {name: self._choice(graph)[1] for name, graph in graphs.items()}
        return {name: f"{name} {reason}" for name, reason in reasons.items() if reason}

    def requests_for(self, graph: Graph) -> tuple[Request, ...]:
        """Those that are asked of this corpus; none if it cannot answer."""
        return self._choice(graph)[0]

    def _choice(self, graph: Graph) -> tuple[tuple[Request, ...], str]:
        return graph.kept(self, lambda: self._choose(graph))

    def _choose(self, graph: Graph) -> tuple[tuple[Request, ...], str]:
        if isinstance(self.per, Request) and (reason := lacks([self.per], graph)):
            return (), reason
        reasons = []
        for requests in filter(None, (self.requests, self.otherwise)):
            if not (reason := self._unfit(requests, graph) or lacks(requests, graph)):
                reason = self._unmarked(requests, graph)
                return () if reason else requests, reason
            reasons.append(reason)
        return (), reasons[-1]

    def _unfit(self, requests: Sequence[Request], graph: Graph) -> str:
        """Whether the corpus has another scheme or language than the feature is written for."""
        annotation, tests = graph.annotation, [test for each in requests for test in each.tests()]
        for column in ("deprel", "upos") if self.entry.scheme == "UD" else ():
            if any(column in t.columns for t in tests) and (reason := annotation.lacks_ud(column)):
                return reason
        read = {name for test in tests for name in fallbacks(test.feature)}
        if self.entry.language == "English" and read & _OF_A_LANGUAGE and not annotation.is_english:
            return annotation.lacks_column("words") or "is not in English"
        return ""

    def _unmarked(self, requests: Sequence[Request], graph: Graph) -> str:
        """A part of an input marks what that input marks."""
        entry, least = self.entry, self.entry.unmarked_below
        if entry.language == "English" and not graph.annotation.is_english:
            least = max(least, _STRAY_RATE)  # the Czech past, for one, has no finite form
        if not (entry.often_unmarked or least):
            return ""
        judged = (parse_request(entry.judged_by),) if entry.judged_by else requests
        reasons = []
        for whole in graph.sources or [graph]:
            count = whole.kept((self, judged), partial(_n_matches, judged, whole))
            reasons.append(whole.annotation.lacks_cases(count, least, entry.often_unmarked))
        return reasons[0] if all(reasons) else ""

    def order(self, graphs: Mapping[str, Graph]) -> Order:
        """What `tallied` takes."""
        lacking = self.lacking(graphs)
        counters = {
            name: MatchCounts(self.requests_for(graph), self.per, graph).counter
            for name, graph in graphs.items()
            if name not in lacking
        }
        kind: Kind = "share" if self.per == "matches" else "events"
        return Order(counters, kind, lacking, has_key=bool(self.requests[0].keys))

    def by_sentence(self, graph: Graph) -> dict[Names, BySentence]:
        """For a shard. Comments may hold for whole documents, so it cannot ask about those."""
        judged = [parse_request(self.entry.judged_by)] if self.entry.judged_by else []
        return {
            names_of(request, graph): matches_by_sentence(request, graph)
            for request in self._asked + judged
            if not any(test.feature.startswith(META) for test in request.tests())
        }

    def tallies(
        self, graphs: Mapping[str, Graph], rows: Mapping[str, np.ndarray] | None = None
    ) -> Tallies:
        """It is an error if no corpus can answer."""
        if not (order := self.order(graphs)).counters:
            raise NotAnnotated.since(order.lacking)
        return tallied({"": order}, graphs, rows)[""]


def _named(name: str, features: PathLike) -> Entry | None:
    entries = read_entries(features)
    if name not in entries:
        if re.fullmatch(r"\w+", name):
            raise UdshapeError(
                f"{name} is no request, such as pattern {{ V -[obj]-> O }}, and no file: "
                f"{unknown('feature', name, entries)}"
            )
        return None
    if entries[name].measure:
        raise UdshapeError(f"{name} measures whole trees, so it has no matches. Use `profile`.")
    return entries[name]


def _parsed(
    texts: Sequence[str], whether: str | None, key: str | Sequence[str] | None
) -> tuple[Request, ...]:
    return tuple(parse_request(request_text(text), whether, key) for text in texts)


def _total(per: PathLike, whether: str | None) -> Request | str:
    if whether is not None:
        if per not in ("words", "matches"):
            raise UdshapeError(
                "With `whether` the rate is a share of the matches, so it takes no `per`"
            )
        return "matches"
    if per in _SIZES:
        return str(per)
    if re.fullmatch(r"\w*", text := request_text(per)):
        raise UdshapeError(
            f"per is words, sentences, a request or its file: {unknown('total', text, _SIZES)}"
        )
    return parse_request(text)


def _n_matches(requests: Sequence[Request], graph: Graph) -> int:
    counters = [stored_matches(request, graph) for request in requests]
    return int(sum(in_parts(graph, lambda part: sum(each(part)[0].sum() for each in counters))))
