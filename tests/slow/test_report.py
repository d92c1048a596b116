"""The report in Chromium. The tests with axe leave screenshots in their temporary folders."""

import csv
import io
import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from xml.etree import ElementTree

import conllu
import numpy as np
import pytest
from helpers import RECIPES, ROOT, STORIES, labelled, synthetic
from playwright.sync_api import expect, sync_playwright
from reports import build, data_of, misparsed, sentence

import udshape
from udshape.analysis.constructions.examples import find_examples
from udshape.analysis.constructions.findings import Findings
from udshape.analysis.corpora import Corpora
from udshape.analysis.local_shapes import local_shapes
from udshape.analysis.options import Options
from udshape.formats.conllu import write_conllu
from udshape.report import sentences, write_report

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
expect.set_options(timeout=30_000)  # for a busy machine
AXE = ROOT / "node_modules/axe-core/axe.min.js"
DESKTOP = {"viewport": {"width": 1300, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

MARKUP = '</script><img src=x onerror=alert(1)>"&amp;<!--'
TEX = r"\input{x}%$#_^^5c~&\&[|"
FORMULA = "=1+1"
ARABIC = ["BBC", "قالت", "إن", "الولد", "ذهب", "."]
HEBREW_FIRST = ["שלום", "means", "peace", "and", "also", "hello"]
JAPANESE = ["猫", "が", "眠る"]
SAME_SHAPE = [0, 1, 1, 1, 1, 1, 1, 7]


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    """The examples, whole, and some sentences that are hard to show."""
    folder = tmp_path_factory.mktemp("two")
    extra = [
        sentence("arabic", ARABIC, [2, 0, 5, 5, 2, 2]),
        sentence("hebrew first", HEBREW_FIRST, [2, 0, 2, 6, 6, 3]),
        sentence("japanese", JAPANESE, [3, 1, 0]),
        sentence("long-english", [f"word{n}" for n in range(60)], [0] + [1] * 59),
        sentence("long-arabic", ["ذهب"] * 60, [0] + [1] * 59),
        *(sentence(f"alike-{letter}", letter * 8, SAME_SHAPE) for letter in "pqr"),
    ]
    (other := folder / "recipes.conllu").write_text(RECIPES.read_text() + "".join(extra))
    return build(folder / "two.html", STORIES, other, "--sample-size", 20)


@pytest.fixture(scope="module")
def marked_up(tmp_path_factory):
    """Three groups, with markup wherever a user's text can be."""
    file = tmp_path_factory.mktemp("markup") / "</script><b>x/'<i>&.conllu"
    file.parent.mkdir(parents=True)
    text = sentence("loop", "ab", [2, 1])
    for group, label in ((MARKUP, MARKUP), (FORMULA, TEX), (TEX, "@tag")):
        for n in range(20):
            words, heads = [FORMULA, MARKUP, TEX, f"\x01{group}{n}"], [2, 0, 2, 1 + n % 3]
            comments = {"group": group, "<b>note": MARKUP}
            text += sentence(f"{group}{n}", words, heads, label, label, **comments)
    file.write_text(text)
    return build(file.with_name("r.html"), file, "--by", "group", "--metric", "constructions")


@pytest.fixture(scope="module")
def paired(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paired")
    write_conllu(folder / "parsed.conllu", misparsed(udshape.read_trees(RECIPES)))
    return build(folder / "r.html", RECIPES, folder / "parsed.conllu", "--metric", "constructions")


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return build(tmp_path_factory.mktemp("alone") / "r.html", STORIES, "--points", 25)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    path, languages = tmp_path_factory.mktemp("many") / "r.html", ("English", "Korean", "Arabic")
    forests = {f"{languages[n % 3]} {n}": labelled(languages[n % 3], 10, n, 6) for n in range(23)}
    write_report(Corpora(forests, Options(metric="constructions", threads=1)), path, points=100)
    return path


@pytest.fixture(scope="module")
def browser():
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@contextmanager
def watched_page(browser, screenshot, **screen):
    """Afterwards, checks that it asked for nothing but its own file, and raised nothing."""
    with browser.new_context(offline=True, **screen) as context:
        page, events = context.new_page(), []
        page.on("request", lambda r: r.url.startswith(("data:", "blob:")) or events.append(r))
        for kind in ("pageerror", "dialog", "console"):
            page.on(kind, lambda event: events.append(f"{event}"))
        yield page
        if screenshot:
            page.screenshot(path=screenshot)
    assert [e for e in events if isinstance(e, str) or not e.is_navigation_request()] == []


@pytest.fixture
def browse(browser):
    with ExitStack() as pages:

        def opened(path, address="", screen=DESKTOP, theme="light", screenshot=None):
            page = pages.enter_context(
                watched_page(browser, screenshot, color_scheme=theme, **screen)
            )
            page.goto(f"{path.as_uri()}#{address}")
            page.wait_for_selector("#status")
            return page

        yield opened


def saved(page, part, label):
    # Chromium silently drops an eleventh download within a second, and a fast machine gets there.
    page.wait_for_timeout(150)
    with page.expect_download() as download:
        page.locator(part).get_by_text(label, exact=True).first.click()
    assert re.fullmatch(r"[\w-]+\.\w+", download.value.suggested_filename)
    return download.value.path().read_text()


def saved_rows(page, part):
    return list(csv.DictReader(io.StringIO(saved(page, part, "CSV"))))


def saved_texts(page, part):
    figure = ElementTree.fromstring(saved(page, part, "SVG"))
    kinds = {element.tag.partition("}")[2] for element in figure.iter()}
    assert kinds <= {"svg", "g", "path", "rect", "text"}
    return [text.text for text in figure.iterfind(".//{*}text")]


def pixel_of(page, sentence_id):
    return page.evaluate(
        """async (id) => {
          const { sentences } = await import("report/data.js");
          const { projection } = await import("report/map-view.js");
          const { clientWidth: width, clientHeight: height } = document.getElementById("map");
          const [x, y] = projection({ width, height })(sentences.find((s) => s.id === id).point);
          return { x, y };
        }""",
        sentence_id,
    )


def painted(page):
    """The map's pixels, once it has been drawn."""
    return page.evaluate(
        """async () => {
          for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
          return document.getElementById("map").toDataURL();
        }"""
    )


def search(page, query, field="Anywhere"):
    page.get_by_label("Where to search").select_option(label=field)
    page.locator("[name=q]").fill(query)
    return int(page.locator("#status b").inner_text().split()[0].replace(",", ""))


def open_tree(page, query):
    search(page, query)
    page.locator("#results li button").first.click()
    return page.locator("#drawer")


def test_the_overview_says_what_was_read_and_each_cell_opens_its_pair(browse, many):
    page, data = browse(many), data_of(many)
    names = [corpus["name"] for corpus in data["corpora"]]
    expect(page.locator(".answer").first).to_contain_text("of 253 pairs of corpora")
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
    [sides] = Corpora(forests, Options(metric="constructions")).all_pairs()[0].values()
    findings = Findings(sides)
    keys = findings.keys[findings.order[:60]]
    places = find_examples(findings.inventory, keys, findings.in_other.astype(int), every=True)
    lit = browse(two, "filter=none").evaluate(
        LIT_SENTENCES, [f"construction-{n}" for n in range(60)]
    )
    for key, found in zip(keys.tolist(), lit, strict=True):
        expected = {(findings.forest.ids[t], word) for t, words in places[key] for word in words}
        assert {(name, word + 1) for _, name, words in found for word in words} == expected


def test_trees_without_labels_are_explained_by_shapes(browse, tmp_path):
    forests = {name: synthetic(name, 100) for name in ("Arabic", "Japanese")}
    corpora = Corpora(forests, Options(sample_size=10))
    write_report(corpora, tmp_path / "r.html", points=200)
    page, shapes = browse(tmp_path / "r.html"), local_shapes(*corpora.all_pairs()[0].values())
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


def test_a_damaged_address_still_gives_a_page(browse, two):
    keys = ["pair", "lit", "in", "hide", "point", "tree", "zoom", "example", "kind", "listed"]
    keys += ["sort-read", "rows-read"]
    page = browse(two)
    for value in ("9999", "-1", "construction-length", "NaN_1_1"):
        page.goto(f"{two.as_uri()}#{'&'.join(f'{key}={value}' for key in keys)}")
        expect(page.locator("#read tbody tr")).to_have_count(2)
        expect(page.locator("#results li").first).to_be_visible()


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


def test_the_keyboard_leads_from_a_cell_to_a_tree_and_back(browse, marked_up):
    page = browse(marked_up)

    def tab_to(selector):
        for _ in range(80):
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


def test_markup_stays_text_in_the_page_and_in_every_export(browse, marked_up, tmp_path):
    page = browse(marked_up)
    page.locator("#constructions td button").first.click()
    page.locator("#results li button").first.click()
    page.hover("#map", position=pixel_of(page, f"{MARKUP}0"))
    words = [FORMULA, MARKUP, TEX]
    expect(page.locator("img, i, #read b, #drawer b, body > script:nth-of-type(4)")).to_have_count(
        0
    )
    expect(page.locator("#read bdi")).to_have_text([MARKUP, FORMULA, TEX])
    expect(page.locator("#skipped")).to_contain_text("</script><b>x/'<i>&.conllu, line 1")
    expect(page.locator("#drawer dl")).to_contain_text(f"<b>note{MARKUP}")
    assert page.title() == f"Syntax of {MARKUP}, {FORMULA} and {TEX}"

    for part in ("#read", "#skipped", "#pairs", "#measures", "#pair", "#constructions", "#results"):
        for row in saved_rows(page, part):
            assert not [cell for cell in row.values() if re.match(r"[=+@]|-\D", cell)]
    assert [row["corpus"] for row in saved_rows(page, "#read")] == [MARKUP, f"'{FORMULA}", TEX]
    assert set(saved_texts(page, "#drawer")) >= {*words, f"\ufffd{MARKUP}0"}
    assert set(saved_texts(page, "#sentences")) == {MARKUP, FORMULA, TEX}
    assert {FORMULA, TEX} <= set(saved_texts(page, "#matrix"))
    assert f"more in {MARKUP}" in saved_texts(page, "#constructions")

    (tmp_path / "tree.conllu").write_text(saved(page, "#drawer", "CoNLL-U"))
    tree = udshape.read_trees(tmp_path / "tree.conllu")
    assert (tree.to_lists(), tree.words[0].split("\t")[:3]) == ([[2, 0, 2, 1]], words)
    assert (tree.ids[0], tree.comments["<b>note"][0]) == (f"{MARKUP}0", MARKUP)

    tex = saved(page, "#drawer", "TikZ")
    escaped = r"\textbackslash{}input\{x\}\%\$\#\_\textasciicircum{}\textasciicircum{}5c"
    escaped += r"\textasciitilde{}\symbol{38}\textbackslash{}\symbol{38}[\textbar{}"
    assert escaped in tex
    assert tex.count(r"\&") == 2 * 3
    assert re.findall(r"\\depedge\[.*?\]\{(\d)\}\{(\d)\}", tex) == [
        ("2", "1"),
        ("2", "3"),
        ("1", "4"),
    ]


def has_tikz_dependency():
    command = ["kpsewhich", "tikz-dependency.sty", "environ.sty"]
    return shutil.which("pdflatex") and not subprocess.run(command, capture_output=True).returncode


@pytest.mark.skipif(not has_tikz_dependency(), reason="needs pdflatex with tikz-dependency")
def test_latex_compiles_a_tree_full_of_markup(browse, marked_up, tmp_path):
    tree = saved(browse(marked_up, "lit=construction-0&tree=20"), "#drawer", "TikZ")
    (tmp_path / "tree.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{tikz-dependency}}\begin{{document}}{tree}"
        r"\end{document}"
    )
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "tree.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:]


def test_twenty_thousand_sentences(tmp_path, browse, monkeypatch):
    # The page is under test here, so any places will do. benchmarks/report.py times it.
    rng = np.random.default_rng(0)
    monkeypatch.setattr(sentences, "quick_layout", lambda vectors: rng.random((len(vectors), 2)))
    corpora = {name: synthetic(name, 10_000, max_words=6) for name in ("English", "Korean")}
    write_report(Corpora(corpora, Options(sample_size=10)), tmp_path / "r.html", points=20_000)
    page = browse(tmp_path / "r.html")
    expect(page.locator("#status")).to_have_text("20,000 sentences")
    page.locator("#legend input").first.uncheck()
    expect(page.locator("#status")).to_have_text("10,000 sentences")
    page.click("#map", position=pixel_of(page, "Korean0-7"))
    expect(page.locator("#results").get_by_text("Korean0-7", exact=True)).to_be_visible()
