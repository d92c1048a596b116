"""From a search to a sentence, and from there into a paper."""

import re
import shutil
import subprocess
import sys

import conllu
import pytest
from helpers import RECIPES, STORIES
from pages import OBJECTS, SEARCHES, TEX, WRITTEN, download, open_tree, saved, search
from playwright.sync_api import expect
from reports import build, sentence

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


def test_a_search_says_how_it_read_the_query(browse, tmp_path):
    text = sentence("word", ["aux", "halles"], [2, 0], "ADP")
    text += sentence("tag", ["a", "vu"], [2, 0], "AUX") + sentence("tag 2", ["est"], [0], "AUX")
    text += sentence("no", ["猫", "の", "本"], [3, 1, 0]) + sentence("sono", ["その", "本"], [2, 0])
    text += sentence("apart", ["halles", "et", "aux"], [0, 1, 1])
    (file := tmp_path / "a.conllu").write_text(text)
    page = browse(build(tmp_path / "r.html", file))
    for query, status in {
        "AUX": "2 sentences with the tag “AUX”",
        "の": "1 sentence with the word “の”",
        "の本": "1 sentence with the word “の本”",
        "そ": "1 sentence with “そ” as part of a word",
        "aux halles": "2 sentences with the word “aux” and the word “halles”",
        '"aux halles"': "1 sentence with the phrase “aux halles”",
        "“Aux Halles” ADP": "1 sentence with the phrase “Aux Halles” and the tag “ADP”",
        "vu": "1 sentence with the word “vu”",
        "aux": "2 sentences with the word “aux”",
    }.items():
        search(page, query)
        expect(page.locator("#status")).to_have_text(status)
    page.locator("#readings").get_by_text("tag (2)").click()
    expect(page.locator("#status")).to_have_text("2 sentences with the tag “aux”")

    for request in (OBJECTS, "pattern{N[]}", "V -[obj]-> O", "N [upos=NOUN]", "O << V"):
        page.locator("[name=q]").fill(request)
        expect(page.locator("#status")).to_have_text("This page cannot answer a new request.")
        expect(page.locator("#list")).to_contain_text("udshape serve")
    assert search(page, "pattern") == search(page, "[") == search(page, '"') == 0


def test_a_tree_shows_lemmas_features_and_the_sentences_around_it(browse, written):
    page = browse(written)
    drawer = open_tree(page, "homme")
    expect(drawer.locator("[data-is=lemma]")).to_have_text(["le", "homme", "de", "le", "café", "."])
    expect(drawer.locator(".neighbour").first).to_have_text("I don't.")
    expect(drawer.locator(".neighbour").last).to_contain_text("İstanbul, Straße")
    open_tree(page, "don't").get_by_label("Features").check()
    expect(drawer.locator("[data-is=feature]")).to_have_text(["Case=Nom"])


def test_saved_sentences_keep_their_documents_and_trees_their_own_names(browse, tmp_path):
    ids = [f"{'é' * 150}{number}" for number in range(4)]
    text = "".join(
        (f"# newdoc id = d{n // 2}\n" if n % 2 == 0 else "")
        + sentence(name, ["a", f"b{n}"], [0, 1])
        for n, name in enumerate(ids)
    )
    (file := tmp_path / "a.conllu").write_text(text)
    page, names = browse(build(tmp_path / "r.html", file)), set()
    for number, name in enumerate(ids):
        open_tree(page, f"b{number}")
        tree = download(page, "#drawer", "CoNLL-U")
        assert (
            tree.path().read_text().startswith(f"# newdoc id = d{number // 2}\n# sent_id = {name}")
        )
        names.add(tree.suggested_filename)
    assert len(names) == 4
    search(page, "a")
    assert saved(page, "#results", "CoNLL-U") == text


def test_an_exact_search_counts_as_the_files_do(browse, two):
    page = browse(two, "exact=1")
    trees = conllu.parse(STORIES.read_text() + RECIPES.read_text())
    for word in ("The", "the", "minutes", "keep", ","):
        assert search(page, word) == sum(bool(tree.filter(form=word)) for tree in trees) > 0


@pytest.mark.parametrize("options", [[], ["--drop-punctuation"]])
def test_saved_sentences_are_the_users_own_and_valid(browse, tmp_path, options):
    (file := tmp_path / "a.conllu").write_text(WRITTEN)
    text = saved(browse(build(tmp_path / "r.html", file, *options)), "#results", "CoNLL-U")
    note, _, sentences = text.partition("\n")
    assert note == "# These sentences have further comments, which the page does not hold."
    assert sentences == re.sub(r"# email.*\n", "", WRITTEN)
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


def test_labels_keep_apart_and_within_their_frames(browse, marked_up, fifteen, paired, written):
    for report in (marked_up, fifteen, paired):
        page = browse(report, "lit=construction-0&tree=1&tree-features=1")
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
