"""Reports to open, and a Chromium that watches what they ask for."""

import json
from contextlib import ExitStack, contextmanager
from itertools import cycle

import pytest
from helpers import RECIPES, STORIES, labelled
from pages import (
    ARABIC,
    DESKTOP,
    FORMULA,
    HEBREW_FIRST,
    JAPANESE,
    MARKUP,
    OBJECTS,
    TEX,
    settle,
)
from playwright.sync_api import expect
from reports import build, misparsed, sentence

import udshape
from udshape import write_report
from udshape.formats.conllu.writer import write_conllu

expect.set_options(timeout=30_000)  # for a busy machine
SAME_SHAPE = [0, 1, 1, 1, 1, 1, 1, 7]


@pytest.fixture(scope="session")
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


@pytest.fixture(scope="session")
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
    return build(
        file.with_name("r.html"),
        file,
        "--by",
        "group",
        "--comment",
        "<b>note",
        "--request",
        f"pattern {{ V [form={json.dumps(MARKUP)}] }}",
        "--metric",
        "constructions",
    )


@pytest.fixture(scope="session")
def paired(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paired")
    write_conllu(folder / "parsed.conllu", misparsed(udshape.read_trees(RECIPES)))
    return build(folder / "r.html", RECIPES, folder / "parsed.conllu", "--metric", "constructions")


@pytest.fixture(scope="session")
def alone(tmp_path_factory):
    return build(
        tmp_path_factory.mktemp("alone") / "r.html", STORIES, "--points", 25, "--request", OBJECTS
    )


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    path, languages = tmp_path_factory.mktemp("many") / "r.html", ("English", "Korean", "Arabic")
    forests = {f"{languages[n % 3]} {n}": labelled(languages[n % 3], 10, n, 6) for n in range(23)}
    write_report(forests, path, points=100, metric="constructions", threads=1)
    return path


def in_genres(file, names, sizes):
    """The examples' sentences, dealt into documents of ten. The last genre's words are Arabic."""
    examples = (STORIES.read_text() + RECIPES.read_text()).strip().split("\n\n")
    sentences, text = cycle(examples), ""
    for genre, n_documents in zip(names, sizes, strict=False):
        for number in range(10 * n_documents):
            if number % 10 == 0:
                text += f"# newdoc id = {genre}-{number}\n# genre = {genre}\n"
            rows = [row.split("\t") for row in next(sentences).split("\n") if row[0] != "#"]
            for place, row in enumerate(rows):
                word = ARABIC[1 + place % 4] if genre == names[-1] else row[1]
                # No sentence may be a copy, or a version, of another.
                row[1] = word if word == "the" else f"{word}{len(text) % 997}"
            text += f"# sent_id = {genre}-{number}\n" + "\n".join(map("\t".join, rows)) + "\n\n"
    file.write_text(text)
    options = ["--by", "genre", "--request", OBJECTS, "--points", 300]
    return build(file.with_name("r.html"), file, *options)


@pytest.fixture(scope="session")
def four(tmp_path_factory):
    names = ["stories", "recipes", "a genre with a rather long name, 1990 to 1999", "أخبار"]
    return in_genres(tmp_path_factory.mktemp("four") / "a.conllu", names, [6, 6, 5, 5])


@pytest.fixture(scope="session")
def fifteen(tmp_path_factory):
    """With two to four documents each, which are too few to show a difference."""
    names = [*(f"genre-{letter}" for letter in "abcdefghijklmn"), "أخبار"]
    return in_genres(tmp_path_factory.mktemp("fifteen") / "a.conllu", names, cycle([4, 2, 3]))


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
            page.wait_for_selector("nav button")
            settle(page)
            return page

        yield opened
