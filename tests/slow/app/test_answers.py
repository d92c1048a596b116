"""Answers and the sentences behind their rows, beside the public tasks."""

import pytest
from apps import OBJECTS, App, rows_of
from helpers import RECIPES, STORIES

import udshape


@pytest.fixture(scope="module")
def app(texts):
    return App(texts)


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


def test_some_of_the_corpora_can_be_asked_alone(texts):
    three = App(texts, STORIES, RECIPES, encoding=["texts=utf-8"])
    found = three.post("/answer", {"request": OBJECTS, "corpora": ["recipes", "stories"]})
    assert (
        found["conclusion"]
        == udshape.count({"stories": STORIES, "recipes": RECIPES}, OBJECTS).conclusion
    )
    assert "texts" not in found["command"] + found["python"]


def test_a_pool_of_rare_levels_and_a_groups_level_open_their_matches(app, texts):
    question = {"kind": "variation", "request": "pattern { H -> X }", "whether": "X << H"}
    question |= {"predictors": "X.xpos", "group": "H.upos"}
    effects = rows_of(app.post("/answer", question)["tables"][0]["csv"])
    [pooled] = [row["total"] for row in effects if row["level"] == "(other)"]
    page = app.post("/lines", question, where={"predictor": "X.xpos", "level": "(other)"})
    assert page["summary"] == f"{pooled} matches."
    of_nouns = udshape.matches(texts, "pattern { H [upos=NOUN]; H -> X }")
    page = app.post("/lines", question, where={"level": "NOUN"})
    assert page["summary"] == f"{len(of_nouns)} matches."
    where = app.post("/answer", question)["tables"][-1]["rows"][0]["where"]  # a surprising match
    [line] = app.post("/lines", question, where=where)["lines"]
    assert line["words"] == list(map(int, where["words"].split()))


def test_the_shares_of_a_key_add_up(app):
    found = app.post("/answer", {"request": OBJECTS, "key": "O.upos", "per": "matches"})
    rates = [float(row["rate"]) for row in rows_of(found["tables"][0]["csv"])]
    assert len(rates) > 1 and sum(rates) == pytest.approx(100, abs=0.01)


def test_documents_from_metadata_with_gaps_are_the_commands_or_refused(texts, tmp_path):
    rows = "".join(f"d{n},{'ABCDEFG'[n % 7]}\n" for n in range(24) if n % 4)
    (table := tmp_path / "authors.csv").write_text(f"id,author\n{rows}")
    options = {"metadata": [str(table)], "documents": "author"}
    found = App(texts, **options).post("/answer", {"request": OBJECTS})
    expected = udshape.count(texts, OBJECTS, **options)
    assert found["tables"][0]["csv"] == "".join(expected.as_file(".csv", None))
    App(texts, metadata=[str(table)]).post(
        "/answer", {"request": OBJECTS, "documents": "author"}, 400
    )
