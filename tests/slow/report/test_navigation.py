"""Search, the map, the keyboard, and the address that keeps the view."""

import re

import conllu
import numpy as np
import pytest
from helpers import STORIES, synthetic
from pages import (
    FORMULA,
    painted,
    pixel_of,
    search,
)
from playwright.sync_api import expect

from udshape import write_report
from udshape.report import sentences


def test_search_by_word_id_tag_and_relation(browse, two):
    page = browse(two)
    expect(page.locator("#sample")).to_have_text("This page holds all 128 sentences.")
    trees = conllu.parse(STORIES.read_text() + two.with_name("recipes.conllu").read_text())

    def having(*tests):
        return sum(all(any(map(test, tree)) for test in tests) for tree in trees)

    def is_the(word):
        return word["form"].lower() == "the"

    before = painted(page)
    assert search(page, "THE") == having(is_the) > 0
    assert painted(page) != before
    assert search(page, "*ing", "Word") == having(lambda w: w["form"].endswith("ing")) > 0
    assert search(page, "PRON", "Tag") == having(lambda w: w["upos"] == "PRON") > 0
    assert search(page, "nmod", "Relation") == having(lambda w: w["deprel"].startswith("nmod")) > 0
    assert search(page, "the advmod") == having(is_the, lambda w: w["deprel"] == "advmod") > 0
    assert search(page, "PRON", "Word") == search(page, "(.+[") == 0
    assert search(page, "alike-", "Sentence id") == 3
    assert search(page, "hebrew first") == search(page, "猫が") == search(page, "الولد") == 1
    expect(page.locator("#results mark")).to_have_text(["الولد"])


def test_a_sample_is_called_one(browse, alone):
    page = browse(alone)
    expect(page.locator("#sample")).to_contain_text("only a sample, 25 of 60 sentences")
    expect(page.locator("#pair")).to_be_empty()


def test_a_click_lists_every_sentence_of_a_shape(browse, two):
    page = browse(two)
    page.hover("#map", position=pixel_of(page, "alike-p"))
    expect(page.locator("#tip")).to_contain_text("2 more here")
    page.click("#map", position=pixel_of(page, "alike-p"))
    for letter in "pqr":
        page.locator("#results li").get_by_text(f"alike-{letter}").click()
        expect(page.locator("#drawer [data-is=word]")).to_have_text([letter] * 8)


def test_a_click_opens_the_sentence_that_the_tip_names(browse, four):
    page = browse(four)
    frame, rng = page.locator("#map").bounding_box(), np.random.default_rng(0)
    for number in range(30):
        near = pixel_of(page, f"stories-{number}")
        x, y = (frame[axis] + near[axis] + rng.uniform(-4, 4) for axis in "xy")
        page.mouse.move(x, y)
        named = page.locator("#tip .sentence").text_content()
        page.mouse.down()
        page.mouse.move(x + 2, y + 2)  # as a hand does
        page.mouse.up()
        assert page.locator("#drawer .context .sentence").text_content() == named


def test_the_zoom_resets_by_double_click_key_and_button(browse, two):
    page = browse(two)
    whole = pixel_of(page, "japanese")

    def wheel_and_drag():
        page.hover("#map")
        page.keyboard.down("Control")
        page.mouse.wheel(0, -300)
        page.keyboard.up("Control")
        expect(page).to_have_url(re.compile("zoom="))
        page.mouse.down()
        page.hover("#map", position={"x": 50, "y": 90})
        page.mouse.up()

    zooms = [wheel_and_drag, page.get_by_label("Zoom in").click, lambda: page.press("#map", "+")]
    resets = [
        lambda: page.dblclick("#map"),
        lambda: page.press("#map", "0"),
        page.get_by_text("Reset zoom").click,
    ]
    for zoom, reset in zip(zooms, resets, strict=True):
        zoom()
        assert pixel_of(page, "japanese") != whole
        reset()
        assert pixel_of(page, "japanese") == whole
    # The first click of two opens a tree, which must not move the map from under the second.
    page.goto(f"{two.as_uri()}#zoom=1.01_0.5_0.5")
    page.dblclick("#map", position=pixel_of(page, "alike-p"))
    expect(page.locator("#drawer")).to_be_visible()
    assert pixel_of(page, "japanese") == whole


def view_of(page):
    fields = page.locator("input, select").evaluate_all("all => all.map(f => [f.value, f.checked])")
    return page.locator("body").text_content(), fields, painted(page)


def test_back_and_a_link_restore_the_view(browse, marked_up, alone):
    page = browse(marked_up)
    steps = [
        page.locator("#pairs td button").last.click,
        page.locator("#constructions th button").first.click,
        page.locator("#constructions td button").first.click,
        page.locator("#legend input").first.uncheck,
        page.get_by_label("Zoom in").click,
        lambda: page.locator("[name=q]").press_sequentially(FORMULA),
        page.locator("#results li button").first.click,
    ]
    views = [view_of(page)]
    for step in steps:
        step()
        views.append(view_of(page))
        assert views[-1] != views[-2]
    assert view_of(browse(marked_up, page.url.partition("#")[2])) == views[-1]
    page.goto(alone.as_uri())
    for view in reversed(views):
        page.go_back()
        page.wait_for_selector("#status")
        assert view_of(page) == view


def test_an_address_leads_to_its_section_or_match_also_in_an_open_page(browse, four):
    page, other = browse(four), browse(four)

    def check(part):
        address = page.url.partition("#")[2]
        expect(browse(four, address).locator(part)).to_be_in_viewport()
        other.evaluate("(address) => { location.hash = address; }", address)
        expect(other.locator(part)).to_be_in_viewport()

    page.locator("nav").get_by_text("Profile").click()
    check("#profile h2")
    page.locator("#constructions td button").first.click()
    page.locator("#request-1-matches .lines button").nth(4).click()
    check("#request-1-matches .opened .tree")
    page.evaluate("document.getElementById('atlas').scrollIntoView()")
    expect(page).to_have_url(re.compile("at=atlas"))
    check("#atlas h2")


def test_a_damaged_address_still_gives_a_page(browse, two):
    keys = ["pair", "lit", "in", "hide", "point", "tree", "zoom", "example", "kind", "listed"]
    keys += ["sort-read", "rows-read", "at", "row-profile-table-1", "line-profile-table-1-lines"]
    page = browse(two)
    for value in ("9999", "-1", "construction-length", "NaN_1_1"):
        page.goto(f"{two.as_uri()}#{'&'.join(f'{key}={value}' for key in keys)}")
        expect(page.locator("#read tbody tr")).to_have_count(2)
        expect(page.locator("#results li").first).to_be_visible()


def test_the_keyboard_leads_from_a_cell_to_a_tree_and_back(browse, marked_up):
    page = browse(marked_up)

    def tab_to(selector):
        for _ in range(200):
            page.keyboard.press("Tab")
            if page.evaluate("s => document.activeElement.matches(s)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#matrix [role=button]")
    first = page.locator("#pair h2").inner_text()
    start = page.locator(":focus").text_content()
    page.keyboard.press("ArrowRight")
    if page.locator(":focus").text_content() == start:  # the end of the row
        page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    tab_to("#constructions td button")
    page.keyboard.press("Enter")
    expect(page.locator(":focus")).to_have_attribute("aria-expanded", "true")
    assert page.locator("#pair h2").inner_text() != first
    tab_to("#map")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("at this point")
    tab_to("#results li button")
    sentence_key = page.locator(":focus").get_attribute("data-key")
    page.keyboard.press("Enter")
    expect(page.locator("#drawer")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#drawer")).to_be_hidden()
    expect(page.locator(":focus")).to_have_attribute("data-key", sentence_key)


def test_twenty_thousand_sentences(tmp_path, browse, monkeypatch):
    # The page is under test here, so any places will do. benchmarks/report.py times it.
    rng = np.random.default_rng(0)
    monkeypatch.setattr(
        sentences, "layout", lambda vectors, *_, **__: rng.random((len(vectors), 2))
    )
    corpora = {name: synthetic(name, 10_000, max_words=6) for name in ("English", "Korean")}
    write_report(corpora, tmp_path / "r.html", points=20_000, sample_size=10)
    page = browse(tmp_path / "r.html")
    expect(page.locator("#status")).to_have_text("20,000 sentences")
    page.locator("#legend input").first.uncheck()
    expect(page.locator("#status")).to_have_text("10,000 sentences")
    page.click("#map", position=pixel_of(page, "Korean0-7"))
    expect(page.locator("#results").get_by_text("Korean0-7", exact=True)).to_be_visible()
