"""The report: building it beside the last release, and using it in Chromium."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.tools import Row, process_with_output, with_release
from udshape import read_trees, write_trees

EXAMPLES = ("examples/stories.conllu", "examples/recipes.conllu")

# Each gives the milliseconds from the action to the frame after the one that shows it.
_TIMED = """async () => {
  const started = performance.now();
  %s;
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  return performance.now() - started;
}"""
_SEARCH = """const field = document.querySelector("[name=q]");
  field.value = "%s";
  field.dispatchEvent(new Event("input"))"""
_CLICK_ON_MAP = """const map = document.getElementById("map"), box = map.getBoundingClientRect();
  const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  map.dispatchEvent(new MouseEvent("click", at))"""
ACTIONS = {
    "first search": _SEARCH % "the",
    "next search": _SEARCH % "nsubj *ing",
    "a construction": "document.querySelector('#constructions td button').click()",
    "a point": _CLICK_ON_MAP,
}


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    forest = read_trees(*sorted(ud_dir.glob("UD_*")))
    files = [scratch / f"{number}.conllu" for number in range(4)]
    for number, file in enumerate(files):
        write_trees(forest[25_000 * number : 25_000 * (number + 1)], file)
    pages = {"": None, "release ": with_release(scratch)}
    for title, options in (
        ("each by its default", []),
        ("both by embedding", ["--metric", "embedding"]),
    ):
        seconds = []
        for name, environment in pages.items():
            command = ["-m", "udshape", "report", *options, "-o", scratch / f"{name}page.html"]
            process_with_output(*command, *EXAMPLES, environment=environment)  # compiles
            seconds.append(process_with_output(*command, *files, environment=environment)[0])
        ours, theirs = seconds
        yield Row(
            f"A report of 100,000 sentences, {title}",
            f"{ours:.0f} s",
            f"release {theirs:.0f} s",
            theirs / ours,
        )
    for ours, theirs in zip(
        *(list(using(scratch / f"{name}page.html")) for name in pages), strict=True
    ):
        yield ours._replace(peer=f"release {theirs.ours}")


def using(path: Path) -> Iterator[Row]:
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    openings, answers = [], {name: [] for name in ACTIONS}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for _ in range(3):
            page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
            started = time.perf_counter()
            page.goto(path.absolute().as_uri())
            page.wait_for_selector("#status")
            page.evaluate(_TIMED % "")
            openings.append(time.perf_counter() - started)
            for name, action in ACTIONS.items():
                answers[name].append(page.evaluate(_TIMED % action))
            page.close()
    size = path.stat().st_size / 1e6
    yield Row("Opening the page", f"{sorted(openings)[1]:.2f} s, {size:.1f} MB")
    medians = (f"{name} {sorted(times)[1]:.0f} ms" for name, times in answers.items())
    yield Row("Answers in that page", ", ".join(medians))
