"""Whether a request's names are those of the corpora, so that 0 never stands for a misspelling."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from operator import ne

from udshape.errors import UdshapeError
from udshape.queries.clauses import Request
from udshape.queries.conditions import Place, Test, Value
from udshape.queries.graph import (
    ANCHOR_FORM,
    COLUMNS,
    EDGE,
    FORMS,
    FRAME,
    IN_MISC,
    LABEL,
    MAIN,
    MARKS,
    META,
    Graph,
    fallbacks,
    is_column,
)
from udshape.queries.notes import notes_on
from udshape.queries.syntax import CURLY_ADVICE
from udshape.queries.values import as_in_perl, quoted
from udshape.trees.labels import main_relation
from udshape.trees.universal import FEATURES, RELATIONS, TAGS
from udshape.wording import listed

# Many treebanks have these besides UD's own features, so none is another's misspelling.
_WIDESPREAD = {
    *("AdpType", "AdvType", "ConjType", "NameType", "NounType", "NumForm", "PartType", "Style"),
    *("PunctType", "VerbType", "CorrectForm", "Gloss", "LGloss", "Lang", "Translit", "LTranslit"),
    *("SpaceAfter", "SpacesAfter", "SpacesBefore", "newdoc", "newpar"),
}
_PROPERTIES = [
    f"is_{no}{kind}" for no in ("", "not_") for kind in ("projective", "tree", "forest", "cyclic")
]
# Two values, where the quotes between them are curly.
_RUN_TOGETHER = re.compile("[\u201c\u201d].*[|,;\\]].*[\u201c\u201d]", re.DOTALL)


def check_spelling(request: Request, graphs: Mapping[str, Graph]) -> list[str]:
    """Fail on a mistake. The result has notes on what is rightly asked, and never occurs."""
    notes = []
    for test, is_needed in request.needs():
        if not _is_known(test, graphs.values()) and (is_needed or _meant(test, graphs.values())):
            raise _unknown_name(test, graphs.values())
        if not is_needed:
            notes += _lacked(test, graphs)
    for test in request.tests():
        notes += _unattested(test, graphs)
    return list(dict.fromkeys([*notes, *notes_on(request, graphs.values())]))


def _feature_names(graphs: Collection[Graph], column: str) -> set[str]:
    return {name for graph in graphs for name in graph.feature_names(column)}


def _is_known(test: Test, graphs: Collection[Graph]) -> bool:
    feature = test.feature
    if feature.startswith(META):
        return any(graph.comment(feature) is not None for graph in graphs)
    return (
        is_column(feature)
        or feature in _feature_names(graphs, "feats")
        or feature.removeprefix(IN_MISC) in {*_feature_names(graphs, "misc"), "SpaceAfter"}
        or feature.partition("__")[0] in FEATURES
    )


def _known_names(test: Test, graphs: Collection[Graph]) -> set[str]:
    if not test.feature.startswith(META):
        return {
            *_feature_names(graphs, "feats"),
            *_feature_names(graphs, "misc"),
            *FORMS,
            *COLUMNS,
            FRAME,
        }
    properties = _PROPERTIES if test.feature.startswith(f"{META}is_") else ()
    return {*properties, *(key for graph in graphs for key in graph.sentences.keys)}


def _meant(test: Test, graphs: Collection[Graph]) -> str:
    """The name that an unknown one is a slip for, if any."""
    name, known = test.feature.removeprefix(META), _known_names(test, graphs)
    if name in _WIDESPREAD:
        return ""
    if not test.feature.startswith(META):
        name, known = name.partition("__")[0] or name, {*known, *FEATURES, *_WIDESPREAD}
    swapped = (each for each in sorted(known) if sorted(each.lower()) == sorted(name.lower()))
    prefixed = (each for each in sorted(known) if each.endswith(f"::{name}"))
    return next(swapped, "") or next(prefixed, "") or _nearest(name, known, 0.75)


def _unknown_name(test: Test, graphs: Collection[Graph]) -> UdshapeError:
    if test.feature in MARKS:
        mark = test.feature.removeprefix(META)
        what = "documents" if mark == "newdoc" else "paragraphs"
        return test.place.mistake(f"the corpus marks no {what}, since no sentence has # {mark}")
    what = "comment" if test.feature.startswith(META) else "feature"
    name, known = test.feature.removeprefix(META), _known_names(test, graphs)
    return _unknown(test.place, what, name, known, _meant(test, graphs))


def _lacked(test: Test, graphs: Mapping[str, Graph]) -> list[str]:
    """Of what the request can do without."""
    lacking = [name for name, g in graphs.items() if not g.has(test.feature)]
    if not lacking or test.feature.startswith(EDGE) or test.feature == FRAME:
        return []
    where = "" if len(lacking) == len(graphs) else f" of {listed(lacking)}"
    if test.feature.startswith(META):
        note = f"No sentence{where} has the comment {test.feature.removeprefix(META)}"
    else:
        note = f"No word{where} has the feature {test.feature}"
    return [f"{note}, so asking about it changes nothing there."]


def _unattested(test: Test, graphs: Mapping[str, Graph]) -> Iterator[str]:
    if not test.values:
        return
    names = set[str]().union(*(_values_near(test, graph) for graph in graphs.values()))
    asked, missing, kind = {value.text for value in test.values}, [], ""
    for value in test.values:
        if value.regex:
            _require_dialect(value, names)
            continue
        if names and value.text not in names and value.text != ANCHOR_FORM:
            if _RUN_TOGETHER.search(value.text):
                raise value.place.mistake(CURLY_ADVICE.replace("this is", "this value holds"))
            kind, is_mistake = _judged(
                fallbacks(test.feature)[-1], value.text, names - asked, len(asked & names) > 0
            )
            if is_mistake:
                raise _unknown(value.place, kind, value.text, names)
            missing.append(value.text)
    if missing:
        yield f"Nothing has the {kind} {' or '.join(missing[:10])}."
    for text in missing:
        if (straight := text.replace("\u2019", "'")) in names:
            yield f"{text} has a curly apostrophe, where the corpus has {straight}."


def _values_near(test: Test, graph: Graph) -> set[str]:
    """A comment may differ in every sentence, so of its values only the telling ones are kept."""
    if not test.feature.startswith(META):
        return graph.values(test.feature)
    asked = {each for v in test.values for each in (v.text, v.text.replace("\u2019", "'"))}
    doubtful = [each for v in test.values if v.regex and (p := as_in_perl(v)) for each in (v, p)]
    found = set[str]()
    for labels in graph.each_part(test.feature):
        found.update(asked.intersection(labels.names), labels.names[1:2])
        for value in doubtful:
            found.update(sorted(value.matching(labels.names))[:1])
    return found


def _require_dialect(value: Value, names: Collection[str]) -> None:
    meant = as_in_perl(value)
    if meant and not value.matching(names) and meant.matching(names):
        raise value.place.mistake(
            r'this matches nothing, since in Grew re"..." has \( \| \) for ( | ), and no {n} or \d.'
            f" Write {meant.text}"
        )


def _judged(feature: str, value: str, others: set[str], has_company: bool) -> tuple[str, bool]:
    """What a value that never occurs is, and whether it is a mistake.

    In `company` of values that do occur, it may be meant for other corpora.
    """
    if feature in ("upos", LABEL, MAIN):
        main = value if feature == "upos" else main_relation(value)
        kind = "tag" if feature == "upos" else "relation"
        if main not in (TAGS if feature == "upos" else {*RELATIONS, *map(main_relation, others)}):
            return kind, not has_company or bool(_nearest(value, others, 0.8))
        subtypes = {other[len(main) :] for other in others if main_relation(other) == main}
        return kind, bool(_nearest(value[len(main) :], subtypes - {""}, 0.85))
    if feature in ("lemma", FRAME, *FORMS) or feature.startswith(META):
        return feature.removeprefix(META), False
    kind, universal = (
        f"value of {feature.removeprefix(EDGE)}",
        FEATURES.get(feature.partition("__")[0], "").split(),
    )
    if universal and value not in universal:
        return kind, not has_company or bool(_nearest(value, others, 0.7))
    return kind, not universal and value.lower() in map(str.lower, others)


def _nearest(name: str, known: Collection[str], cutoff: float) -> str:
    by_lower = {each.lower(): each for each in sorted(known)}
    close = get_close_matches(name.lower(), by_lower, 2, cutoff)
    # A wrong letter is likelier than one too many: NOUM is NOUN, and not NUM.
    alike = [
        each for each in close if len(each) == len(name) and sum(map(ne, each, name.lower())) < 2
    ]
    return by_lower[(alike or close)[0]] if close else ""


def _unknown(
    place: Place, what: str, name: str, known: Collection[str], meant: str = ""
) -> UdshapeError:
    if meant := meant or _nearest(name, known, 0.5):
        advice = f"did you mean {quoted(meant)}?"
    else:
        advice = f"the corpus has {listed([quoted(each) for each in sorted(known)], 40)}"
    return place.mistake(f"unknown {what} {name}; {advice}")
