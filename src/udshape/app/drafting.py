"""Requests that are written for the user: from words of a tree, or from what they typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

import regex
from pydantic import Field

from udshape.app.labels import Inventory
from udshape.errors import UdshapeError
from udshape.queries.graph import feature_name
from udshape.queries.parsing import parse_request
from udshape.queries.values import quoted
from udshape.settings import Settings
from udshape.trees.heads import MAX_SENTENCE_WORDS, why_no_tree
from udshape.trees.labels import BLANKS, main_relation

_BY_RELATION = {"nsubj": "S", "csubj": "S", "subj": "S", "obj": "O", "iobj": "I"}
_BY_TAG = {"VERB": "V", "NOUN": "N", "PROPN": "N", "ADJ": "A", "ADP": "P", "DET": "D"}
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Lm}]+")
_MOST_WORDS_TYPED, _LONGEST_LINE = 8, 40


class Word(Settings):
    """`tests` are the features that a match must share with it, if it `is_chosen`."""

    head: int
    relation: str = ""
    tag: str = ""
    is_chosen: bool = False
    tests: dict[str, str] = Field(default_factory=dict)
    keeps_relation: bool | None = None  # unless it is given, all but the topmost word keep theirs


class Draft(Settings):
    words: Annotated[list[Word], Field(min_length=1, max_length=MAX_SENTENCE_WORDS)]
    keeps_order: bool = False


class Drafted(NamedTuple):
    """`names` has each node by its word's number, and `labelled` those whose relation is asked."""

    request: str
    names: dict[int, str]
    labelled: list[int]


def request_for(draft: Draft) -> Drafted:
    """The words on the way between the chosen ones are nodes too, so that it is all one piece."""
    words = dict(enumerate(draft.words, 1))
    if fault := why_no_tree([word.head for word in draft.words]):
        raise UdshapeError(f"This is no tree: {fault}")
    if not (chosen := [number for number, word in words.items() if word.is_chosen]):
        return Drafted("", {}, [])
    ways = [_way_up(number, draft.words) for number in chosen]
    top = next(number for number in ways[0] if all(number in way for way in ways))
    nodes = sorted({number for way in ways for number in way[: way.index(top) + 1]})
    names = _names([words[number] for number in nodes], nodes, top)

    clauses = [
        f"{names[number]} [{_tests(words[number])}]" for number in chosen if words[number].tests
    ]
    labelled = [number for number in nodes if _keeps_relation(words[number], number == top)]
    for number in nodes:
        word, is_labelled = words[number], number in labelled
        arrow = f"-[{quoted(word.relation)}]->" if is_labelled else "->"
        if number != top:
            clauses.append(f"{names[word.head]} {arrow} {names[number]}")
        elif is_labelled or not (clauses or nodes[1:]):
            clauses.append(f"* {arrow} {names[number]}")
    if draft.keeps_order:
        clauses += [f"{names[a]} << {names[b]}" for a, b in pairwise(nodes)]
    request = f"pattern {{ {'; '.join(clauses)} }}"
    if len(request) > _LONGEST_LINE:
        request = "pattern {\n  " + ";\n  ".join(clauses) + "\n}"
    return Drafted(request, names, labelled)


def _keeps_relation(word: Word, is_top: bool) -> bool:
    is_kept = not is_top if word.keeps_relation is None else word.keeps_relation
    return is_kept and word.relation not in BLANKS


def _way_up(number: int, words: Sequence[Word]) -> list[int]:
    way = [number]
    while head := words[way[-1] - 1].head:
        way.append(head)
    return way


def _names(words: list[Word], numbers: list[int], top: int) -> dict[int, str]:
    names: dict[int, str] = {}
    for number, word in zip(numbers, words, strict=True):
        by_relation = _BY_RELATION.get(main_relation(word.relation)) if number != top else None
        by_tag = _BY_TAG.get(word.tag, word.tag.capitalize() if word.tag.isalpha() else "X")
        stem = by_relation or by_tag
        choices = (stem if n == 1 else f"{stem}{n}" for n in range(1, len(numbers) + 1))
        names[number] = next(name for name in choices if name not in names.values())
    return names


def _tests(word: Word) -> str:
    return ", ".join(f"{quoted(feature_name(n))}={quoted(v)}" for n, v in word.tests.items())


def probably_meant(text: str, inventory: Inventory) -> str:
    """For text without braces: a request for its clauses, its label or its words, or else ""."""
    text = unicodedata.normalize("NFC", text)
    typed = re.findall(r"\[[^\[\]]*\]|\S+", text.strip('"'))
    tokens = [word for each in typed for word in _words_in(each, inventory.columns["form"])]
    if text in inventory.columns["deprel"] and text not in inventory.columns["lemma"]:
        return f"pattern {{ H -[{quoted(text)}]-> D }}"
    if re.search(r"->|<|^\w+ \[", text):
        request = f"pattern {{ {text} }}"
    elif 0 < len(tokens) <= _MOST_WORDS_TYPED:
        names = ["X"] if len(tokens) == 1 else [f"X{n + 1}" for n in range(len(tokens))]
        clauses = [f"{n} {_features(t, inventory)}" for n, t in zip(names, tokens, strict=True)]
        clauses += [f"{a} < {b}" for a, b in pairwise(names)]
        request = f"pattern {{ {'; '.join(clauses)} }}"
    else:
        return ""
    try:
        parse_request(request)
    except UdshapeError:
        return ""
    return request


def _features(token: str, inventory: Inventory) -> str:
    """Brackets are left as they are, since CQL writes a word much as Grew does."""
    if token.startswith("["):
        return token.replace("&", ",")
    if token in inventory.columns["upos"]:
        return f"[upos={quoted(token)}]"
    if token.partition("=")[0] in inventory.features and "=" in token:
        return f"[{token}]"
    if token in inventory.columns["lemma"]:
        return f"[lemma={quoted(token)}]"
    feature = "textform" if token in inventory.columns["multiword_form"] else "form"
    return f"[{feature}={quoted(token)}]"


def _words_in(text: str, forms: Counter[str]) -> list[str]:
    """In a script without spaces, the likeliest of the corpus's words that spell the text."""
    if text in forms or len(text) > _LONGEST_LINE or not _UNSPACED.fullmatch(text):
        return [text]
    total, best = forms.total(), {0: (1.0, list[str]())}
    for end in range(1, len(text) + 1):
        ways = [
            (chance * forms[text[start:end]] / total, [*words, text[start:end]])
            for start, (chance, words) in best.items()
            if text[start:end] in forms
        ]
        if ways:
            best[end] = max(ways)
    return best[len(text)][1] if len(text) in best else [text]


def sentence_requests(word: str, inventory: Inventory) -> list[str]:
    """For sentences to click in, which have the `word` if one is given. Short ones come first."""
    root = "pattern { A -> R } without { * -> A }"
    if word := unicodedata.normalize("NFC", word):
        spellings = [f"[form={quoted(each)}]" for each in dict.fromkeys([word, word.capitalize()])]
        spellings += [f"[lemma={quoted(word)}]"] if inventory.has("lemma") else []
        root += f" with {{ X$ {'|'.join(spellings)} }}"
    sizes = "with {{ proj_size(R) >= 6; proj_size(R) <= {} }}"
    return [f"{root} {sizes.format(12)}", f"{root} {sizes.format(25)}", root]
