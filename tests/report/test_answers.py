"""Results and sentences as the page's data."""

import json
import re

import conllu
import pytest
from helpers import RECIPES, STORIES
from reports import sentence

import udshape
from udshape.corpora.design import Design
from udshape.progress import gathered_notices, log
from udshape.report.answers import answer
from udshape.report.concordances import concordance
from udshape.report.pages import COMPONENTS
from udshape.report.views import tables_of

OBJECTS = "pattern { V -[obj]-> O }"


@pytest.fixture(scope="module")
def design():
    return Design.of({"stories": STORIES, "recipes": RECIPES}, {}, None)


@pytest.mark.parametrize(
    ("task", "arguments", "heading", "column"),
    [
        (udshape.count, [OBJECTS, None, "O.upos"], "log2 ratio", "log_ratio"),
        (udshape.variation, [OBJECTS, "O [upos=PRON]", "V.Tense"], "log odds", "log_odds"),
        (udshape.collocations, [OBJECTS, "O.upos", "V [Tense=Past]"], "expected", "expected"),
    ],
)
def test_a_table_has_the_results_own_figures_and_file(design, task, arguments, heading, column):
    result = task(design, *arguments)
    found = json.loads(json.dumps(answer(result, "Title", figure=False), allow_nan=False))
    table = found["tables"][0]
    place = [each["heading"] for each in table["columns"]].index(heading)
    values = [row["values"][place] for row in table["rows"]]
    assert [value for value in values if value is not None] == list(
        result.summary()[column].dropna()
    )
    assert table["csv"] == "".join(result.as_file(".csv", None))
    assert (found["conclusion"], found["methods"]) == (result.conclusion, result.methods)


def test_the_file_has_the_rows_that_the_page_leaves_out(tmp_path):
    for name, tag in (("gold", "NOUN"), ("parsed", "VERB")):
        text = "".join(sentence(n, [f"w{n}"] * 7, [0] + [1] * 6, tag) for n in range(50))
        (tmp_path / f"{name}.conllu").write_text(text)
    *_, table = tables_of(udshape.evaluate(tmp_path / "gold.conllu", tmp_path / "parsed.conllu"))
    found = table.record()
    assert (len(found["rows"]), found["total"], found["csv"].count("\n") - 1) == (300, 350, 350)


def test_a_changed_text_has_an_answer_and_a_figure_too(tmp_path):
    changed = RECIPES.read_text().replace("\tpotatoes\t", "\tcarrots\t", 1)
    (file := tmp_path / "new.conllu").write_text(changed.replace("\tobj\t", "\tobl\t", 2))
    found = answer(udshape.evaluate(RECIPES, file, differences=True), "Changes")
    assert found["conclusion"].startswith("new has 3 differences, in 1 of 60 sentences.")
    assert "DEPREL obj → obl" in found["figure"]["wide"]["svg"]


def test_a_features_examples_are_those_that_it_counts(design, tmp_path):
    (file := tmp_path / "own.toml").write_text(
        f'[pronouns]\nrequest = "{OBJECTS}"\nwhether = "O [upos=PRON]"\n'
        '[size]\nmeasure = "length"\n'
    )
    found, trees = udshape.profile(design, file), conllu.parse(STORIES.read_text())
    lines = found.examples("pronouns", 1000).query("corpus == 'stories'")
    assert set(zip(lines.sentence_id, lines.words, strict=True)) == {
        (tree.metadata["sent_id"], " ".join(map(str, sorted([word["head"], word["id"]]))))
        for tree in trees
        for word in tree.filter(deprel="obj", upos="PRON")
    }
    sizes = {t.metadata["sent_id"]: sum(word["upos"] != "PUNCT" for word in t) for t in trees}
    typical = found.examples("size", 1).sentence_id[0]
    assert sizes[typical] == round(sum(sizes.values()) / len(sizes))


@pytest.mark.parametrize("options", [{}, {"by": "speaker"}, {"documents": "none"}])
def test_neighbours_are_of_one_document_and_never_filtered_out(tmp_path, options):
    turns = ["a", "b", "secret", "c", "d", "e"]
    text = "".join(
        ("# newdoc\n" if word in "ad" else "")
        + sentence(word, [word], [0], public=word != "secret", speaker=number % 2, email="x@y")
        for number, word in enumerate(turns)
    )
    (file := tmp_path / "a.conllu").write_text(text)
    design = Design.of(file, options | {"where": "public=True"}, None)
    found = concordance(design, udshape.matches(design, "pattern { W [upos=X] }"))
    assert {each["id"]: (each["before"], each["after"]) for each in found["sentences"]} == {
        "a": ("", "b"),
        "b": ("a", ""),
        "c": ("", ""),
        "d": ("", "e"),
        "e": ("d", ""),
    }
    assert all(each["hasWithheld"] for each in found["sentences"])
    assert not re.search("secret|x@y", json.dumps(found))


def test_notices_are_gathered_and_still_given(caplog):
    with gathered_notices() as notices, gathered_notices(except_from=["test_answers"]) as others:
        log.warning("Mind this.")
        log.info("Working")
    log.warning("Later")
    assert (notices, others) == (["Mind this."], [])
    assert "Mind this." in caplog.messages


def test_components_import_nothing_of_the_reports():
    texts = [path.read_text() for path in COMPONENTS.glob("*.js")]
    assert {name for text in texts for name in re.findall(r'from "(\w+)/', text)} == {"components"}
