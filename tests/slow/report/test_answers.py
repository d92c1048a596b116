"""The summary, the sections that are made from tasks' results, and a page of answers alone."""

import io
import json

import pandas as pd
import pytest
from helpers import RECIPES, STORIES
from pages import FAULTY_NUMBERS, MARKUP, OBJECTS, PHONE, download, saved
from playwright.sync_api import expect
from reports import build, data_of

import udshape
from udshape.corpora.design import Design
from udshape.report.answers import answer
from udshape.report.concordances import concordance
from udshape.report.pages import answers_page


def saved_table(page, part):
    return pd.read_csv(io.StringIO(saved(page, part, "CSV")))


def test_the_summary_ranks_the_corpora_against_the_reference(browse, four):
    page, matrix = browse(four), udshape.matrix(four.with_name("a.conllu"), by="genre")
    ranked = matrix[matrix.a == "stories"].sort_values("excess", ascending=False)
    summary = page.locator(".answer").first
    expect(summary).to_contain_text(
        f"reference is stories. Farthest from it is {ranked.b.iloc[0]},"
    )
    expect(summary).to_contain_text(f"Nearest is {ranked.b.iloc[-1]},")
    expect(page.locator("#ranking td:first-child")).to_have_text(list(ranked.b))
    expect(page.locator("#ranking img")).to_be_visible()
    page.locator("#ranking td button").first.click()
    expect(page.locator("#pair h2")).to_have_text(f"{ranked.b.iloc[0]} against stories")


def test_no_pair_differs_where_the_summary_counts_none_and_the_cause_is_given(fifteen):
    data = data_of(fifteen)
    assert any(pair["p_value"] < 0.05 for pair in data["pairs"])
    assert all(pair["q_value"] >= 0.05 for pair in data["pairs"])
    assert not [
        pair for pair in data["pairs"] if "differs from" in pair["conclusion"].split("that")[0]
    ]
    assert "have 2 to 4 documents each, and in every pair that is too few" in data["summary"][1]


@pytest.mark.parametrize("report", ["alone", "fifteen"])
def test_each_section_has_its_answer_and_figure_and_each_rate_its_sentences(request, report):
    data = data_of(request.getfixturevalue(report))
    names = {corpus["name"] for corpus in data["corpora"]}
    assert [each["id"] for each in data["answers"]] == ["request-1", "profile", "atlas"]
    for each in data["answers"]:
        assert not each["conclusion"].startswith(("Intervals", "Rates"))
        assert "<svg" in each["figure"]["wide"]["svg"]
        assert set(pd.read_csv(io.StringIO(each["tables"][0]["csv"])).corpus) == names
        for column in (column for table in each["tables"] for column in table["columns"]):
            assert column["meaning"] or column["kind"] == "text", column
    for each in data["answers"][:2]:
        [table], lines = each["tables"], (each["examples"] or each["concordance"])["lines"]
        place = [column["heading"] in ("rate", "value") for column in table["columns"]].index(True)
        for row in table["rows"]:
            has_lines = any(row["where"].items() <= line["where"].items() for line in lines)
            assert has_lines == (row["values"][place] > 0), row


def test_what_cannot_be_shown_is_said(many, paired):
    assert any("The page has no atlas." in remark for remark in data_of(many)["remarks"])
    assert "Left out, as parses of recipes: parsed." in data_of(paired)["answers"][-1]["notes"]


def test_a_request_has_its_commands_figures_and_a_row_opens_its_matches(browse, tmp_path):
    request = "pattern { N -[amod]-> A }"
    path = build(tmp_path / "r.html", STORIES, RECIPES, "--request", request, "--drop-punctuation")
    page = browse(path, screen=PHONE)
    expected = udshape.count({"stories": STORIES, "recipes": RECIPES}, request)
    expect(page.locator("#request-1 .answer")).to_have_text(expected.conclusion)
    assert list(saved_table(page, "#request-1").high) == pytest.approx(list(expected.high), 1e-5)
    page.locator("#request-1 td").get_by_text("stories").click()
    expect(page.locator(".opened")).to_contain_text(f"holds {expected['count'][0]} examples")
    page.locator(".opened").get_by_role("button", name="A tall woman").first.click()
    expect(page.locator(".opened [data-is=word][font-weight=bold]")).to_have_text(["tall", "woman"])
    expect(page.locator(".opened .tree")).to_be_in_viewport()


def test_terms_are_explained_and_files_named_after_what_they_hold(browse, four, two):
    page = browse(four)
    for part, terms in {
        "#profile": ["d", "diversity", "head_final", "log2 ratio", "q"],
        "#request-1": ["units"],
        "#pair": ["bit"],
        "#atlas": ["distance"],
    }.items():
        assert {*page.locator(f"{part} dt").all_text_contents()} >= {*terms}
    assert "block" in browse(two).locator("#pair dt").all_text_contents()
    assert {
        download(page, part, label).suggested_filename
        for part in ("#request-1", "#constructions")
        for label in ("CSV", "SVG")
    } == {
        *("Request-1-V-obj-O-Rates.csv", "Request-1-V-obj-O-figure.svg"),
        *(f"Constructions-of-recipes-against-stories.{ending}" for ending in ("csv", "svg")),
    }
    labels = page.locator("button[aria-label^=Save]").evaluate_all(
        "all => all.map((each) => each.ariaLabel)"
    )
    assert len(set(labels)) == len(labels)


def test_scores_are_numbers_and_each_difference_opens_both_trees(browse, paired, two):
    page, found = browse(paired), udshape.evaluate(RECIPES, paired.with_name("parsed.conllu"))
    expect(page.locator("#scores .answer")).to_have_text(found.conclusion)
    scores = saved_table(page, "#scores-table-1")
    assert list(scores.low) == pytest.approx(list(found.scores.low), 1e-5)
    for part in ("#confusions", "#scores-table-2"):
        expect(page.locator(f"{part} .method")).to_contain_text("obl:tmod")
    page.locator("#scores-table-3 tr", has_text="DEPREL").first.click()
    trees = page.locator("#scores-table-3 .opened .tree")
    expect(trees.locator("figcaption")).to_contain_text(["recipes", "parsed"])
    expect(trees.locator("[data-is=word][font-weight=bold]")).to_have_text(["potatoes"] * 2)
    expect(browse(two).locator("#scores")).to_have_count(0)


def test_a_warning_stands_at_the_top_and_each_section_points_to_it(browse, tmp_path):
    parsed = RECIPES.read_text().replace(
        "# sent_id", "# parser = udpipe model=x.udpipe sha256=abc\n# sent_id"
    )
    (tmp_path / "parsed.conllu").write_text(parsed)
    page = browse(build(tmp_path / "r.html", STORIES, tmp_path / "parsed.conllu"), "at=profile")
    page.locator("#profile").get_by_text("the warning at the top").click()
    expect(page.locator("#overview .notice")).to_be_in_viewport()
    expect(page.locator("#overview .notice")).to_contain_text("may come from the parsing")
    expect(page.locator("#atlas .notice")).to_contain_text("The atlas holds treebanks")
    expect(page.locator("#overview .notice")).to_contain_text("udshape parse stories.conllu")


def test_warnings_show_no_private_column(tmp_path, caplog):
    rows = [f"stories-{n + 1},{'ab'[n % 2]},{['Gout', 'gout'][n % 2]}" for n in range(50)]
    (table := tmp_path / "speakers.csv").write_text("\n".join(["sent_id,kind,illness", *rows]))
    udshape.write_report(STORIES, tmp_path / "r.html", metadata=table, by="kind", points=5)
    assert "Gout" in caplog.text
    data = data_of(tmp_path / "r.html")
    assert "gout" not in json.dumps(data).lower()
    assert data["notices"] == ["stories: left out 10 sentences in no group of kind"]


def test_a_parse_without_a_difference_has_its_scores(tmp_path):
    udshape.write_report({"gold": STORIES, "same": STORIES}, tmp_path / "r.html", points=5)
    scores = data_of(tmp_path / "r.html")["answers"][0]
    assert scores["conclusion"].startswith("same has LAS 100.00")
    assert [table["title"] for table in scores["tables"]] == ["Scores"]


WITH_A_SERVER = """async ([answer, concordance]) => {
  const { answerView } = await import("components/answer.js");
  globalThis.asked = [];
  const sentencesOf = async (where, start) => {
    asked.push([where.corpus, start]);
    if (where.corpus === "recipes") throw new Error("The request was stopped.");
    const lines = concordance.lines.slice(start, start + 7);
    return { ...concordance, lines, hasMore: start === 0 };
  };
  const onWord = (sentence, word) => asked.push([sentence.id, word.id, word.lemma]);
  document.querySelector("main").append(answerView(answer, { id: "live", sentencesOf, onWord }));
}"""


def test_answers_make_a_page_of_their_own_and_can_ask_for_sentences(browse, tmp_path):
    design = Design.of({"stories": STORIES, "recipes": RECIPES}, {}, None)
    lines = concordance(design, udshape.matches(design, OBJECTS))
    rates = answer(udshape.count(design, OBJECTS), MARKUP, command=MARKUP, concordance=lines)
    (path := tmp_path / "kept.html").write_text(answers_page(MARKUP, [rates]))
    page = browse(path, screen=PHONE)
    expect(page.locator("h1, h2, nav, pre")).to_have_text([MARKUP] * 4)
    assert page.evaluate(FAULTY_NUMBERS) == []

    page.evaluate(WITH_A_SERVER, [rates | {"concordance": None}, lines])
    view = page.locator("#live")
    view.locator("td").get_by_text("recipes").click()
    expect(view.locator(".notice")).to_have_text("The request was stopped.")
    view.locator("td").get_by_text("stories").click()
    view.get_by_text("Show more").click()
    expect(view.locator(".lines li")).to_have_count(14)
    view.locator("th").get_by_text("rate").click()
    view.locator(".lines button").first.click()
    view.locator("[data-word]").nth(1).click()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    assert page.evaluate("asked") == [
        *(["recipes", 0], ["stories", 0], ["stories", 7]),
        *(["stories-1", 2, "ferry"], ["stories-1", 3, "leave"]),
    ]
