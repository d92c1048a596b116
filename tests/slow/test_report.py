"""The report in a real browser."""

import shutil

import numpy as np
import pytest
from helpers import RECIPES, STORIES, run, synthetic
from playwright.sync_api import expect, sync_playwright

from udshape import report
from udshape.analysis.corpora import Corpora
from udshape.analysis.options import Options

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
MARKUP = "</script><img src=x onerror=alert(1)>"
SENTENCES = {
    "rtl": ["ذهب", "الولد", "مسرعا"],
    "cjk": ["猫", "が", "眠る"],
    "markup": [MARKUP, "<!--", "&amp;"],
}


@pytest.fixture
def browse():
    """Open a page; afterwards, check that it made no request and raised nothing."""
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, events = (
            browser.new_context(offline=True, viewport={"width": 1200, "height": 1100}).new_page(),
            [],
        )
        page.on(
            "request", lambda request: request.is_navigation_request() or events.append(request.url)
        )
        for kind in ("pageerror", "dialog", "console"):
            page.on(kind, lambda event: events.append(event))
        yield lambda path: page.goto(path.as_uri()) and page
        assert events == []


def point(page, sentence_id):
    return page.evaluate(
        "id => points.filter(p => p.id === id).map(p => ({x: p.left, y: p.top}))[0]", sentence_id
    )


def test_hover_click_and_switches_in_any_script(tmp_path, browse):
    extra = ""
    for (name, words), heads in zip(
        SENTENCES.items(), ([0, 3, 1], [3, 1, 0], [2, 3, 0]), strict=True
    ):
        rows = (
            f"{i + 1}\t{word}\t_\tX\t_\t_\t{heads[i]}\tdep\t_\t_\n" for i, word in enumerate(words)
        )
        extra += f"# sent_id = {name}\n{''.join(rows)}\n"
    # A path is a corpus's name where file names clash, so a name can hold a slash.
    other = tmp_path / "</script><b>x/stories.conllu"
    other.parent.mkdir(parents=True)
    other.write_text(RECIPES.read_text() + extra)
    run("report", STORIES, other, "-o", tmp_path / "r.html")
    page = browse(tmp_path / "r.html")

    expect(page.locator("#distances")).to_contain_text("</script><b>x")
    for name, words in SENTENCES.items():
        page.hover("#map", position=point(page, name))
        expect(page.locator("#tip [dir]")).to_have_text(" ".join(words))
        page.click("#map", position=point(page, name))
        expect(page.locator("#tree .word")).to_have_text(words)
        expect(page.locator("#tree path")).to_have_count(3)
        places = [word.bounding_box()["x"] for word in page.locator("#tree .word").all()]
        assert places == sorted(places, reverse=name == "rtl")
        page.screenshot(path=tmp_path / f"{name}.png")
    expect(page.locator("img")).to_have_count(0)

    expect(page.locator("#count")).to_have_text("123")
    page.locator("#switches input").last.uncheck()
    expect(page.locator("#count")).to_have_text("60")


def test_twenty_thousand_points(tmp_path, browse, monkeypatch):
    # The page is under test here, and t-SNE would take minutes.
    monkeypatch.setattr(
        report, "layout", lambda v, _: np.random.default_rng(0).uniform(-99, 99, (len(v), 2))
    )
    corpora = {name: synthetic(name, 10_000) for name in ("English", "Korean")}
    report.write_report(
        Corpora(corpora, Options(sample_size=50)), tmp_path / "r.html", points=20_000
    )
    page = browse(tmp_path / "r.html")
    expect(page.locator("#count")).to_have_text("20,000")
    page.click("#map", position=point(page, "Korean0-7"))
    expect(page.locator("#tree .word").first).to_be_visible()
    page.locator("#switches input").first.uncheck()
    expect(page.locator("#count")).to_have_text("10,000")
