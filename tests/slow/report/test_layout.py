"""Screens, scripts and paper. The tests with axe leave screenshots in their temporary folders."""

import pytest
from pages import (
    ARABIC,
    AXE,
    DESKTOP,
    HEBREW_FIRST,
    JAPANESE,
    PHONE,
    open_tree,
    pixel_of,
)
from playwright.sync_api import expect


def test_trees_open_where_reading_starts_and_run_the_way_of_their_script(browse, two):
    page = browse(two)
    for name, words in {
        "arabic": ARABIC,
        "hebrew first": HEBREW_FIRST,
        "japanese": JAPANESE,
    }.items():
        drawn = open_tree(page, name).locator("[data-is=word]")
        expect(drawn).to_have_text(words)
        places = [word.bounding_box()["x"] for word in drawn.all()]
        assert places == sorted(places, reverse=name == "arabic")
        direction = "rtl" if name == "arabic" else "ltr"
        expect(page.locator("#results .sentence")).to_have_attribute("dir", direction)
    for query, place in (("long-arabic", 0), ("word50", 50), ("long-english", 0)):
        drawer = open_tree(page, query)
        expect(drawer.locator("[data-is=word]").nth(place)).to_be_in_viewport(ratio=1)
        expect(drawer.locator("[data-is=word]").nth(25)).not_to_be_in_viewport()


@pytest.mark.skipif(not AXE.exists(), reason="needs axe-core: npm ci")
@pytest.mark.parametrize(
    ("report", "screen", "theme"),
    [
        ("two", DESKTOP, "dark"),
        ("paired", DESKTOP, "light"),
        ("paired", PHONE, "dark"),
        ("marked_up", PHONE, "light"),
        ("many", PHONE, "dark"),
        ("alone", PHONE, "light"),
    ],
)
def test_the_page_fits_its_screen_and_axe_finds_no_fault(
    browse, request, tmp_path, report, screen, theme
):
    path, address = request.getfixturevalue(report), "lit=construction-0&tree=1"
    page = browse(path, address, screen, theme, screenshot=tmp_path / "page.png")
    page.locator("details").evaluate_all("all => all.forEach((each) => { each.open = true; })")
    assert page.evaluate("document.documentElement.scrollWidth") <= screen["viewport"]["width"]
    page.evaluate(AXE.read_text())
    faults = page.evaluate(
        "async () => (await axe.run({ resultTypes: ['violations'] })).violations"
    )
    assert [(fault["id"], fault["nodes"][0]["html"][:200]) for fault in faults] == []


def test_a_tap_on_a_phone_opens_a_tree(browse, two):
    page = browse(two, screen=PHONE)
    page.tap("#map", position=pixel_of(page, "alike-p"))
    expect(page.locator("#drawer [data-is=word]").first).to_be_in_viewport()


def test_paper_gets_light_colours_whole_trees_and_no_buttons(browse, two, tmp_path):
    page = browse(two, theme="dark")
    open_tree(page, "word0")
    assert page.pdf(path=tmp_path / "page.pdf").count(b"/Type /Page\n") in range(3, 12)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 900})  # A4 within its margins
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("button:not(.link, li *):visible")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    last = page.locator("#drawer [data-is=word]").last.bounding_box()
    assert last["x"] + last["width"] <= 680
