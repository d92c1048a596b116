"""What the routes give, beside the public tasks."""

import sys
from collections import Counter, defaultdict

import pytest
from apps import GENRES, OBJECTS, SUBJECTS, App, rows_of
from helpers import STORIES, conllu
from reports import sentence

import udshape
from udshape import UdshapeError
from udshape.app import lines
from udshape.app.drafting import probably_meant
from udshape.app.keys import keys_of
from udshape.app.labels import Inventory
from udshape.cli import app as commands


def all_lines(app, question, **more):
    found, page = [], {"hasMore": True}
    while page["hasMore"]:
        page = app.post("/lines", question, start=len(found), **more)
        found += [(page["sentences"][n["sentence"]]["id"], *n["words"]) for n in page["lines"]]
    return found


def places(rows):
    return [(row.sentence_id, *map(int, row.words.split())) for row in rows.itertuples()]


@pytest.mark.parametrize(
    ("question", "field", "at"),
    [
        ({"request": "pattern { V -[obj]> O }"}, "request", "]> O }"),
        ({"request": 'pattern {\n V [form="𐌰", upos=VREB] }'}, "request", "VREB] }"),
        ({"request": OBJECTS, "whether": "O << Z"}, "whether", "Z"),
        ({"request": OBJECTS, "key": "V.lemma, O.Nmber"}, "key", "O.Nmber"),
        ({"request": OBJECTS, "per": "pattern { X [upos=] }"}, "per", "] }"),
    ],
)
def test_a_mistake_has_its_field_and_place(app, question, field, at):
    refusal = app.post("/answer", question, 400)
    assert (refusal["field"], question[field][refusal["start"] :]) == (field, at)
    assert "^" not in refusal["message"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("leave", "pattern { X [lemma=leave] }"),
        ("left the", "pattern { X1 [form=left]; X2 [lemma=the]; X1 < X2 }"),
        ("V -[obj]-> O", OBJECTS),
        ("obj", "pattern { H -[obj]-> D }"),
        ("Tense=Past", "pattern { X [Tense=Past] }"),
        ('[upos="ADJ"] NOUN', 'pattern { X1 [upos="ADJ"]; X2 [upos=NOUN]; X1 < X2 }'),
    ],
)
def test_what_is_no_request_gets_the_one_that_was_meant(app, typed, meant):
    assert app.post("/answer", {"request": typed}, 400)["instead"] == meant


def test_the_pages_of_a_concordance_hold_every_match_once(app, corpus):
    request = "pattern { H -[obj]-> X; H -> Y; H -> Z }"  # Y and Z can change places
    expected = udshape.matches(corpus, request)
    assert len(expected) > 2 * lines.PAGE
    assert Counter(all_lines(app, {"request": request})) == Counter(places(expected))
    by_right = udshape.matches(corpus, OBJECTS, sort="right")
    assert all_lines(app, {"request": OBJECTS}, order="right") == places(by_right)


def test_too_many_matches_are_sampled_and_said_to_be(app, monkeypatch):
    monkeypatch.setattr(lines, "MOST_LISTED", 50)
    page = app.post("/lines", {"request": "pattern { W [form] }"}, order="text", start=40)
    assert (len(page["lines"]), page["hasMore"]) == (10, False)
    assert "random sample" in page["summary"]


def test_groups_and_filters_come_from_comments_and_from_parts_of_ids(app, corpus):
    keys = {key["title"]: key for key in app.asking.description["keys"]}
    assert [name for name, key in keys.items() if key["isNumber"]] == ["year"]
    assert [each["value"] for each in keys["genre"]["values"]] == sorted(GENRES)
    for key in (keys["genre"], keys["first letters of sent_id"]):
        groups = udshape.read_trees(corpus).split(key["selector"])
        for each in key["values"]:
            assert "|" not in each["pattern"]
            [kept] = app.post("/groups", {"where": [f"{key['key']}={each['pattern']}"]})
            assert kept["sentences"] == each["sentences"] == len(groups[each["value"]])


def test_each_choice_can_be_asked(app, corpus):
    found = app.post("/choices", {"request": SUBJECTS})
    texts = {
        name: [choice["text"] for each in found[name] for choice in each["choices"]]
        for name in ("clauses", "expressions", "answers")
    }
    assert {"S << V", "S [upos=PRON]", "V -[1=obj]-> *"} <= {*texts["clauses"]}
    assert "V -[1=nsubj]-> *" not in texts["clauses"]  # it holds of every match
    rows = udshape.matches(corpus, SUBJECTS, columns=texts["expressions"] + texts["answers"])
    assert len(rows) == found["matches"]
    assert all(rows[text.partition("=")[0]].nunique() == 2 for text in texts["answers"])


def test_trees_without_labels_have_an_example_and_sentences_to_click(tmp_path):
    (file := tmp_path / "bare.conllu").write_text(conllu([2, 0, 2], [0, 1]).replace("\tdep", "\t_"))
    bare = App(file)
    [example] = bare.asking.description["examples"]
    [row] = rows_of(bare.post("/answer", example["question"])["tables"][0]["csv"])
    assert (float(row["count"]), float(row["total"])) == (1, 3)
    assert len(bare.post("/sentences", {})) == 2


def test_words_are_found_in_a_script_without_spaces():
    forms = Counter({"に": 50, "つい": 5, "て": 50, "つ": 1, "い": 9, "a": 9, "b": 9})
    inventory = Inventory(defaultdict(Counter, form=forms), {}, Counter())
    meant = "pattern { X1 [form=に]; X2 [form=つい]; X3 [form=て]; X1 < X2; X2 < X3 }"
    assert probably_meant("について", inventory) == meant
    assert probably_meant("ab", inventory) == "pattern { X [form=ab] }"


def test_years_genres_and_documents_are_found_in_ids(tmp_path):
    ids = [f"{1150 + n // 10}.TEXT{n // 10}.{('LAW', 'NAR')[n // 20]},{n}.{n}" for n in range(40)]
    (file := tmp_path / "a.conllu").write_text("".join(sentence(each, "a", [0]) for each in ids))
    keys = keys_of({"a": udshape.read_trees(file), "stories": udshape.read_trees(STORIES)})
    found = {key["title"]: (key["examples"], key.get("corpora")) for key in keys}
    assert found["year in sent_id"] == (["1150", "1151", "1152"], ["a"])
    assert found["third part of sent_id"] == (["LAW", "NAR"], ["a"])
    assert found["sent_id without its last numbers"][0][1] == "1150.TEXT0.LAW"


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    with pytest.raises(UdshapeError, match=r"pip install '\.\[serve\]'"):
        commands(["serve", str(STORIES)], standalone_mode=False)
