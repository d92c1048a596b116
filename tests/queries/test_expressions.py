"""Columns, keys and comparisons of numbers, against walking each tree by itself."""

import pytest
from expressions import COLUMNS, NUMBERS, PATTERN, SIGNS, edges, sentences
from helpers import STORIES
from hypothesis import given, settings
from hypothesis import strategies as st

import udshape
from udshape import UdshapeError
from udshape.queries.clauses import SENTENCE
from udshape.queries.graph import Graph
from udshape.queries.lacking import NotAnnotated
from udshape.queries.matching import Matcher
from udshape.queries.parsing import parse_request
from udshape.queries.parts import Part
from udshape.tasks.counting.tallies import Question
from udshape.trees.labels import Labels


def matches(tmp_path_factory, corpus, request):
    """Each match as its sentence's words and the numbers of V and O, with its columns and key."""
    lines = []
    for words in corpus:
        lines.append(f"# genre = {words[1]['genre']}")
        for n, w in words.items():
            feats = "_" if w["Number"] == "_" else f"Number={w['Number']}"
            cells = n, "x", w["lemma"], w["upos"], "_", feats, w["head"], w["deprel"], "_", "_"
            lines.append("\t".join(map(str, cells)))
        lines.append("")
    file = tmp_path_factory.getbasetemp() / "expressions.conllu"
    file.write_text("\n".join(lines) + "\n")
    forest = udshape.read_trees(file)
    graph = Part.of(Graph(forest.without_columns(*forest.word_columns.keys() - request.columns)))
    matcher, found = Matcher(request, graph), {}
    for rows in matcher.batches():
        columns = [matcher.column(expression, rows) for expression in request.expressions]
        columns += [matcher.key(rows)] if request.keys else []
        cells = [each.to_list() if isinstance(each, Labels) else each.tolist() for each in columns]
        for n, anchor in enumerate(rows[SENTENCE]):
            match = graph.trees[anchor], rows["V"][n] - anchor, rows["O"][n] - anchor
            found[match] = [column[n] for column in cells]
    return found


@settings(max_examples=60)
@given(st.lists(sentences(), min_size=1, max_size=3), st.permutations(list(COLUMNS)))
def test_columns_and_keys_equal_brute_force(tmp_path_factory, corpus, order):
    request = parse_request(PATTERN, key=", ".join(order[:2]), columns=order)
    expected = {}
    for tree, v, o in edges(corpus):
        values = [COLUMNS[text](corpus[tree], v, o) for text in order]
        shown = [{"True": "yes", "False": "no", "": "(none)"}.get(str(x), str(x)) for x in values]
        expected[tree, v, o] = [*values, ", ".join(shown[:2])]
    assert matches(tmp_path_factory, corpus, request) == expected


@settings(max_examples=100)
@given(
    st.lists(sentences(), min_size=1, max_size=3),
    st.tuples(st.sampled_from(list(NUMBERS)), st.sampled_from([*NUMBERS, "-1", "1", "2"])).flatmap(
        st.permutations
    ),
    st.sampled_from(list(SIGNS)),
    st.sampled_from(["pattern", "with", "without"]),
)
def test_comparisons_equal_brute_force(tmp_path_factory, corpus, sides, sign, item):
    request = parse_request(f"{PATTERN} {item} {{ {sides[0]} {sign} {sides[1]} }}")
    expected = set()
    for tree, v, o in edges(corpus):
        values = (NUMBERS[s](corpus[tree], v, o) if s in NUMBERS else int(s) for s in sides)
        if SIGNS[sign](*values) != (item == "without"):
            expected.add((tree, v, o))
    assert set(matches(tmp_path_factory, corpus, request)) == expected


def test_an_expression_knows_its_name_and_kind():
    columns = [" V.lemma ", "length(V, O),genre", "weight=proj_size(O)", "is_projective"]
    columns += ["two words=O.form=/a,b/", 'news=global.genre="news"', "any=X [upos=N]"]
    found = parse_request(PATTERN, columns=columns).expressions
    assert [(each.name, each.kind, each.of_sentence) for each in found] == [
        ("V.lemma", "label", False),
        ("length(V, O)", "number", False),
        ("genre", "label", True),
        ("weight", "number", False),
        ("is_projective", "boolean", True),
        ("two words", "boolean", False),
        ("news", "boolean", True),
        ("any", "boolean", False),
    ]


def test_three_nodes_have_an_order_even_with_no_match():
    graph = Part.of(Graph(udshape.Forest.from_heads([[2, 0, 2]])))
    for distance, expected in ((2, ["S << V << O"]), (3, [])):
        text = f"pattern {{ V -> S; V -> O; delta(S,O) = {distance} }}"
        matcher = Matcher(parse_request(text, key="V#S#O"), graph)
        assert [
            key for rows in matcher.batches() for key in matcher.key(rows).to_list()
        ] == expected


@pytest.mark.parametrize(
    ("column", "said"),
    [
        ("V.lema", "did you mean lemma"),
        ("V.frames", "did you mean frame"),
        ("V", "as in V.lemma"),
        ("sentid", "did you mean sent_id"),
        ("projsize(O)", "did you mean 'proj_size'"),
        ("height(V,O)", r"height\(X\)"),
        ("height(Z)", "Unknown node Z"),
        ("O << V", "needs a name"),
        ("O [upos=PRON]", "needs a name"),
        ("O.upos=PRON", "needs a name"),
        ("genre=news", "clause must follow"),
        ("a=O [upos=NOUM]", "did you mean NOUN"),
        ("a=V -> X, X.lemma", "Unknown node X"),
        ("a=O.lemma > height(O)", "as a number"),
        ("V.lemma,", "missing"),
        ("a=O << V, a=V << O", "Two columns"),
    ],
)
def test_a_mistake_in_a_column_is_named(column, said):
    with pytest.raises(UdshapeError, match=said):
        request = parse_request(PATTERN, columns=[column])
        Question((request,), "words").check({"a": Graph(udshape.read_trees(STORIES))})


def test_another_scheme_has_no_frames():
    forest = udshape.read_trees(STORIES)
    others = {"obj": "dobj", "case": "prep", "obl": "pobj"}
    relations = forest.relation_labels.renamed(lambda label: others.get(label, label))
    with pytest.raises(NotAnnotated, match="no frames"):
        udshape.count(forest.with_columns(deprel=relations), PATTERN, key="V.frame")
