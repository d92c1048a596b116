"""Screens, scripts and paper. The tests with axe leave screenshots in their temporary folders."""

import re
from urllib.parse import urlencode

import pytest
from pages import (
    ARABIC,
    AXE,
    DESKTOP,
    FAULTY_NUMBERS,
    FAULTY_PICTURES,
    HEBREW_FIRST,
    JAPANESE,
    PHONE,
    on_paper,
    open_tree,
    pixel_of,
    search,
    settle,
)
from playwright.sync_api import expect
from reports import data_of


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
    page.get_by_label("On one line").check()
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
        ("fifteen", PHONE, "dark"),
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


def test_paper_gets_light_colours_whole_trees_and_no_buttons(browse, two):
    page = browse(two, "tree-line=1", theme="dark")
    open_tree(page, "word0")
    on_paper(page)
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("button:not(.link, li *):visible")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 673
    last = page.locator("#drawer [data-is=word]").last.bounding_box()
    assert last["x"] + last["width"] <= 673
    assert last["height"] > 12


def test_paper_gets_every_row_and_the_screen_is_as_before_afterwards(browse, four):
    page, answers = browse(four, "q=the"), {each["id"]: each for each in data_of(four)["answers"]}
    parts = ("#profile tbody tr", "#request-1 .lines li", "#results li", "details[open]")
    count = "(parts) => parts.map((part) => document.querySelectorAll(part).length)"
    before = page.evaluate(count, parts)
    # A listener that is added last sees the page as it is printed.
    page.evaluate(
        f"(parts) => addEventListener('beforeprint', () => {{ printed = ({count})(parts) }})", parts
    )
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate("printed") == [
        len(answers["profile"]["tables"][0]["rows"]),
        len(answers["request-1"]["concordance"]["lines"]),
        search(page, "the"),
        page.locator("details").count(),
    ]
    assert page.evaluate(count, parts) == before == [12, 6, 20, 0]


EVERYTHING_OPEN = {
    **{"lit": "construction-0", "tree": 1, "tree-features": 1},
    **{f"row-{part}": 1 for part in ("request-1-table-1", "profile-table-1", "scores-table-2")},
    **{f"line-{part}": 1 for part in ("request-1-table-1-lines", "request-1-matches")},
}


@pytest.mark.parametrize("report", ["alone", "paired", "four", "fifteen"])
def test_no_number_is_cut_split_or_off_the_screen(browse, request, report):
    path = request.getfixturevalue(report)
    page = browse(path, urlencode(EVERYTHING_OPEN), theme="dark")
    page.locator("details").evaluate_all("all => all.forEach((each) => { each.open = true; })")
    for width in (1280, 1024, 390):
        page.set_viewport_size({"width": width, "height": 900})
        settle(page)
        assert page.evaluate(FAULTY_NUMBERS) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(FAULTY_PICTURES) == [], width
        for name in page.locator("#matrix [data-is=row]").all():
            assert 0 <= name.bounding_box()["x"] < width / 2
    on_paper(page)
    assert page.evaluate(FAULTY_NUMBERS) == []
    expect(page.locator(".stacked")).to_have_count(0)


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        (".stacked, .stacked * { display: revert !important }", "off"),
        (
            ".number { white-space: normal; word-break: break-all; display: block; width: 1em }",
            "split",
        ),
        (".part { width: 100px; overflow: hidden } table { min-width: 300px }", "cut"),
        ("td:last-child { display: none !important }", "hidden"),
    ],
)
def test_the_check_of_numbers_sees_each_kind_of_fault(browse, alone, style, fault):
    page = browse(alone, screen=PHONE)
    page.add_style_tag(content=style)
    assert any(f" is {fault} " in said for said in page.evaluate(FAULTY_NUMBERS))


def test_a_long_tree_is_whole_and_legible_and_can_take_the_window(browse, two):
    page = browse(two)
    drawer = open_tree(page, "word55")
    words = drawer.locator("[data-is=word]")
    expect(words.nth(55)).to_be_in_viewport(ratio=1)
    frame, boxes = drawer.bounding_box(), [word.bounding_box() for word in words.all()]
    assert len(boxes) == 60
    assert all(box["x"] >= 0 and box["x"] + box["width"] <= frame["width"] for box in boxes)
    assert min(box["height"] for box in boxes) > 12
    expect(drawer.locator("[data-is=relation]").last).to_have_text("dep ↑ \u2068word0\u2069")
    page.get_by_label("Whole window").check()
    for place in (0, 59):
        expect(words.nth(place)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("width", [1280, 1024, 800])
def test_neither_a_click_on_the_map_nor_tab_in_a_tree_moves_the_page(browse, two, width):
    page = browse(two, "at=sentences", {"viewport": {"width": width, "height": 768}})
    if width > 1000:  # the map stands beside the sections
        page.mouse.wheel(0, 600)
    expect(page).to_have_url(re.compile("at=sentences" if width < 1000 else "at=(?!sentences)"))
    settle(page)
    before = page.evaluate("scrollY"), page.locator("#map").bounding_box()
    pixel = pixel_of(page, "alike-p")
    page.mouse.click(before[1]["x"] + pixel["x"], before[1]["y"] + pixel["y"])
    expect(page.locator("#drawer")).to_be_visible()
    page.locator("#drawer").focus()
    for _ in range(15):
        page.keyboard.press("Tab")
        expect(page.locator("#drawer :focus")).to_have_count(1)
    settle(page)
    assert (page.evaluate("scrollY"), page.locator("#map").bounding_box()) == before
