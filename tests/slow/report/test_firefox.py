"""One walk through the report in Firefox, whose own build Playwright cannot drive."""

from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from helpers import RECIPES, STORIES
from pages import AXE, FAULTY_NUMBERS, SEARCHES, WRITTEN
from reports import build, misparsed, sentence
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import udshape
from udshape.formats.conllu.writer import write_conllu

MARKUP = "</script><img src=x onerror=alert(1)>"


def test_from_a_cell_to_a_saved_tree_and_back(firefox, tmp_path):
    words = ["BBC", "قالت", "إن", "الولد", MARKUP] + ["ذهب"] * 40
    extra = sentence("arabic", words, [0] + [1] * 44)
    (stories := tmp_path / "stories.conllu").write_text(STORIES.read_text() + extra)
    write_conllu(parsed := tmp_path / "parsed.conllu", misparsed(udshape.read_trees(RECIPES)))
    report = build(tmp_path / "r.html", stories, RECIPES, parsed, "--metric", "constructions")

    def one(selector):
        return firefox.find_element("css selector", selector)

    def every(selector):
        return firefox.find_elements("css selector", selector)

    def until(holds):
        return WebDriverWait(firefox, 20).until(lambda _: holds())

    def saved(part, label, ending):
        one(f"{part} [aria-label$='as {label}']").click()
        [file] = until(lambda: [f for f in tmp_path.glob(ending) if f.stat().st_size])
        return file.read_text()

    firefox.get(report.as_uri())
    assert one("#status").text == "181 sentences"
    firefox.execute_script("window.faults = []; onerror = (fault) => faults.push(fault)")
    [cell, _] = [c for c in every("#matrix rect[role]") if "recipes and" in c.accessible_name]
    cell.click()
    assert one("#pair h2").text == "parsed against recipes"
    one("#constructions th button").click()
    one("[name=filter]").send_keys("obj")
    one("#constructions td button").send_keys(Keys.ENTER)
    assert ">obj" in one("#status code").text
    assert every(".opened .tree + .tree")
    assert every(".opened .differs")
    assert saved("#constructions", "CSV", "*.csv").startswith('"pattern","description"')
    firefox.save_screenshot(tmp_path / "pair.png")

    one("#results .tools button").click()
    one("[name=q]").send_keys("الولد")
    one("#results li button").click()
    one("#drawer [name=tree-line]").click()
    drawn = every("#drawer [data-is=word]")
    assert drawn[4].get_property("textContent") == MARKUP
    frame = one("#drawer .scrolls").rect
    until(
        lambda: frame["x"] < drawn[3].rect["x"] < drawn[2].rect["x"] < frame["x"] + frame["width"]
    )
    tree = ElementTree.fromstring(saved("#drawer", "SVG", "*.svg"))
    assert MARKUP in [text.text for text in tree.iter()]
    assert r"\deproot" in saved("#drawer", "TikZ", "*.tex")
    firefox.save_screenshot(tmp_path / "tree.png")

    one("#map").send_keys("+")
    assert "zoom=" in firefox.current_url
    ActionChains(firefox).double_click(one("#map")).perform()
    assert "zoom=" not in firefox.current_url
    one("#map").send_keys(Keys.ENTER)
    assert one("#status").text.endswith("at this point")
    listed = one("#status").text
    one("#legend input").click()
    assert firefox.print_page()
    assert firefox.execute_script("return faults") == []
    assert firefox.execute_script("return performance.getEntriesByType('resource').length") == 0

    firefox.get("about:blank")
    firefox.back()
    assert not one("#legend input").is_selected()
    firefox.back()
    until(lambda: one("#legend input").is_selected() and one("#status").text == listed)


def test_no_number_is_cut_and_an_address_leads_to_its_match(firefox, four):
    firefox.get(f"{four.as_uri()}#line-request-1-matches=5&at=request-1-matches-open")
    tree = firefox.find_element("css selector", "#request-1 .opened .tree")
    in_view = "const { top } = arguments[0].getBoundingClientRect(); return top > 0 && top < 300"
    WebDriverWait(firefox, 20).until(lambda _: firefox.execute_script(in_view, tree))
    for width in (1280, 500):  # its window gets no narrower
        firefox.set_window_size(width, 900)
        WebDriverWait(firefox, 20).until_not(
            lambda _: firefox.execute_script(f"return ({FAULTY_NUMBERS})()")
        )


def test_searches_and_a_shared_view(firefox, tmp_path):
    (tmp_path / "a.conllu").write_text(WRITTEN)
    address = build(tmp_path / "r.html", tmp_path / "a.conllu").as_uri()

    def marks_at(**state):
        firefox.get("about:blank")
        firefox.get(f"{address}#{urlencode(state)}")
        count = firefox.find_element("css selector", "#status b").text
        return count, firefox.execute_script(
            "return [...document.querySelectorAll('mark')].map((m) => m.textContent).join('')"
        )

    for query, marked in SEARCHES.items():
        assert marks_at(q=query) == ("1 sentence", marked)
    assert marks_at(q="cafe", exact=1) == ("0 sentences", "")
    assert marks_at(q="café", exact=1) == ("1 sentence", "café")


@pytest.mark.skipif(not AXE.exists(), reason="needs axe-core: npm ci")
@pytest.mark.parametrize(
    ("firefox", "width"), [("light", 500), ("dark", 1300)], indirect=["firefox"]
)
def test_axe_finds_no_fault(firefox, paired, width):
    firefox.set_window_size(width, 900)
    firefox.get(f"{paired.as_uri()}#lit=construction-0&tree=1")
    firefox.find_element("css selector", "#status")
    is_dark = firefox.execute_script("return matchMedia('(prefers-color-scheme: dark)').matches")
    assert is_dark == (width == 1300)
    audit = "; return axe.run({ resultTypes: ['violations'] }).then((found) => found.violations)"
    assert [fault["id"] for fault in firefox.execute_script(AXE.read_text() + audit)] == []
