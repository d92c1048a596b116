"""Matches against Grew's counts, and against trying every assignment of words to nodes."""

import json
from itertools import permutations

from helpers import SHARED, needs_treebanks, trees
from hypothesis import given, settings
from hypothesis import strategies as st

import udshape
from udshape import UdshapeError
from udshape.queries.clauses import SENTENCE
from udshape.queries.graph import Graph
from udshape.queries.matching import Matcher, summaries
from udshape.queries.parsing import parse_request
from udshape.queries.parts import Part


def n_matches(request, graph):
    return sum(summaries(parse_request(request), graph, lambda _, rows: len(rows[SENTENCE])))


@needs_treebanks
def test_grews_counts():
    published = json.loads((SHARED.parent / "published/grew-counts.json").read_text())
    for file in next(iter(published.values())):
        graph = Graph(udshape.read_trees(SHARED / "ud" / file))
        found = {request: n_matches(request, graph) for request in published}
        assert found == {request: counts[file] for request, counts in published.items()}


def _above(words, a, b):
    return b > 0 and (words[b]["head"] == a or _above(words, a, words[b]["head"]))


def _edge(test):
    return lambda w, a, b: b > 0 and w[b]["head"] == a and test(w[b]["deprel"])


def _both(w, a, b):
    return "Case" in w[a] and "Case" in w[b]


# Each clause with its meaning, for the words of a sentence and the numbers of A and B.
CLAUSES = {
    "A [upos=N]": lambda w, a, b: w[a].get("upos") == "N",
    "A [upos<>N]": lambda w, a, b: w[a].get("upos", "N") != "N",
    "A [Case]": lambda w, a, b: "Case" in w[a],
    "A [!Case]": lambda w, a, b: "Case" not in w[a],
    "A [Case<>Nom]|[upos=V]": lambda w, a, b: w[a].get("Case") == "Acc" or w[a].get("upos") == "V",
    'A [form=re"a.*"]': lambda w, a, b: w[a].get("form", "").startswith("a"),
    "A -[obj]-> *": lambda w, a, b: any(x.get("head") == a and x["deprel"] == "obj" for x in w),
    "* -[1=obj]-> A": lambda w, a, b: w[a].get("deprel", "").startswith("obj"),
    "A -> B": _edge(lambda label: True),
    "A -[obj]-> B": _edge(lambda label: label == "obj"),
    "A -[1=obj]-> B": _edge(lambda label: label.startswith("obj")),
    "A -[^obj|det]-> B": _edge(lambda label: label not in ("obj", "det")),
    "A ->> B": _above,
    "A < B": lambda w, a, b: b == a + 1,
    "A << B": lambda w, a, b: a < b,
    "length(A, B) > 1": lambda w, a, b: abs(a - b) > 1,
    "delta(A, B) = -2": lambda w, a, b: b - a == -2,
    "A.Case = B.Case": lambda w, a, b: _both(w, a, b) and w[a]["Case"] == w[b]["Case"],
    "A.Case <> B.Case": lambda w, a, b: _both(w, a, b) and w[a]["Case"] != w[b]["Case"],
}


def clauses(nodes, most):
    two = st.permutations(nodes).map(lambda order: order[:2])
    return st.lists(st.tuples(st.sampled_from(list(CLAUSES)), two), min_size=1, max_size=most)


def written(chosen, declared):
    texts = [c.translate({ord("A"): a, ord("B"): b}) for c, (a, b) in chosen]
    return "{ " + "; ".join([f"{node} []" for node in declared] + texts) + " }"


def holds(chosen, words, places):
    return all(CLAUSES[c](words, places[a], places[b]) for c, (a, b) in chosen)


@st.composite
def sentences(draw):
    words = [{"form": "__0__"}]
    for head in draw(trees(6)):
        choices = ("a ab b", "N V", "obj obj:x det", "Nom Acc _")
        form, upos, deprel, case = (draw(st.sampled_from(each.split())) for each in choices)
        words.append({"head": head, "form": form, "upos": upos, "deprel": deprel})
        words[-1] |= {"Case": case} if case != "_" else {}
    return words


def as_conllu(words):
    cells = (
        (n, w["form"], "_", w["upos"], "_", f"Case={w['Case']}" if "Case" in w else "_", w["head"])
        for n, w in enumerate(words[1:], 1)
    )
    rows = zip(cells, words[1:], strict=True)
    return "".join("\t".join(map(str, (*c, w["deprel"], "_", "_"))) + "\n" for c, w in rows) + "\n"


@settings(max_examples=150)
@given(
    st.lists(sentences(), min_size=1, max_size=3),
    clauses("XY", 3),
    st.sampled_from(["", "with", "without"]),
    clauses("XYZ", 2),
)
def test_any_request_matches_as_brute_force_does(tmp_path_factory, corpus, pattern, word, further):
    file = tmp_path_factory.getbasetemp() / "corpus.conllu"
    file.write_text("".join(map(as_conllu, corpus)))
    expected = 0
    for words in corpus:
        for x, y in permutations(range(len(words)), 2):
            others = {*range(len(words))} - {x, y}
            extends = any(holds(further, words, {"X": x, "Y": y, "Z": z}) for z in others)
            passes = {"": True, "with": extends, "without": not extends}[word]
            expected += passes and holds(pattern, words, {"X": x, "Y": y})
    request = f"pattern {written(pattern, 'XY')}" + f" {word} {written(further, 'Z')}" * bool(word)
    assert n_matches(request, Graph(udshape.read_trees(file))) == expected


_PIECES = r"""pattern with without global { } { } [ ] ; , | X Y e: -> -[ ]-> ->> << < >< = <> ! * ^
    X.upos Y.Case e.label upos NOUN 1 -3 "a" re"(" re"\(" /[/i length( ) % $ is_tree \n é
    height(X) proj_size( global.is_tree X.frame X.a/b e.length “ /i/i a.b"""


@settings(max_examples=400)
@given(st.lists(st.sampled_from(_PIECES.split()) | st.text(max_size=2), max_size=9), st.booleans())
def test_any_text_is_a_request_or_a_clear_error(pieces, is_in_pattern):
    text = " ".join(pieces)
    try:
        request = parse_request(f"pattern {{ X -> Y; {text} }}" if is_in_pattern else text)
    except UdshapeError as error:
        assert str(error)
    else:
        graph = Graph(udshape.Forest.from_heads([[2, 0, 2]]))
        found = sum(len(rows[SENTENCE]) for rows in Matcher(request, Part.of(graph)).batches())
        assert found <= 4 ** len(request.pattern.nodes)
