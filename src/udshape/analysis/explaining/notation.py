"""A construction in STARK's notation, in plain words, and as a request for Grew-match."""

import json
import re

from udshape.trees.construction_counts import CHAIN, FORK, Construction, Edge
from udshape.trees.labels import BLANKS
from udshape.trees.universal import RELATIONS, TAGS


def pattern(construction: Construction) -> str:
    """In sentence order, with the arrow's point at the dependent: `VERB >obl (ADP <case NOUN)`."""
    kind, edges = construction
    if kind == CHAIN:
        lower = _around(edges[1].head, [(edges[1], _tag(edges[1].dependent))])
        return _around(edges[0].head, [(edges[0], f"({lower})")])
    return _around(edges[0].head, [(edge, _tag(edge.dependent)) for edge in edges])


def _around(head: str, dependents: list[tuple[Edge, str]]) -> str:
    before = [f"{text} <{edge.relation}" for edge, text in dependents if edge.before]
    after = [f">{edge.relation} {text}" for edge, text in dependents if not edge.before]
    return " ".join([*before, _tag(head), *after])


def _tag(tag: str) -> str:
    return tag or "_"


def description(construction: Construction) -> str:
    kind, edges = construction
    top = f"{_dependent(edges[0])} {_side(edges[0])} {_word(edges[0].head)}"
    if kind == CHAIN:
        return f"{top}, itself with {_dependent(edges[1])} {_side(edges[1])} it"
    if kind == FORK and edges[0].before == edges[1].before:
        second = f"{_dependent(edges[1])}, {_side(edges[1])} {_word(edges[0].head)}"
        return f"{_dependent(edges[0])}, then {second}"
    return f"{top}, and {_dependent(edges[1])} after it" if kind == FORK else top


def _side(edge: Edge) -> str:
    return "before" if edge.before else "after"


def _word(tag: str) -> str:
    return "a word" if tag in BLANKS else TAGS.get(tag, f"a word tagged {tag}")


def _dependent(edge: Edge) -> str:
    word, (relation, _, subtype) = _word(edge.dependent), edge.relation.partition(":")
    if relation not in RELATIONS:
        return word if edge.relation in BLANKS else f"{word} as {edge.relation}"
    role = RELATIONS[relation] + (f" ({subtype})" if subtype else "")
    return word if word.split(" ", 1)[-1] == role else f"{word} as {role}"


def grew(construction: Construction, *, subtypes: bool) -> str:
    """H is the head, and A and B are the words that the first and the second edge lead to."""
    kind, edges = construction
    clauses = [_node("H", edges[0].head)]
    for edge, name in zip(edges, "AB", strict=False):
        head = "A" if kind == CHAIN and name == "B" else "H"
        clauses += [_node(name, edge.dependent), f"{head} {_arrow(edge.relation, subtypes)} {name}"]
        clauses.append(f"{name} << {head}" if edge.before else f"{head} << {name}")
    if kind == FORK and edges[0].before == edges[1].before:
        clauses.append("A << B")
    return f"pattern {{ {'; '.join(clauses)} }}"


def _node(name: str, tag: str) -> str:
    # Any word has a tag, and Grew's node above the root has none.
    return f"{name} [upos]" if tag in BLANKS else f"{name} [upos={_quoted(tag)}]"


def _arrow(relation: str, subtypes: bool) -> str:
    """Grew calls the part of a relation before its colon `1`."""
    if relation in BLANKS:
        return "->"
    return f"-[{_quoted(relation)}]->" if subtypes else f"-[1={_quoted(relation)}]->"


def _quoted(label: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z]\w*(:\w+)*", label, re.ASCII)
    return label if is_plain else json.dumps(label, ensure_ascii=False)
