"""Counting the matches of requests in one part of a corpus."""

from collections.abc import Iterator, Sequence

import numpy as np

from udshape.queries.clauses import SENTENCE, Request
from udshape.queries.conditions import Rows
from udshape.queries.graph import Graph
from udshape.queries.matching import Effort, Matcher, key_values
from udshape.queries.parts import Part
from udshape.tasks.counting.counters import Counted, Counter, by_row
from udshape.tasks.counting.shard_counts import BySentence, Names, column_names, stored_or
from udshape.trees.labels import Labels
from udshape.trees.punctuation import word_counts
from udshape.trees.sums import Cells


def matches_by_sentence(request: Request, graph: Graph) -> BySentence:
    """Each sentence's matches, and those of them for which `whether` holds."""
    effort = Effort(graph)

    def count(part: Part) -> tuple[np.ndarray, np.ndarray]:
        matcher, (n_matches, n_yes) = (
            Matcher(request, part, effort),
            np.zeros((2, len(part.forest))),
        )
        for rows in matcher.batches():
            trees = part.trees[rows[SENTENCE]]
            n_matches += np.bincount(trees, minlength=len(n_matches))
            if request.whether and len(trees):
                n_yes += np.bincount(trees, matcher.whether(rows), len(n_yes))
        return n_matches, n_yes if request.whether else n_matches

    return count


def names_of(request: Request, graph: Graph) -> Names:
    several = [graph.takes_several(test.feature) for test in request.tests()]
    return column_names(graph, request.text, request.whether_text, *several)


def stored_matches(request: Request, graph: Graph) -> BySentence:
    return stored_or(matches_by_sentence(request, graph), graph, lambda: names_of(request, graph))


class MatchCounts:
    """The matches of all the `requests`, as a rate of words, sentences, matches or a request's."""

    def __init__(self, requests: Sequence[Request], per: Request | str, graph: Graph) -> None:
        self._requests, self._per, self._keys = requests, per, requests[0].keys
        self._efforts = [Effort(graph) for _ in requests]
        self._counters = [stored_matches(each, graph) for each in requests]
        self._of_total = stored_matches(per, graph) if isinstance(per, Request) else None
        # A match in a conversation is a rate of the conversations' words, and not of all.
        self._of_sentences = [key for key in self._keys if key.of_sentence and per != "matches"]
        self._total = per.text if isinstance(per, Request) else per

    @property
    def counter(self) -> Counter:
        is_own = self._per == "matches" or self._of_sentences
        return Counter(self._by_key if self._keys else self._plain, self if is_own else self._total)

    def _batches(self, part: Part) -> Iterator[tuple[Matcher, Rows]]:
        for request, effort in zip(self._requests, self._efforts, strict=True):
            matcher = Matcher(request, part, effort)
            yield from ((matcher, rows) for rows in matcher.batches() if len(rows[SENTENCE]))

    def _sizes(self, part: Part) -> np.ndarray:
        """Each sentence's total."""

        def sizes() -> np.ndarray:
            if self._of_total:
                return self._of_total(part)[0]
            return word_counts(part.forest) if self._per == "words" else np.ones(len(part.forest))

        return part.kept(("sizes", self._total), sizes)

    def _totals(self, part: Part, rows: np.ndarray) -> list[Cells]:
        return part.kept(("totals", self._total), lambda: by_row(rows, self._sizes(part)))

    def _plain(self, part: Part, rows: np.ndarray) -> Counted:
        n_matches, n_yes = np.sum([count(part) for count in self._counters], axis=0)
        if self._per == "matches":
            return Counted(by_row(rows, n_yes), by_row(rows, n_matches), is_bounded=True)
        is_bounded = bool((n_yes <= self._sizes(part)).all())
        return Counted(by_row(rows, n_yes), self._totals(part, rows), is_bounded)

    def _by_key(self, part: Part, rows: np.ndarray) -> Counted:
        sentences, within = None, {}
        if self._of_sentences:
            sentences = key_values(self._of_sentences, part, {SENTENCE: part.anchors})
            if len(self._of_sentences) == len(self._keys):
                within = {value: value for value in sentences.names[1:]}
        counts, totals, n_matches = [], [], np.zeros(len(rows))
        for matcher, found in self._batches(part):
            trees, values = part.trees[found[SENTENCE]], matcher.key(found)
            n_matches += np.bincount(trees, minlength=len(rows))
            totals.append(_cells(rows[trees], values))
            if matcher.request.whether:
                counts.append(_cells(rows[trees], values, matcher.whether(found)))
            if sentences is not None:
                first = np.unique(values.codes, return_index=True)[1]
                within |= zip(
                    values[first].to_list(), sentences[trees[first]].to_list(), strict=True
                )
        if self._per == "matches":
            return Counted(counts, totals, is_bounded=True)
        sizes = self._sizes(part)
        of_all = self._totals(part, rows) if sentences is None else [_cells(rows, sentences, sizes)]
        return Counted(totals, of_all, bool((n_matches <= sizes).all()), within)


def _cells(rows: np.ndarray, values: Labels, counts: np.ndarray | None = None) -> Cells:
    return Cells.summed(rows, values.codes, counts, np.array(values.names, object))
