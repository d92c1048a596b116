"""What else can be asked of a request's matches, going by a sample of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from udshape.corpora.design import Design
from udshape.queries.graph import entries
from udshape.queries.values import quoted
from udshape.render.result import Row
from udshape.tasks.matches import matches
from udshape.trees.forest import Forest
from udshape.trees.labels import BLANKS, main_relation
from udshape.trees.universal import RELATIONS, TAGS

_SAMPLE = 300
_MOST_NODES = 6
_LEAST_SHARE = 0.02  # of the matches
_DEPENDENT = "dependent"  # no feature has a name in lower case

Seen = dict[str, Counter[str]]  # for each feature of a node, the matches with each value


def choices(design: Design, request: str) -> Row:
    """Clauses for `whether`, and expressions for keys and predictors, each under a `title`."""
    found = matches(design, request, sample=max(_SAMPLE // len(design.corpora), 5))
    parts = list(found.concordances.values())
    seen = defaultdict[str, Seen](lambda: defaultdict(Counter))
    for part in parts:
        forest = part.sentences[part.trees].forest
        for node in list(part.words)[:_MOST_NODES]:
            for tree, number in enumerate(part.words[node]):
                for feature, value in _described(forest, tree, number) if number else ():
                    seen[node][feature][value] += 1
    pairs = list(combinations(seen, 2))
    orders = [
        _choice(f"{a} << {b}", f"{a} comes before {b}") for x in pairs for a, b in (x, x[::-1])
    ]
    orders += [_choice(f"length({a},{b}) = 1", f"{a} is next to {b}") for a, b in pairs]
    between = [_choice("#".join(seen), "The order of the words")] if pairs else []
    between += [_choice(f"length({a},{b})", f"The distance from {a} to {b}") for a, b in pairs]
    clauses = {node: list(_clauses(node, own, len(found))) for node, own in seen.items()}
    expressions = {node: list(_expressions(node, own, len(found))) for node, own in seen.items()}
    return {
        "matches": sum(part.n_matches for part in parts),
        "clauses": _lists({"Order": orders} | clauses),
        "expressions": _lists(expressions | {"Order": between}),
        "answers": _lists({f"Yes or no, of {n}": list(map(_named, c)) for n, c in clauses.items()}),
    }


def _named(clause: Row) -> Row:
    """As a predictor, `O [upos=PRON]` is written `O_PRON=O [upos=PRON]`."""
    words = [word for word in re.findall(r"\w+", clause["text"]) if word not in ("upos", "1")]
    return _choice(f"{'_'.join(words)}={clause['text']}", clause["meaning"])


def _choice(text: str, meaning: str) -> Row:
    return {"text": text, "meaning": meaning}


def _lists(by_title: dict[str, list[Row]]) -> list[Row]:
    return [{"title": title, "choices": each} for title, each in by_title.items() if each]


def _described(forest: Forest, tree: int, number: int) -> Iterator[tuple[str, str]]:
    start, end = forest.offsets[tree : tree + 2]

    def cell(column: str, place: int) -> str:
        labels = forest.word_columns.get(column)
        return "" if labels is None else labels.names[labels.codes[start + place]]

    own = {column: cell(column, number - 1) for column in ("upos", "lemma", "xpos")}
    own["form"] = (forest.words[tree].split("\t")[number - 1 :] or [""])[0]
    own |= entries(cell("feats", number - 1))
    yield from ((name, value) for name, value in own.items() if value not in BLANKS)
    below = np.flatnonzero(forest.heads[start:end] == number).tolist()
    for relation in {main_relation(cell("deprel", place)) for place in below} - {*BLANKS}:
        yield _DEPENDENT, relation


def _clauses(node: str, seen: Seen, n_matches: int) -> Iterator[Row]:
    """Those that hold for a fair part of the matches, but not for all."""
    features = sorted(seen.keys() - {"upos", "lemma", "xpos", "form", _DEPENDENT})
    for feature in ("upos", "lemma", _DEPENDENT, *features):
        least = _LEAST_SHARE * n_matches * (3 if feature == "lemma" else 1)
        for value, n in seen.get(feature, Counter()).most_common():
            if not least <= n < n_matches or (feature, value) == (_DEPENDENT, "punct"):
                continue
            if feature == _DEPENDENT:
                gloss = f" ({RELATIONS[value]})" if value in RELATIONS else ""
                meaning = f"{node} has a dependent {value}{gloss}"
                yield _choice(f"{node} -[1={quoted(value)}]-> *", meaning)
            else:
                is_tag = feature == "upos" and value in TAGS
                meaning = f"{node} is {TAGS[value]}" if is_tag else f"{node} has {feature}={value}"
                yield _choice(f"{node} [{quoted(feature)}={quoted(value)}]", meaning)


def _expressions(node: str, seen: Seen, n_matches: int) -> Iterator[Row]:
    """Those that differ among the matches."""
    names = {"lemma": "lemma", "form": "form", "upos": "tag", "xpos": "tag in XPOS"}
    for feature in (*names, *sorted(seen.keys() - {*names, _DEPENDENT})):
        if seen.get(feature) and max(seen[feature].values()) < n_matches:
            meaning = f"The {names.get(feature, feature)} of {node}"
            yield _choice(f"{node}.{quoted(feature)}", meaning)
    if seen.get(_DEPENDENT):
        yield _choice(f"proj_size({node})", f"The number of words in {node}'s phrase")
        yield _choice(f"{node}.frame", f"The core dependents of {node}")
