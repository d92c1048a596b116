"""The overview, the tables, and the sentences behind each finding."""

import numpy as np
import pytest
from helpers import RECIPES, STORIES, synthetic
from pages import (
    open_tree,
    painted,
    saved_rows,
    saved_texts,
)
from playwright.sync_api import expect
from reports import data_of, misparsed

import udshape
from udshape import write_report
from udshape.tasks.explaining.examples import find_examples


def test_the_overview_says_what_was_read_and_each_cell_opens_its_pair(browse, many):
    page, data = browse(many), data_of(many)
    names = [corpus["name"] for corpus in data["corpora"]]
    expect(page.locator(".answer").nth(1)).to_contain_text("of 253 pairs are shown to differ")
    assert [row["sentences"] for row in saved_rows(page, "#read")] == ["10"] * 23
    expect(page.locator("#dendrogram path")).to_have_count(22)
    cells, order = page.locator("#matrix [role=button]"), data["clusters"]["order"]
    expect(cells).to_have_count(23 * 22)
    cells.nth(22 * 20 + 3).click()
    a, b = sorted([order[20], order[3]])
    expect(page.locator("#pair h2")).to_have_text(f"{names[b]} against {names[a]}")
    expect(page.locator("#pair h2")).to_be_in_viewport()
    [pair] = [pair for pair in data["pairs"] if (pair["a"], pair["b"]) == (a, b)]
    expect(page.locator("#distances .value").nth(2)).to_have_text(f"{pair['distance']:.4f}")
    expect(page.locator("#distances")).to_contain_text("The distance less the floor")
    expect(page.locator("#constructions .method")).to_contain_text("No metric is used")

    marks = page.locator("#legend path").evaluate_all(
        "all => all.map((mark) => mark.getAttribute('d') + mark.getAttribute('fill'))"
    )
    assert len(set(marks)) == 23
    assert set(saved_texts(page, "#matrix")) >= set(names)


def test_tables_sort_both_ways_and_save_every_row(browse, many):
    page, excesses = browse(many), [pair["excess"] for pair in data_of(many)["pairs"]]
    for expected in (sorted(excesses), sorted(excesses, reverse=True), excesses):
        page.locator("#pairs th").get_by_text("Excess").click()
        shown = page.locator("#pairs td:nth-child(4)").all_inner_texts()
        assert [float(text.replace("−", "-")) for text in shown] == [
            round(e, 4) for e in expected[:6]
        ]
        assert [float(row["excess"]) for row in saved_rows(page, "#pairs")] == expected
    page.locator("#pairs").get_by_text("Show more").click()
    expect(page.locator("#pairs tbody tr")).to_have_count(30)


def test_constructions_filter_and_open_examples_from_both_corpora(browse, two):
    page = browse(two, "kind=all")
    expected = udshape.constructions(STORIES, two.with_name("recipes.conllu"))[:400]
    rows = saved_rows(page, "#constructions")
    assert [row["pattern"] for row in rows] == list(expected.pattern)
    assert set(saved_texts(page, "#constructions")) >= set(expected.pattern[:12])
    expect(page.locator("#constructions .interval")).to_have_count(12)

    before = painted(page)
    page.locator("[name=filter]").fill("det")
    page.locator("[name=size]").select_option("2")
    patterns = page.locator("#constructions td code").all_inner_texts()
    assert patterns == [p for p in expected.pattern if "det" in p.lower() and p.count(" ") == 2]
    page.locator("#constructions").get_by_text("DET <det NOUN", exact=True).click()
    trees = page.locator(".opened .tree")
    expect(trees.locator("figcaption")).to_contain_text(["stories stories-", "recipes recipes-"])
    for tree in trees.all():
        assert set(tree.locator(".marked[data-is=relation]").all_text_contents()) == {"det"}
        tags = tree.locator("[data-is=word][font-weight=bold] + text").all_text_contents()
        assert set(tags) == {"DET", "NOUN"}
    first = trees.first.locator("figcaption").inner_text()
    page.locator(".opened").get_by_text("Next").first.click()
    assert trees.first.locator("figcaption").inner_text() != first
    expect(page.locator("#status")).to_contain_text("DET <det NOUN")
    assert painted(page) != before


LIT_SENTENCES = """async (keys) => {
  const { currentLight } = await import("report/selection.js");
  return keys.map((key) => {
    history.replaceState(null, "", `#lit=${key}`);
    dispatchEvent(new PopStateEvent("popstate"));
    const { sentences, marksIn } = currentLight();
    return sentences.map((s) => [s.corpus, s.id, [...new Set(marksIn(s).words)]]);
  });
}"""


def test_the_page_finds_constructions_where_the_library_does(browse, two):
    forests = {
        "a": udshape.read_trees(STORIES),
        "b": udshape.read_trees(two.with_name("recipes.conllu")),
    }
    findings = udshape.explain(*forests.values()).findings()
    keys = findings.keys[findings.order[:60]]
    places = find_examples(findings.inventory, keys, findings.in_other.astype(int), every=True)
    lit = browse(two, "filter=none").evaluate(
        LIT_SENTENCES, [f"construction-{n}" for n in range(60)]
    )
    ids = findings.inventory.sentences.ids
    for key, found in zip(keys.tolist(), lit, strict=True):
        expected = {(ids[t], word) for t, words in places[key] for word in words}
        assert {(name, word + 1) for _, name, words in found for word in words} == expected


def test_trees_without_labels_are_explained_by_shapes(browse, tmp_path):
    forests = {name: synthetic(name, 100) for name in ("Arabic", "Japanese")}
    write_report(forests, tmp_path / "r.html", points=200, sample_size=10)
    page, shapes = browse(tmp_path / "r.html"), udshape.explain(*forests.values()).shapes
    expect(page.locator("#constructions")).to_be_hidden()
    lit = page.evaluate(LIT_SENTENCES, [f"shape-{n}" for n in range(len(shapes))])
    assert {shape.counts for shape in shapes} == {"dependents", "phrases"}
    for shape, found in zip(shapes, lit, strict=True):
        n_words = sum(len(words) for corpus, _, words in found if corpus == 1)
        assert 100 * n_words / len(forests["Japanese"].heads) == pytest.approx(shape.rate)
    expect(page.locator("#shapes .opened .tree").first).to_be_visible()


def test_two_versions_of_a_sentence_stand_together_with_their_differences(browse, paired):
    page = browse(paired)
    # Peel the potatoes and cut them into cubes: a determiner's head, and two objects.
    trees = open_tree(page, "recipes-1").locator(".tree")
    expect(trees.locator("figcaption")).to_contain_text(["recipes", "parsed"])
    for tree, relations in zip(trees.all(), (["obj", "obj"], ["obl", "obl"]), strict=True):
        expect(tree.locator(".differs[data-is=relation]")).to_have_text(["det", *relations])
        expect(tree.locator("[stroke-dasharray]")).to_have_count(3)
    page.get_by_text("obj became obl").click()
    gold = udshape.read_trees(RECIPES)
    n_with_objects = sum("obj" in relations.split("\t") for relations in gold.relations)
    expect(page.locator("#status b")).to_have_text(f"{n_with_objects} sentences")
    expect(page.locator(".opened .tree")).to_have_count(2)
    page.get_by_text("List the sentences whose trees differ").click()
    parsed = misparsed(gold)
    differ = (gold.relations != parsed.relations) | np.not_equal(gold.shapes(), parsed.shapes())
    assert {row["sentence_id"] for row in saved_rows(page, "#results")} == set(gold.ids[differ])
