"""What the routes give, beside the public tasks."""

import sys
from collections import Counter

import pytest
from apps import GENRES, OBJECTS, SUBJECTS, rows_of
from helpers import RECIPES, STORIES, conllu

import udshape
from udshape import UdshapeError
from udshape.app import lines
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


@pytest.mark.parametrize(
    ("question", "column"),
    [
        ({"request": OBJECTS, "key": "O.Number", "by": "genre"}, "count"),
        ({"kind": "collocations", "request": OBJECTS, "key": "V.upos, O.Number"}, "count"),
        ({"kind": "sketch", "lemma": "the"}, "count"),
        (
            {
                "kind": "variation",
                "request": OBJECTS,
                "whether": "O -[det]-> *",
                "predictors": "O.Number, corpus, past=V [Tense=Past]",
                "by": "genre",
            },
            "total",
        ),
    ],
)
def test_a_row_opens_the_matches_that_it_counts(app, question, column):
    table = app.post("/answer", question)["tables"][0]
    wheres = [row["where"] for row in table["rows"][:6]]
    assert len(wheres) > 1
    for where in wheres:
        [row] = [r for r in rows_of(table["csv"]) if all(r[k] == (where[k] or "") for k in where)]
        summary = app.post("/lines", question, where=where)["summary"]
        assert int(summary.split()[0]) == float(row[column]), where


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


def test_trees_without_labels_have_an_example_and_sentences_to_click(app_of, tmp_path):
    (file := tmp_path / "bare.conllu").write_text(conllu([2, 0, 2], [0, 1]).replace("\tdep", "\t_"))
    bare = app_of(file)
    [example] = bare.asking.description["examples"]
    [row] = rows_of(bare.post("/answer", example["question"])["tables"][0]["csv"])
    assert (float(row["count"]), float(row["total"])) == (1, 3)
    assert len(bare.post("/sentences", {})) == 2


def test_some_of_the_corpora_can_be_asked_alone(app_of, corpus):
    three = app_of(corpus, STORIES, RECIPES, encoding=["texts=utf-8"])
    found = three.post("/answer", {"request": OBJECTS, "corpora": ["recipes", "stories"]})
    assert (
        found["conclusion"]
        == udshape.count({"stories": STORIES, "recipes": RECIPES}, OBJECTS).conclusion
    )
    assert "texts" not in found["command"] + found["python"]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    with pytest.raises(UdshapeError, match=r"pip install '\.\[serve\]'"):
        commands(["serve", str(STORIES)], standalone_mode=False)
