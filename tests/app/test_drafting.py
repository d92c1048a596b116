"""A request that is written from a tree finds the very words that were clicked."""

from helpers import trees
from hypothesis import given, settings
from hypothesis import strategies as st
from sentences import Sentence, pack_sentences

from udshape.app.drafting import Draft, request_for
from udshape.queries.graph import Graph
from udshape.queries.matching import Matcher
from udshape.queries.parsing import parse_request
from udshape.queries.parts import Part

FORMS = st.sampled_from(
    ['"', "\\", "e.g.", "a b", "%", "}", "|", "/x/", "كتب", "“", "pattern", "1"]
)
TAGS = st.sampled_from(["NOUN", "VERB", "PRP$", ",", "Ñ"])
RELATIONS = st.sampled_from(["nsubj", "obl:tmod", "comp:obj@x", "A-B", "_"])


@settings(max_examples=40)
@given(trees(6), st.data())
def test_the_request_finds_the_chosen_words(heads, data):
    forms, tags, relations = ([data.draw(kind) for _ in heads] for kind in (FORMS, TAGS, RELATIONS))
    chosen = data.draw(st.sets(st.integers(1, len(heads)), min_size=1))
    words = [
        {
            "head": head,
            "relation": relation,
            "tag": tag,
            "is_chosen": number in chosen,
            "tests": data.draw(st.sampled_from([{}, {"form": form, "upos": tag}])),
            "keeps_relation": data.draw(st.sampled_from([None, True, False])),
        }
        for number, (head, form, tag, relation) in enumerate(
            zip(heads, forms, tags, relations, strict=True), 1
        )
    ]
    request, names, _ = request_for(Draft(words=words, keeps_order=data.draw(st.booleans())))

    forest = pack_sentences([Sentence(heads, "s", forms, tags, relations, "x", 1, "")])
    [rows] = Matcher(parse_request(request), Part.of(Graph(forest), slice(1))).batches()
    assert chosen <= names.keys()
    assert tuple(names) in zip(*(rows[name].tolist() for name in names.values()), strict=True)


def test_two_dependents_are_joined_by_their_head():
    words = [
        {"head": 2, "relation": "nsubj", "is_chosen": True, "tests": {"Number[psor]": "Sing"}},
        {"head": 0, "relation": "root", "tag": "VERB"},
        {"head": 2, "relation": "obj", "is_chosen": True},
        {"head": 2, "relation": "punct"},
    ]
    written = " ".join(request_for(Draft(words=words)).request.split())
    assert written == "pattern { S [Number__psor=Sing]; V -[nsubj]-> S; V -[obj]-> O }"
