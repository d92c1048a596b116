"""Whether corpora have what a request asks about, so that 0 never stands for a slip of the pen."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from operator import ne

import numpy as np

from udshape.errors import UdshapeError
from udshape.queries.clauses import Place, Request, Test, Value
from udshape.queries.graph import COLUMNS, EDGE, FORMS, IN_MISC, LABEL, META, Graph, entries
from udshape.queries.values import as_in_perl
from udshape.trees.forest import Forest, has_words
from udshape.trees.groups import numbered
from udshape.trees.labels import main_relation
from udshape.trees.universal import FEATURES, RELATIONS, TAGS, has_universal_relations, is_universal
from udshape.wording import listed

_COLUMN_NAMES = {"lemma": "lemmas", "deprel": "relations", "words": "words"}
_MOST_BLANK = 0.05  # of the sentences
_LONG_FILE = 200  # words
_UNKNOWN = "?"


class NotAnnotated(UdshapeError):
    """A corpus lacks the column that a request is about, or has it in another scheme."""


def check(request: Request, graphs: Mapping[str, Graph]) -> list[str]:
    """Fail on a mistake. The result has notes on what is rightly asked, and never occurs."""
    require_columns(request, graphs)
    columns = [(test, _column(test, graphs.values())) for test in request.tests()]
    for test, column in columns:
        if column == _UNKNOWN:
            raise _unknown_name(test, graphs.values())
    return list(dict.fromkeys(note for each in columns for note in _unattested(*each, graphs)))


def require_columns(request: Request, graphs: Mapping[str, Graph]) -> None:
    for test in request.tests():
        if (column := _column(test, graphs.values())) not in ("", _UNKNOWN):
            for name, graph in graphs.items():
                _require_column(test, column, name, graph)


def _feature_names(graphs: Collection[Graph], column: str) -> set[str]:
    def names(graph: Graph) -> set[str]:
        cells = graph.forest.column(column).names
        return graph.kept(("names", column), lambda: {n for cell in cells for n in entries(cell)})

    return set().union(*map(names, graphs))


def _column(test: Test, graphs: Collection[Graph]) -> str:
    """The column that the test reads, if any."""
    feature = test.feature
    if feature.startswith(META):
        return "" if any(feature.removeprefix(META) in g.forest.keys for g in graphs) else _UNKNOWN
    if feature.startswith(EDGE):
        return "" if feature == f"{EDGE}enhanced" else "deprel"
    if feature in (*FORMS, *COLUMNS):
        return "words" if feature in FORMS else feature
    if feature in _feature_names(graphs, "feats"):
        return "feats"
    if feature.removeprefix(IN_MISC) in {*_feature_names(graphs, "misc"), "SpaceAfter"}:
        return "misc"
    return "feats" if feature.partition("__")[0] in FEATURES else _UNKNOWN


def _unknown_name(test: Test, graphs: Collection[Graph]) -> UdshapeError:
    if test.feature.startswith(META):
        keys = {key for graph in graphs for key in graph.forest.keys}
        return _unknown(test.place, "comment", test.feature.removeprefix(META), keys)
    known = {*_feature_names(graphs, "feats"), *_feature_names(graphs, "misc"), *FORMS, *COLUMNS}
    return _unknown(test.place, "feature", test.feature, known)


def _lacking(forest: Forest, column: str) -> np.ndarray:
    """The sentences that should have the column, and do not."""
    if column == "words":
        return ~np.array(list(map(has_words, forest.words)))
    is_blank = np.logical_and.reduceat(forest.column(column).is_blank, forest.offsets[:-1])
    if is_blank.all() or column not in ("feats", "misc"):
        return is_blank
    # Many sentences rightly have no features, but hardly all those of a long file.
    files = numbered(forest.paths)[0]
    is_bare = (np.bincount(files, ~is_blank) == 0) & (
        np.bincount(files, forest.lengths) >= _LONG_FILE
    )
    return is_bare[files] & (column == "feats")


def _require_column(test: Test, column: str, name: str, graph: Graph) -> None:
    lacks = graph.kept(("lacking", column), lambda: _lacking(graph.forest, column))
    what = _COLUMN_NAMES.get(column, column.upper())
    if lacks.all():
        raise NotAnnotated(
            test.place.pointed_at(f"{name} has no {what}, so this cannot be counted")
        )
    if lacks.mean() > _MOST_BLANK:
        raise NotAnnotated(
            test.place.pointed_at(
                f"{name} has no {what} in {lacks.sum():,} sentences, so the rate would be too low. "
                f"Leave them out first; one is {graph.forest.ids[lacks.argmax()]}"
            )
        )


def _unattested(test: Test, column: str, graphs: Mapping[str, Graph]) -> Iterator[str]:
    names = {name for graph in graphs.values() for name in graph.feature(test.feature).names} - {""}
    what = test.feature.removeprefix(EDGE).removeprefix(META)
    if not names and column in ("feats", "misc"):
        yield f"No word has the feature {what}."
    asked = {value.text for value in test.values}
    for value in test.values:
        if value.regex:
            _require_dialect(value, names)
            continue
        _require_scheme(test, value, graphs)
        if value.text not in names and names:
            kind, is_mistake = _judged(
                test.feature, value.text, names - asked, len(asked & names) > 0
            )
            if is_mistake:
                raise _unknown(value.place, kind, value.text, names)
            if not asked & names:
                yield f"Nothing has the {kind} {value.text}."


def _require_dialect(value: Value, names: Collection[str]) -> None:
    assert value.regex
    meant = as_in_perl(value)
    if meant and not any(map(value.regex.fullmatch, names)) and any(map(meant.fullmatch, names)):
        raise value.place.mistake(
            r'this matches nothing, since in Grew re"..." has \( \| \) for ( | ), and no {n} or \d.'
            f" Write /{meant.pattern}/"
        )


def _require_scheme(test: Test, value: Value, graphs: Mapping[str, Graph]) -> None:
    """UD's label may be missing from a UD treebank, but from any other it is a mistake."""
    is_relation = test.feature in (LABEL, f"{EDGE}1")
    if not (
        main_relation(value.text) in RELATIONS
        if is_relation
        else test.feature == "upos" and value.text in TAGS
    ):
        return
    for name, graph in graphs.items():
        labels, forest = graph.feature(test.feature).names, graph.forest
        if any(each.text in labels for each in test.values):
            continue
        if not (
            has_universal_relations(forest)
            if is_relation
            else is_universal(forest.column("upos"), TAGS)
        ):
            kind = "relation" if is_relation else "tag"
            cause = str(_unknown(value.place, kind, value.text, set(labels) - {""}))
            raise NotAnnotated(f"The {kind}s of {name} are not UD's. {cause}")


def _judged(feature: str, value: str, others: set[str], has_company: bool) -> tuple[str, bool]:
    """What a value that never occurs is, and whether it is a mistake.

    In `company` of values that do occur, it may be meant for other corpora.
    """
    if feature in ("upos", LABEL, f"{EDGE}1"):
        main = value if feature != LABEL else main_relation(value)
        kind = "tag" if feature == "upos" else "relation"
        if main not in (TAGS if feature == "upos" else {*RELATIONS, *map(main_relation, others)}):
            return kind, not has_company or bool(_nearest(value, others, 0.8))
        subtypes = {other[len(main) :] for other in others if main_relation(other) == main}
        return kind, bool(_nearest(value[len(main) :], subtypes - {""}, 0.85))
    if feature in ("lemma", *FORMS) or feature.startswith(META):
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


def _unknown(place: Place, what: str, name: str, known: Collection[str]) -> UdshapeError:
    meant = _nearest(name, known, 0.5)
    advice = f"did you mean {meant}?" if meant else f"the corpus has {listed(sorted(known), 40)}"
    return place.mistake(f"unknown {what} {name}; {advice}")
