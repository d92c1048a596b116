"""From a search to a sentence, and from there into a paper."""

import re
import shutil
import subprocess
import sys

import conllu
import pytest
from helpers import RECIPES, STORIES
from pages import PHONE, SEARCHES, TEX, WRITTEN, open_tree, saved, saved_rows, search
from playwright.sync_api import expect
from reports import build, sentence

import udshape

LETTERS = ["İzmir", "Maß", "«þú»", "猫", "ذَهَبَ", "да", "😀", TEX, "a\u0301", "\u00a0x"]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    file = tmp_path_factory.mktemp("written") / "a.conllu"
    letters = sentence("letters", LETTERS, [0] + [1] * 9, "Ü", "größe")
    file.write_text(WRITTEN + letters)
    return build(file.with_name("r.html"), file)


def test_a_search_finds_what_people_type_and_marks_it_as_written(browse, written):
    page = browse(written)
    for query, marked in SEARCHES.items():
        assert search(page, query) >= 1, query
        first = page.locator("#results li").first
        assert "".join(first.locator("mark").all_inner_texts()) == marked
    search(page, "homme")
    expect(page.locator("#results .sentence")).to_have_text("L'homme du café.")
    assert search(page, "ledu") == search(page, "किताब") == 0  # its vowel signs are letters
    page.get_by_label("Exact").check()
    counts = {query: search(page, query) for query in ("cafe", "café", "du café", "café du", "go")}
    assert counts == {"cafe": 0, "café": 1, "du café": 1, "café du": 0, "go": 0}
    again = browse(written, page.url.partition("#")[2])
    expect(again.get_by_label("Exact")).to_be_checked()


def test_an_exact_search_counts_as_the_files_do(browse, two):
    page = browse(two, "exact=1")
    trees = conllu.parse(STORIES.read_text() + RECIPES.read_text())
    for word in ("The", "the", "minutes", "keep", ","):
        assert search(page, word) == sum(bool(tree.filter(form=word)) for tree in trees) > 0


@pytest.mark.parametrize("options", [[], ["--drop-punctuation"]])
def test_saved_sentences_are_the_users_own_and_valid(browse, tmp_path, options):
    (file := tmp_path / "a.conllu").write_text(WRITTEN)
    text = saved(browse(build(tmp_path / "r.html", file, *options)), "#results", "CoNLL-U")
    assert text == re.sub(r"# (email|newdoc).*\n", "", WRITTEN)
    (tmp_path / "saved.conllu").write_text(text)
    validator = [sys.executable, "-m", "udtools.cli", "--lang", "ud", "--level", "2"]
    done = subprocess.run([*validator, tmp_path / "saved.conllu"], capture_output=True, text=True)
    assert "PASSED" in done.stderr, done.stderr


_FAULTS_OF_LABELS = """(root) => [...root.querySelectorAll("svg[role]")].flatMap((figure) => {
  const frame = figure.getBoundingClientRect();
  const texts = [...figure.querySelectorAll("text")].filter((text) => text.textContent);
  const boxes = texts.map((text) => text.getBoundingClientRect());
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  const leaves = (a) => a.left < frame.left - 1 || a.right > frame.right + 1
    || a.top < frame.top - 1 || a.bottom > frame.bottom + 1;
  // The box of a slanted label is mostly empty.
  const level = boxes.filter((_, n) => !texts[n].hasAttribute("transform"));
  const covers = (a) => level.some((b) => a !== b && meet(a, b));
  const isFaulty = (a) => leaves(a) || (level.includes(a) && covers(a));
  return texts.filter((_, n) => isFaulty(boxes[n])).map((text) => text.textContent);
})"""


def test_labels_keep_apart_and_within_their_frames(browse, marked_up, many, paired, written):
    for report in (marked_up, many, paired):
        page = browse(report, "lit=construction-0&tree=1")
        assert page.locator("body").evaluate(_FAULTS_OF_LABELS) == []
    assert open_tree(browse(written), "letters").evaluate(_FAULTS_OF_LABELS) == []


def test_a_tree_saved_from_a_dark_page_stands_on_white(browse, written):
    page = browse(written, theme="dark")
    open_tree(page, "letters")
    page.set_content(f"<body style='background: black'>{saved(page, '#drawer', 'SVG')}")
    assert page.locator("body").evaluate(_FAULTS_OF_LABELS) == []
    ground = page.locator("svg > rect").first
    assert ground.bounding_box() == page.locator("svg").bounding_box()
    expect(ground).to_have_css("fill", "rgb(255, 255, 255)")
    expect(page.locator("[data-is=word]").first).to_have_css("color", "rgb(34, 37, 42)")


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_latex_compiles_a_tree_whatever_it_holds(browse, marked_up, written, tmp_path, engine):
    if not shutil.which(engine):
        pytest.skip(f"needs {engine}, with tikz-dependency")
    page = browse(written)
    open_tree(page, "letters")
    pages = page, browse(marked_up, "lit=construction-0&tree=20")
    trees = "".join(saved(each, "#drawer", "TikZ") for each in pages)
    (tmp_path / "tree.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{tikz-dependency}}\begin{{document}}{trees}"
        r"\end{document}"
    )
    command = [engine, "-no-shell-escape", "-interaction=nonstopmode", "tree.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


def test_a_request_has_its_commands_figures_and_a_match_opens_in_view(browse, tmp_path):
    request = "pattern { N -[amod]-> A }"
    path = build(tmp_path / "r.html", STORIES, RECIPES, "--request", request, "--drop-punctuation")
    page, expected = (
        browse(path, screen=PHONE),
        udshape.count({"a": STORIES, "b": RECIPES}, request),
    )
    rows = saved_rows(page, "#section-0-0")
    assert [float(row["high"]) for row in rows] == pytest.approx(list(expected.high))
    page.get_by_role("button", name="A tall woman").first.click()
    expect(page.locator(".opened [data-is=word][font-weight=bold]")).to_have_text(["tall", "woman"])
    expect(page.locator(".opened .tree")).to_be_in_viewport()


def test_scores_show_only_for_a_parse(browse, paired, two):
    scores = udshape.evaluate(RECIPES, paired.with_name("parsed.conllu"))
    expect(browse(paired).get_by_role("region", name="Scores")).to_contain_text(scores.conclusion)
    expect(browse(two).get_by_role("region", name="Scores")).to_have_count(0)
