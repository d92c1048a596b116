"""From the text of a request to its clauses."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from udshape.errors import UdshapeError, unknown
from udshape.queries.clauses import (
    OPERATORS,
    SENTENCE,
    Agree,
    Arcs,
    Block,
    Clause,
    Distance,
    Dominates,
    Edge,
    Has,
    Key,
    Place,
    Request,
    Structure,
    Test,
)
from udshape.queries.graph import EDGE, EDGE_PARTS, LABEL, META, feature_name
from udshape.queries.values import unquoted, value_of

MAX_NODES = 30
_STRUCTURE = re.compile(r"is_(not_)?(projective|tree|forest|cyclic)")
_EDGE_FEATURES = ("label", "1", *EDGE_PARTS, "enhanced")
_UNSUPPORTED = re.compile(r"(commands|rule|strat|package|import|include|lexicon|graph)\b|#BEGIN")
_EXPECTED = {
    **{"NAME": "a node's name", "LABEL": "a feature or a value", "STRING": "a value in quotes"},
    **{"FIELD": "NODE.feature", "INTEGER": "a number", "COMPARISON": "<, <<", "$END": "the end"},
}


@cache
def _parser() -> Lark:
    starts = ["request", "whether", "keys"]
    return Lark.open_from_package(__name__, "grammar.lark", parser="lalr", start=starts)


def parse_request(text: str, whether: str | None = None, key: str | None = None) -> Request:
    """`whether` and `key` may name the nodes and edges of the pattern."""
    items = [item.children for item in _parsed(text, "request").children]
    scope = _Scope(text)
    about_sentence = [
        c for kind, *each in items if kind == "global" for c in map(scope.about, each)
    ]
    patterns = [clause for kind, *each in items if kind == "pattern" for clause in each[0].children]
    pattern = scope.block(patterns, about_sentence)
    filters = tuple(
        scope.within(text).block(each[0].children, negated=kind == "without")
        for kind, *each in items
        if kind in ("with", "without")
    )
    asked, keys = None, tuple[Key, ...]()
    if whether is not None:
        asked = scope.within(whether).block(_parsed(whether, "whether").children[-1].children)
    if key is not None:
        keys = tuple(map(scope.within(key).key, _parsed(key, "keys").children))
    return Request(text, pattern, filters, asked, keys)


def _parsed(text: str, start: str) -> Any:
    if not isinstance(text, str):
        raise UdshapeError(f"A {start} is text in Grew's syntax, not {type(text).__name__}")
    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        at_end = token is not None and token.type == "$END"
        place = Place(text, len(text.rstrip()) if at_end else error.pos_in_stream or 0)
        rest = text[place.start :]
        if found := _UNSUPPORTED.match(rest):
            raise place.mistake(f"Grew's `{found[0]}` is not supported") from None
        if rest.startswith(tuple("\u201c\u201d\u201e\u2018\u2019'")):
            raise place.mistake('a value takes straight double quotes, as in "be"') from None
        if start == "request" and not text[: place.start].strip():
            raise place.mistake("a request looks like this: pattern { V -[nsubj]-> S }") from None
        names = error.interactive_parser.accepts() if error.interactive_parser else set()
        expected = sorted(filter(None, map(_spelt, names)))
        found_here = "the end" if at_end else repr(rest.split()[0][:20])
        raise place.mistake(
            f"found {found_here}, and expected one of: {'  '.join(expected)}"
        ) from None


def _spelt(terminal: str) -> str:
    if terminal in _EXPECTED:
        return _EXPECTED[terminal]
    pattern = _parser().get_terminal(terminal).pattern
    return pattern.value if pattern.type == "str" else ""


class _Scope:
    """The nodes and edges that have a name so far."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.nodes: dict[str, None] = {}
        self.edges: dict[str, tuple[str, str]] = {}

    def within(self, text: str) -> "_Scope":
        inner = _Scope(text)
        inner.nodes, inner.edges = dict(self.nodes), dict(self.edges)
        return inner

    def at(self, token: Token) -> Place:
        return Place(self.text, token.start_pos or 0)

    def block(self, trees: list[Tree], more: Any = (), *, negated: bool = False) -> Block:
        n_outer = len(self.nodes)
        for tree in trees:
            self._declare(tree)
        clauses = [clause for tree in trees for clause in self._clauses(tree)]
        return Block(tuple(self.nodes)[n_outer:], (*more, *clauses), negated)

    def _declare(self, tree: Any) -> None:
        if tree.data not in ("node", "edge", "incoming", "outgoing", "dominance"):
            return
        names = [child for child in tree.children if isinstance(child, Token)]
        if tree.data == "edge" and len(names) == 3:
            edge = names.pop(0)
            if edge in self.edges or edge in self.nodes:
                raise self.at(edge).mistake(f"the name {edge} is taken")
            self.edges[str(edge)] = str(names[0]), str(names[1])
        for name in names:
            if name in self.edges:
                raise self.at(name).mistake(f"{name} is an edge, and a node is needed")
            self.nodes[str(name)] = None
            if len(self.nodes) > MAX_NODES:
                raise self.at(name).mistake(f"over the limit of {MAX_NODES} nodes")

    def _clauses(self, tree: Any) -> Iterator[Clause]:
        match tree.data, tree.children:
            case "node", [name, *alternatives]:
                tests = (tuple(map(self._test, each.children)) for each in alternatives)
                yield Has(str(name), tuple(tests) or ((),))
            case "edge", [_, head, arrow, dependent]:
                yield Edge((str(head), str(dependent)))
                yield Has(str(dependent), (self._label(arrow),))
            case "incoming", [arrow, name]:
                yield Has(str(name), (self._label(arrow),))
                yield Distance((SENTENCE, str(name)), ">", 0)
            case "outgoing", [name, arrow]:
                yield Has(str(name), (self._label(arrow),), below=True)
            case "dominance", names:
                yield Dominates(tuple(map(str, names)))
            case "order", [first, sign, second]:
                yield self._order(first, sign, second)
            case "distance", [span, sign, number]:
                key = self.key(span)
                yield self._distance(key, sign, number)
            case "two_fields", [first, sign, second]:
                yield self._comparison(first, sign, second)
            case _, [field, *rest]:
                yield self._field_clause(tree.data, field, *rest)

    def _test(self, tree: Any, prefix: str = "") -> Test:
        name, *rest = tree.children
        parts: Any = name.children if isinstance(name, Tree) else [name]
        feature = self._feature(prefix, "__".join(map(unquoted, parts)), parts[0])
        return self._valued(feature, parts[0], *rest, absent=tree.data == "absent")

    def _valued(
        self, feature: str, at: Token, sign: Any = None, values: Any = None, *, absent: bool = False
    ) -> Test:
        found = tuple(value_of(each, self.at(each)) for each in values.children) if values else ()
        is_enhanced = feature == f"{EDGE}enhanced" and not absent
        if is_enhanced or (feature == LABEL and any(v.text.startswith("E:") for v in found)):
            raise self.at(at).mistake(
                "enhanced edges are not supported: requests see the basic tree"
            )
        if sign == "<>" and not found:
            raise self.at(sign).mistake("for a feature that is not there, write !feature")
        return Test(feature, found, absent or sign == "<>", self.at(at))

    def _feature(self, prefix: str, name: str, at: Token) -> str:
        if prefix == EDGE and name not in _EDGE_FEATURES:
            raise self.at(at).mistake(unknown("feature of an edge", name, _EDGE_FEATURES))
        if not prefix and (
            name in ("wordform", "position", "deps")
            or (name.startswith("__") and "MISC" not in name)
        ):
            raise self.at(at).mistake(f"the feature {name} is not supported")
        if not prefix and name in ("deprel", "head"):
            raise self.at(at).mistake("a word's relation is an edge, as in * -[nsubj]-> X")
        return prefix + (name if prefix else feature_name(name))

    def _label(self, arrow: Any) -> tuple[Test, ...]:
        if arrow.data != "labels":
            return tuple(self._test(each, EDGE) for each in arrow.children)
        caret, values = arrow.children
        if not values.children:
            return ()
        return (self._valued(LABEL, values.children[0], caret and "<>", values),)

    def about(self, tree: Any) -> Clause:
        name = tree.children[0]
        if tree.data == "present" and (found := _STRUCTURE.fullmatch(name)):
            return Structure(found[2], bool(found[1]))
        if tree.data == "present" and name.startswith("is_"):
            known = [
                f"is_{no}{kind}"
                for no in ("", "not_")
                for kind in ("projective", "tree", "forest", "cyclic")
            ]
            raise self.at(name).mistake(unknown("property", str(name), known))
        tree.children[0] = name.update(value=name.removeprefix("meta."))
        return Has(SENTENCE, ((self._test(tree, META),),))

    def _node(self, name: Token) -> str:
        if name not in self.nodes:
            others = f"The nodes are {', '.join(self.nodes)}. " if self.nodes else ""
            raise self.at(name).mistake(
                f"unknown node {name}. {others}Declare one by an edge, or as {name} []"
            )
        return str(name)

    def key(self, tree: Any) -> Key:
        if isinstance(tree, Tree):
            names: Any = tree.children
            if tree.data == "span":
                return Key(tuple(map(self._node, names[1:])), names[0][:-1].strip())
            return Key(tuple(map(self._node, names)), "order")
        name, _, feature = tree.partition(".")
        if name in self.edges and feature in ("length", "delta"):
            return Key(self.edges[name], feature)
        if name in self.edges:
            node, prefix = self.edges[name][1], EDGE
        elif name in ("meta", "global") and name not in self.nodes:
            node, prefix = SENTENCE, META
        else:
            node, prefix = self._node(tree.update(value=name)), ""
        return Key((node,), self._valued(self._feature(prefix, feature, tree), tree))

    def _order(self, first: Token, sign: Token, second: Token) -> Clause:
        if sign in (">", ">>"):
            first, second, sign = second, first, sign.update(value=sign.replace(">", "<"))
        if second in self.edges and sign in (
            ("<<", "><", "<>") if first in self.edges else ("<<",)
        ):
            return Arcs(
                (*(self.edges.get(first) or [self._node(first)]), *self.edges[second]), str(sign)
            )
        if first in self.edges or second in self.edges or sign not in ("<", "<<"):
            raise self.at(sign).mistake("nodes are ordered by < or <<, and edges by <<, >< or <>")
        names = self._node(first), self._node(second)
        return Distance(names, "=", 1) if sign == "<" else Distance(names, ">", 0)

    def _distance(self, key: Key, sign: Token, number: str) -> Clause:
        if sign not in OPERATORS or not re.fullmatch(r"[-+]?[0-9]{1,9}", number):
            raise self.at(sign).mistake(
                "a distance is compared with a number, by =, <>, <, <=, > or >="
            )
        return Distance(key.nodes, str(sign), int(number), absolute=key.what == "length")

    def _field_clause(
        self, kind: str, field: Token, sign: Any = None, values: Any = None
    ) -> Clause:
        key = self.key(field)
        if isinstance(key.what, str):
            number = (
                values if kind == "field_number" else "|".join(values.children if values else "")
            )
            return self._distance(key, sign or field, number)
        if kind == "field_number":
            raise self.at(sign).mistake("comparing a feature as a number is not supported")
        test = self._valued(key.what.feature, field, sign, values, absent=kind == "field_absent")
        return Has(key.nodes[0], ((test,),))

    def _comparison(self, first: Token, sign: Token, second: Token) -> Clause:
        owners = [field.update(value=field.partition(".")[0]) for field in (first, second)]
        if first.endswith(".__id__") and second.endswith(".__id__") and sign in OPERATORS:
            return Distance((self._node(owners[1]), self._node(owners[0])), str(sign), 0)
        if owners[1].lower().startswith("lex") and owners[1] not in self.nodes:
            raise self.at(second).mistake(
                "Grew's lexicons are not supported; list the values with |"
            )
        a, b = self.key(first), self.key(second)
        if sign not in ("=", "<>") or isinstance(a.what, str) or isinstance(b.what, str):
            raise self.at(sign).mistake("comparing two features as numbers is not supported")
        return Agree((*a.nodes, *b.nodes), (a.what, b.what), sign == "<>")
