"""Using the app in Chromium, with the real server behind it."""

import re
import shutil
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from apps import COSTLY, GENRES, OBJECTS, SUBJECTS, figures_of, rows_of, running
from helpers import RECIPES, run
from pages import ARABIC, AXE, FORMULA, MARKUP
from playwright.sync_api import expect
from reports import sentence

import udshape

expect.set_options(timeout=30_000)  # for a busy machine
PRONOUN = "S [upos=PRON]"


@pytest.fixture
def browse(browser):
    """Afterwards, checks that the page raised nothing, and asked no other address for anything."""
    faults = []
    with ExitStack() as contexts:

        def opened(address, width=1280, theme="light", **question):
            screen = {"viewport": {"width": width, "height": 900}, "color_scheme": theme}
            page = contexts.enter_context(browser.new_context(**screen)).new_page()
            own = (address.partition("#")[0], "data:", "blob:")
            page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
            page.on("console", lambda said: "400" in said.text or faults.append(said.text))
            for kind in ("pageerror", "dialog"):
                page.on(kind, lambda event: faults.append(f"{event}"))
            page.goto(address + (f"#{urlencode(question)}" if question else ""))
            page.wait_for_selector("h2, #progress p")
            return page

        yield opened
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def table_of(page):
    expect(page.locator("#answer")).to_have_attribute("aria-busy", "false")
    rows = page.locator("#answer table").first.locator("tbody > tr")
    expect(rows.first).to_be_visible()
    return [row.locator("td").all_inner_texts() for row in rows.all()]


def saved(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def test_whether_and_groups_give_the_commands_figures_and_the_address_reopens_them(
    browse, served, texts
):
    page = browse(served.address)
    page.get_by_label("long", exact=True).uncheck()
    page.get_by_label("Request", exact=True).fill(SUBJECTS)
    button(page, "Choose a clause").click()
    page.get_by_role("button", name="S is a pronoun").click()
    page.get_by_label("Compare").select_option("genre")
    page.get_by_label("Set the others against").select_option(GENRES[2])
    button(page, "Ask").click()

    options = ["--whether", PRONOUN, "--by", "genre", "--against", GENRES[2]]
    done = run("count", SUBJECTS, texts, *options, "--csv")
    shown = table_of(page)
    assert [row[:4] for row in shown] == figures_of(done.stdout)
    assert page.locator("#answer .answer").inner_text() in " ".join(done.stderr.split())
    assert saved(page, page.get_by_label(re.compile("Rates as CSV"))).read_text() == done.stdout
    assert "<svg" in saved(page, page.get_by_label(re.compile("figure as SVG"))).read_text()
    every = rows_of(saved(page, button(page, "Save all matches")).read_text())
    assert len(every) == sum(int(row[2]) for row in shown)

    for address in (page.url, page.locator("#address").text_content()):
        again = browse(address)
        assert table_of(again) == shown
        expect(again.get_by_label("Ask of each match whether")).to_have_value(PRONOUN)
        expect(again.get_by_label("Set the others against")).to_have_value(GENRES[2])

    later = browse(served.address)
    later.get_by_label("Request", exact=True).fill(re.sub(r"\d/[^/]+/#", "9/old/#", page.url))
    button(later, "Ask").click()
    assert table_of(later) == shown


def test_filters_reopen_as_they_were_chosen_and_back_returns(browse, served, texts):
    page = browse(served.address, request=OBJECTS, corpora="texts")
    whole = table_of(page)
    for genre in GENRES[1:]:
        button(page, "Add a filter").click()
        page.get_by_label("Key to filter by").last.select_option(label="genre")
        value = page.get_by_label("Value", exact=True).last
        value.select_option(index=sorted(GENRES).index(genre))
    button(page, "Ask").click()
    [count] = udshape.count(texts, OBJECTS, where="genre!=news")["count"]
    assert table_of(page)[0][1] == f"{count:.0f}" != whole[0][1]

    page.reload()
    chosen = page.get_by_label("Value", exact=True).locator("option:checked")
    expect(chosen).to_contain_text(list(GENRES[1:]))
    page.go_back()
    expect(page.locator(".filter")).to_have_count(0)
    assert table_of(page) == whole


def test_the_keyboard_alone_mends_a_mistake_asks_and_opens_a_tree(browse, served):
    page = browse(served.address)
    keys, request = page.keyboard, page.get_by_label("Request", exact=True)

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(80):
            if target.evaluate("element => element === document.activeElement"):
                return
            keys.press("Tab")
        pytest.fail(f"Tab never reaches {target}")

    keys.type('  pattern {\n V -[obj]-> O; O [form<>"𐌰", upos=NUON] }')
    keys.press("Control+Enter")
    expect(page.locator("#mistake-request mark")).to_have_text("NUON")
    expect(page.locator("#mistake-request")).to_contain_text("did you mean NOUN?")
    assert (
        request.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == "NUON"
    )
    keys.type("NOUN")
    tab_to(button(page, "Choose a clause"))
    keys.press("Enter")
    expect(page.get_by_role("button", name="V comes before O")).to_be_focused()
    keys.press("ArrowDown")
    keys.press("Enter")
    keys.press("Enter")
    expect(page.locator("#answer h2")).to_contain_text("O << V")
    tab_to(page.locator("#found-matches li button").first)
    keys.press("Enter")
    expect(page.locator("#found-matches .tree svg")).to_be_visible()
    expect(page.locator("#found-matches .neighbour").first).to_be_visible()


def test_words_that_are_clicked_become_a_request(browse, served, texts):
    ferry = "pattern { X [form=ferry]; V -> X; V [form=left] }"
    page = browse(served.address, request=ferry, corpora="texts")
    page.locator("#found-matches [data-word]", has_text="left").click()
    panel = page.locator("#panel")
    panel.locator("[data-word]", has_text="harbour").click()
    panel.get_by_label("Tense=Past").check()
    meant = "pattern { V [upos=VERB, Tense=Past]; O [upos=NOUN]; V -[obj]-> O }"
    expect(panel.locator(".draft pre")).to_have_text(meant)
    count = len(udshape.matches(texts, meant))
    expect(panel.locator(".draft")).to_contain_text(f"{count} matches")
    button(page, "Ask this").click()
    expect(panel).to_be_hidden()
    assert table_of(page)[0][1] == f"{count}"


def test_a_costly_question_is_cancelled_and_the_next_one_works(browse, served):
    page = browse(served.address, **COSTLY | {"corpora": "long"})
    expect(page.locator("#progress")).to_contain_text("second")
    button(page, "Cancel").click()
    expect(page.locator("#progress")).to_contain_text("cancelled")
    page.get_by_label("Count apart by").fill("")
    page.get_by_label("Request", exact=True).fill("w170")
    button(page, "Ask").click()
    page.get_by_role("button", name="Ask for pattern { X [form=w170] }").click()
    assert table_of(page)[0][1] == "20"


@pytest.fixture(scope="module")
def marked_up(tmp_path_factory):
    """Markup wherever a user's text can be, and Arabic."""
    file = tmp_path_factory.mktemp("markup") / "<img src=x onerror=alert(1)>.conllu"
    text = RECIPES.read_text()
    for n in range(60):
        group = (MARKUP, FORMULA, "العربية")[n % 3]
        words = [MARKUP, *ARABIC[1:4], f"{MARKUP}{n}"]
        comments = {"group": group, "<b>note": MARKUP}
        text += sentence(f"{MARKUP}{n}", words, [2, 0, 2, 2, 1 + n % 4], MARKUP, MARKUP, **comments)
    file.write_text(text)
    with running(file) as server:
        yield server


def test_markup_stays_text_in_the_app_and_in_its_report(browse, marked_up, tmp_path):
    quoted = '"' + MARKUP.replace('"', '\\"') + '"'
    request = f"pattern {{ H -> X; X [upos={quoted}] }} % {MARKUP}"
    page = browse(marked_up.address, request=request, whether="X << H", by="group")

    def check(page, part):
        expect(page.locator(part).first).to_contain_text(MARKUP[:15])
        assert page.locator("img[src=x], [onerror], body script:not([id], [type])").count() == 0

    for part in ("#groups", "#answer table", "#found-matches", "#field-against"):
        check(page, part)
    page.locator("#found-matches li button").first.click()
    page.locator("#found-matches [data-word]").first.click()
    for part in ("#found-matches .tree svg", "#panel .chosen", "#panel .draft"):
        check(page, part)
    button(page, "Syntax and labels").click()
    check(page, "#panel .labels")
    button(page, "Choose a clause").click()
    check(page, ".menu:visible")

    button(page, "Keep for the report").click()
    button(page, "Report (1)").click()
    page.get_by_label("Title in the report").fill(MARKUP)
    file = shutil.copy(saved(page, button(page, "Save the report")), tmp_path / "report.html")
    report = browse(file.as_uri())
    expect(report.locator("h2")).to_have_text(MARKUP)
    report.locator("td button").first.click()
    check(report, ".opened .lines")

    page.get_by_label("Ask of each match whether").fill(MARKUP)
    button(page, "Ask").click()
    check(page, "#mistake-whether")


@pytest.mark.parametrize(("width", "theme"), [(390, "dark"), (1280, "light")])
def test_nothing_is_off_the_screen_or_out_of_reach(browse, marked_up, width, theme):
    question = {"request": "pattern { H -> X }", "whether": "X << H", "by": "group"}
    page = browse(marked_up.address, width, theme, where="group!=^=1", **question)
    page.locator("#found-matches li button").first.click()
    expect(page.locator("#answer .picture")).to_be_visible()
    for panel in ("Examples", "Syntax and labels", "From a tree"):
        button(page, panel).click()
        if panel == "From a tree":
            page.locator("#panel [data-word]").first.click()
            expect(button(page, "Ask this")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= width, panel
        if AXE.exists():
            page.evaluate(AXE.read_text())
            faults = page.evaluate("axe.run()")["violations"]
            assert [(each["id"], each["nodes"][0]["html"]) for each in faults] == [], panel
    page.emulate_media(media="print")
    expect(page.locator("#question")).to_be_hidden()
    expect(page.locator("#answer table")).to_be_visible()
