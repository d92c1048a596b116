"""From the text of a request, and of its keys and columns, to a `Request`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lark import Token, Tree

from udshape.errors import UdshapeError
from udshape.queries.clauses import Block, Link, Request, YesOrNo
from udshape.queries.conditions import SENTENCE, Place
from udshape.queries.expressions import Expression, Order, PartOfComment
from udshape.queries.graph import is_column
from udshape.queries.scope import Scope, structure, without_owner
from udshape.queries.syntax import between_commas, parsed, refuse_curly_quotes, require_text
from udshape.trees.regexes import Budget
from udshape.trees.universal import FEATURES

# Whatever has none of the syntax's own signs is a comment's name.
_COMMENT = re.compile(r'[^"=<>#(){}\[\]]+|"(?:\\.|[^"\\])*"')
_NAMED = re.compile(r'([^"=<>#(){}\[\].:;]+)=\s*')
# No clause starts with one of these signs.
_KEY_AND_PATTERN = re.compile(r'([^"=<>#(){}\[\]]+)=([\^\\\[(.].*)')
_MEASURE = re.compile(r"\w+\s*\([^()]*\)")
_SIGNS_OF_CLAUSES = re.compile(r"[=<>{]|(?:^|\s)[\w$]+\s*\[")


def parse_request(
    text: str,
    whether: str | None = None,
    key: str | Sequence[str] | None = None,
    columns: str | Sequence[str] = (),
) -> Request:
    """`whether`, `key` and `columns` may name the nodes and edges of the pattern.

    A key or a column is an expression, or several with commas between them.
    """
    items = [item.children for item in parsed(text, "request").children]
    scope = Scope(text, Budget())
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
    asked = None
    if whether is not None:
        asked = scope.within(whether).block(parsed(whether, "whether").children[-1].children)
    keys = tuple(_expressions(scope, key, "key"))
    expressions = tuple(_expressions(scope, columns, "column"))
    names = [expression.name for expression in expressions]
    for name in names:
        if names.count(name) > 1:
            raise UdshapeError(f"Two columns have the name {name}")
    return Request(text, pattern, filters, asked, keys, expressions)


def _expressions(
    scope: Scope, given: str | Sequence[str] | None, what: str
) -> Iterator[Expression]:
    if given is None:
        return
    texts: Any = given if isinstance(given, list | tuple) else [given]
    for text in texts:
        require_text(text, what)
        refuse_curly_quotes(text)
        for span in between_commas(text):
            yield _expression(scope.within(text), span)


def _expression(scope: Scope, span: slice) -> Expression:
    text, place = scope.text[span], Place(scope.text, span.start)
    if not text:
        raise place.mistake("an expression is missing, such as V.lemma")
    if selector := _KEY_AND_PATTERN.fullmatch(text):
        whole = scope.comment(text, without_owner(Token("FIELD", selector[1].strip(), span.start)))
        return PartOfComment(text, whole.nodes, whole.test, selector[2])
    if named := _NAMED.match(text):
        return _named(scope, named[1].strip(), slice(span.start + named.end(), span.stop))
    written = Token("FIELD", text, span.start)
    owner, dot, feature = text.partition(".")
    is_of_match = owner in scope.nodes or owner in scope.edges
    if is_of_match and not dot:
        example = f"{owner}.lemma" if owner in scope.nodes else f"{owner}.label"
        raise place.mistake(f"say what of {owner} is wanted, as in {example}")
    comment = without_owner(written)
    is_of_word = comment == text and (is_column(feature) or feature in (*FEATURES, "label"))
    if not (is_of_match or is_of_word) and _COMMENT.fullmatch(comment):
        if found := structure(comment):
            return YesOrNo(text, (SENTENCE,), Block((), (found,)))
        return scope.comment(text, comment)
    if _SIGNS_OF_CLAUSES.search(text):
        raise place.mistake(f"a clause needs a name here, as in answer={text}")
    tree = parsed(scope.text, "key", span)
    if isinstance(tree, Tree) and tree.data == "word_order":
        return Order(text, tuple(map(scope.node, tree.scan_values(bool))))
    return scope.operand(tree, text)


def _named(scope: Scope, name: str, span: slice) -> Expression:
    """`NAME=CLAUSE` is a yes or no. A size or a length may be given a name too."""
    text = scope.text[span]
    if _MEASURE.fullmatch(text):
        return scope.operand(parsed(scope.text, "key", span), name)
    # Grew would take the `news` of `genre=news` for a new node, which is always there.
    if not text or re.fullmatch(r'[\w\s$|"-]+', text):
        raise Place(scope.text, span.start).mistake(
            "a clause must follow the name, as in early=O << V, plural=O [Number=Plur] or "
            'news=global.genre="news". A pattern for a part of a comment starts with ^ or stands '
            "in brackets, as in genre=(news|web)"
        )
    block = scope.block(parsed(scope.text, "whether", span).children[-1].children)
    nodes = [SENTENCE, *block.nodes]
    for clause in block.clauses:
        nodes += clause.names if isinstance(clause, Link) else [clause.node]
    return YesOrNo(name, tuple(dict.fromkeys(nodes)), block)
