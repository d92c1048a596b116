"""What each kind of question counts: matches, the words that could fill a slot, or edges."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from udshape.errors import UdshapeError
from udshape.queries.clauses import Request
from udshape.queries.conditions import SENTENCE, Rows
from udshape.queries.expressions import Expression, as_labels, joined
from udshape.queries.graph import FRAME, LABEL, Graph
from udshape.queries.matching import Effort, Matcher, summaries
from udshape.queries.parts import Part, in_parts
from udshape.trees.labels import Labels, main_relation

MOST_MATCHES, MOST_MATCHES_A_WORD = 5_000_000, 5  # whichever allows more


@dataclass(frozen=True)
class Cases:
    """Each case has a tree, a value, and an outcome: a yes or no, or the value of a second key.

    `words` has a column for each case, with the words that its example marks, from 1. A case is
    only set against others of its stratum.
    """

    trees: np.ndarray
    words: np.ndarray
    values: Labels
    outcomes: np.ndarray | Labels
    strata: Labels

    @classmethod
    def of(
        cls,
        part: Part,
        nodes: np.ndarray,
        values: Labels,
        outcomes: np.ndarray | Labels,
        strata: Labels | None = None,
    ) -> Self:
        trees = part.trees[nodes[0]]
        words = (nodes - part.anchors[trees]).astype(np.int16)
        strata = Labels.absent(len(trees)) if strata is None else strata
        return cls((trees + part.place.start).astype(np.int32), words, values, outcomes, strata)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self | None:
        if not (parts := [each for each in parts if len(each.trees)]):
            return None
        outcomes: list[Any] = [each.outcomes for each in parts]
        return cls(
            np.concatenate([each.trees for each in parts]),
            np.hstack([each.words for each in parts]),
            Labels.concatenate([each.values for each in parts]),
            (Labels if isinstance(outcomes[0], Labels) else np).concatenate(outcomes),
            Labels.concatenate([each.strata for each in parts]),
        )


def of_forms(request: Request, graph: Graph, kept: np.ndarray) -> Cases | None:
    """The matches in the `kept` trees, each with its answer to `whether`."""
    return _of_matches(request, graph, kept, lambda m, rows: (m.key(rows), m.whether(rows)))


def of_pairs(request: Request, graph: Graph, kept: np.ndarray) -> Cases | None:
    def both(matcher: Matcher, rows: Rows) -> Iterable[Labels]:
        return (as_labels(matcher.column(key, rows)) for key in request.keys)

    return _of_matches(request, graph, kept, both)


def _of_matches(
    request: Request, graph: Graph, kept: np.ndarray, read: Callable[[Matcher, Rows], Iterable[Any]]
) -> Cases | None:
    def of_batch(matcher: Matcher, rows: Rows) -> Cases:
        part, names = matcher.part, (SENTENCE, *request.pattern.nodes)
        is_kept = kept[part.place][part.trees[rows[SENTENCE]]]
        rows = {name: rows[name][is_kept] for name in names}
        return Cases.of(part, np.array(list(rows.values())), *read(matcher, rows))

    limit, n_matches, parts = max(MOST_MATCHES, MOST_MATCHES_A_WORD * graph.size), 0, []
    for cases in summaries(request, graph, of_batch):
        parts.append(cases)
        if (n_matches := n_matches + len(cases.trees)) > limit:
            raise UdshapeError(
                f"The request has over {limit:,} matches, which is the limit for collocations. "
                "Join its nodes by edges, or give them features."
            )
    return Cases.concatenate(parts)


class _Candidates(NamedTuple):
    """Words or edges of a part. `values` takes some `nodes`, and gives "" to leave one out."""

    nodes: np.ndarray
    outcomes: np.ndarray
    strata: Labels
    values: Callable[[np.ndarray], Labels]


def _in_used_strata(graph: Graph, find: Callable[[Part], list[_Candidates]]) -> list[Cases | None]:
    """For each kind of candidate, those in a stratum where the outcome occurs at all."""

    def strata_of(part: Part) -> list[set[str]]:
        return [{*each.strata[each.outcomes].trimmed().to_list()} for each in find(part)]

    used = [set[str]().union(*kind) for kind in zip(*in_parts(graph, strata_of), strict=True)]

    def cases_of(part: Part) -> list[Cases]:
        found = []
        for (nodes, outcomes, strata, read), names in zip(find(part), used, strict=True):
            chosen = np.flatnonzero(strata.where(names.__contains__))
            values = read(nodes[:, chosen])
            chosen, values = chosen[values.codes > 0], values[values.codes > 0].trimmed()
            found.append(Cases.of(part, nodes[:, chosen], values, outcomes[chosen], strata[chosen]))
        return found

    return [Cases.concatenate(kind) for kind in zip(*in_parts(graph, cases_of), strict=True)]


def of_slot(request: Request, graph: Graph, kept: np.ndarray) -> Cases | None:
    """All words, and whether each fills the slot. One that is in several matches counts once."""
    [key], effort = request.keys, Effort(graph, passes=2)
    [node], has_strata = key.nodes, is_within_tags(key, graph)

    def find(part: Part) -> list[_Candidates]:
        matcher, words, in_slot = (
            Matcher(request, part, effort),
            _words(part, kept),
            np.zeros(part.size, bool),
        )
        for rows in matcher.batches():
            in_slot[rows[node]] = True

        def values(nodes: np.ndarray) -> Labels:
            return as_labels(matcher.column(key, {node: nodes[0]}))

        strata = _tags(part)[words] if has_strata else Labels.absent(len(words))
        return [_Candidates(words[None], in_slot[words], strata, values)]

    return _in_used_strata(graph, find)[0]


def is_within_tags(key: Expression, graph: Graph) -> bool:
    """A tag cannot be set against other words with that tag."""
    features, tags = {t.feature.rpartition("/")[2] for t in key.tests()}, graph.sentences.tag_column
    return graph.sentences.known(tags) and tags not in features


def of_sketch(lemma: str, graph: Graph, kept: np.ndarray) -> dict[str, Cases]:
    """The lemma's dependents, its heads and its frames, among those of all words.

    The value of an edge is its relation and the partner's lemma, with a tab between them.
    """

    def find(part: Part) -> list[_Candidates]:
        lemmas, relations, words = part.feature("lemma"), part.feature(LABEL), _words(part, kept)
        is_lemma = lemmas.where(lemma.__eq__)
        is_punctuation = relations.where(lambda name: main_relation(name) == "punct")
        below = words[~is_punctuation[words] & ~np.isin(part.heads[words], part.anchors)]

        def edges(dependents: np.ndarray, partners: np.ndarray) -> Labels:
            found = joined([relations[dependents], lemmas[partners]], "\t")
            return Labels(found.codes * (lemmas.codes[partners] > 0), found.names)

        above, strata = part.heads[below], relations[below]
        return [
            _Candidates(
                np.array([above, below]), is_lemma[above], strata, lambda n: edges(n[1], n[1])
            ),
            _Candidates(np.array([below, above]), is_lemma[below], strata, lambda n: edges(*n)),
            _Candidates(
                words[None],
                is_lemma[words],
                _tags(part)[words],
                lambda nodes: as_labels(part.feature(FRAME)[nodes[0]]),
            ),
        ]

    roles = zip(("dependent", "head", FRAME), _in_used_strata(graph, find), strict=True)
    return {role: cases for role, cases in roles if cases}


def _tags(part: Part) -> Labels:
    return part.feature(part.forest.tag_column)


def _words(part: Part, kept: np.ndarray) -> np.ndarray:
    return np.flatnonzero(part.of_nodes(np.repeat(kept[part.place], part.forest.lengths)))
