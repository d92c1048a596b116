"""Questions to start from. Only those are offered that the corpora have the labels for."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache

from udshape.app.labels import Inventory
from udshape.queries.values import quoted
from udshape.render.result import Row
from udshape.tasks.profile import show_features
from udshape.trees.annotation import Annotation

_OBJECTS = "pattern { V [upos=VERB]; V -[1=obj]-> O }"
_SUBJECTS = "pattern { V -[1=nsubj]-> S }"
_PRONOUNS = {"request": _SUBJECTS, "whether": "S [upos=PRON]"}
_OF_A_KIND = re.compile(r"(?i)genre|register|type|gender|sex|party|author$| of (sent_id|newdoc)$")
_OF_TIME = re.compile(r"(?i)year|date|time|century")
# The labels that it needs, its title, and the question.
_EXAMPLES: list[tuple[str, str, Row]] = [
    ("VERB obj", "How often do verbs have an object?", {"request": _OBJECTS}),
    ("PRON nsubj", "How often is the subject a pronoun?", _PRONOUNS),
    (
        "NOUN amod",
        "Do adjectives come before their noun?",
        {"request": "pattern { N [upos=NOUN]; N -[1=amod]-> A }", "whether": "A << N"},
    ),
    (
        "nsubj obj",
        "In which orders do subject, verb and object come?",
        {
            "request": "pattern { V -[1=nsubj]-> S; V -[1=obj]-> O }",
            "key": "S#V#O",
            "per": "matches",
        },
    ),
    (
        "VERB obj Case",
        "Which cases do objects have?",
        {"request": _OBJECTS, "key": "O.Case", "per": "matches"},
    ),
    (
        "VERB nsubj obj root",
        "When does a verb have a subject of its own?",
        {
            "kind": "variation",
            "request": "pattern { V [upos=VERB] }",
            "whether": "V -[1=nsubj]-> *",
            "predictors": "main=* -[root]-> V, transitive=V -[1=obj]-> *",
        },
    ),
    (
        "VERB obj lemma",
        "Which verbs go with which objects?",
        {"kind": "collocations", "request": _OBJECTS, "key": "V.lemma, O.lemma"},
    ),
]


@cache
def ready_requests(profiles: tuple[str, ...] = ("universal", "english")) -> dict[str, str]:
    """The features of these profiles that have matches, each with its description."""
    return {
        name: section.get("about", "")
        for profile in profiles
        for name, section in tomllib.loads(show_features(profile)).items()
        if isinstance(section, dict) and "request" in section
    }


def ready_for(corpora: list[Annotation]) -> list[tuple[str, str]]:
    in_ud = [each for each in corpora if each.has_ud_relations]
    if any(each.is_english for each in in_ud):
        return list(ready_requests().items())
    return list(ready_requests(("universal",)).items()) if in_ud else []


def examples(inventory: Inventory, keys: list[Row], n_corpora: int) -> list[Row]:
    found: list[Row] = [
        {"title": title, "question": question}
        for needs, title, question in _EXAMPLES
        if all(map(inventory.has, needs.split()))
    ]
    if not found:
        found = list(_in_own_scheme(inventory))
    if n_corpora == 1:
        found[2:2] = _comparisons(found[:2][-1]["question"], keys)
    for verb, _ in inventory.verbs.most_common(3)[-1:]:  # the very commonest are often auxiliaries
        title = f"How is the verb \u201c{verb}\u201d used?"
        found.append({"title": title, "question": {"kind": "sketch", "lemma": verb}})
    if n_corpora > 1 and inventory.has("nsubj"):
        found.append({"title": "In what do the corpora differ?", "question": {"kind": "profile"}})
    return found


def _comparisons(question: Row, keys: list[Row]) -> Iterator[Row]:
    """The same question between groups, and over time, if some key seems made for that."""
    about = "the share of pronoun subjects" if question is _PRONOUNS else "that"
    usable = [key for key in keys if key["isWhole"] and key["values"][1:]]
    kinds = [key for key in usable if _OF_A_KIND.search(key["title"]) and key["distinct"] <= 20]
    for key in kinds[:1]:
        title = f"Does {about} differ between {_some(key)}?"
        yield {"title": title, "question": question | {"by": key["selector"]}}
    for key in [key for key in usable if key["isNumber"] and _OF_TIME.search(key["title"])][:1]:
        title = f"Does {about} rise or fall with the {key['title']}?"
        yield {"title": title, "question": question | {"trend": key["selector"]}}


def _some(key: Row) -> str:
    names = [each["value"][:30] for each in key["values"]]
    return " and ".join(names) if len(names) == 2 else f"{names[0]}, {names[1]} and the others"


def _in_own_scheme(inventory: Inventory) -> Iterator[Row]:
    relations = [name for name, _ in inventory.columns["deprel"].most_common() if name != "punct"]
    arrow, which = "->", "a dependent"
    if relations:
        arrow, which = f"-[{quoted(relations[0])}]->", f"a dependent of the kind {relations[0]}"
        yield {
            "title": "How often does each relation occur?",
            "question": {"request": "pattern { e: H -> D }", "key": "e.label"},
        }
    yield {
        "title": f"Does {which} come before its head?",
        "question": {"request": f"pattern {{ * -> H; H {arrow} D }}", "whether": "D << H"},
    }
