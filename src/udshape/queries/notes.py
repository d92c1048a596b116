"""Notes on where a request may count something else than its writer thinks."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from udshape.queries.clauses import Agree, Compare, Has, Link, Request
from udshape.queries.conditions import Test
from udshape.queries.graph import Graph, composed, entries
from udshape.wording import counted, listed


def notes_on(request: Request, graphs: Collection[Graph]) -> Iterator[str]:
    for test in request.tests():
        yield from _on_several_values(test, graphs)
        yield from _on_multiword_tokens(test, graphs)
    for clause in (clause for block in request.blocks for clause in block.clauses):
        if isinstance(clause, Agree):
            yield from _on_agreement(clause, graphs)
    yield from _on_anchors(request)


def _several_values(feature: str, graphs: Collection[Graph]) -> list[str]:
    """Such as `Int,Rel`."""
    names = [graph.names(feature) for graph in graphs if graph.takes_several(feature)]
    return sorted({name for each in names for name in each if "," in name})


def _on_several_values(test: Test, graphs: Collection[Graph]) -> Iterator[str]:
    several = _several_values(test.feature, graphs)
    for value in test.values:
        if found := [name for name in several if value.text in name.split(",")]:
            yield (
                f"A word with {test.feature}={' or '.join(found[:5])} counts as {value.text}, "
                f"since it has several values. For {value.text} alone, as in Grew, "
                f"write /{value.text}/."
            )


def _on_agreement(clause: Agree, graphs: Collection[Graph]) -> Iterator[str]:
    for test in clause.features:
        if several := _several_values(test.feature, graphs):
            yield (
                f"Some words have several values of {test.feature}: {listed(several, 8)}. "
                "Two words agree if they share one, whereas Grew compares all as one text."
            )


def _on_multiword_tokens(test: Test, graphs: Collection[Graph]) -> Iterator[str]:
    if test.feature == "form" and test.values and not test.negated:
        n_tokens, forms = 0, set[str]()
        for graph in graphs:
            tokens = graph.sentences.census("multiword_form")
            tokens = replace(tokens, labels=composed(tokens.labels))
            names = set(tokens.labels.to_list()) - {""}
            found = {form for value in test.values for form in value.matching(names)}
            n_tokens += tokens.count(found.__contains__)
            forms |= found
        if n_tokens:
            yield (
                f"form misses {counted(n_tokens, 'multiword token')} ({listed(sorted(forms), 3)}), "
                "since it sees the words that a token is split into. textform finds them too."
            )
    elif test.feature.startswith("Space"):
        cells = (graph.sentences.census("multiword_misc") for graph in graphs)
        if n_tokens := sum(
            each.count(lambda cell: test.feature in entries(cell)) for each in cells
        ):
            yield (
                f"{test.feature} also stands on {counted(n_tokens, 'multiword token')}. "
                "As in Grew, only that of words is counted."
            )


def _on_anchors(request: Request) -> Iterator[str]:
    clauses = request.pattern.clauses
    links = (each for each in clauses if isinstance(each, Link) and not isinstance(each, Compare))
    linked = {name for link in links for name in link.names}
    for node in request.pattern.nodes:
        own = [clause for clause in clauses if isinstance(clause, Has) and clause.node == node]
        asks_absence = all(
            any(all(test.asks_absence for test in tests) for tests in clause.alternatives)
            and not clause.below
            for clause in own
        )
        if asks_absence and node not in linked:
            yield (
                f"{node} also matches the anchor above each root, as in Grew. "
                f"For words alone, add {node} [form]."
            )
