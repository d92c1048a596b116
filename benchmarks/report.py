"""The report: building it beside the last release, and using it in Chromium."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.tools import RELEASE, Row, process, process_with_output, with_release

FOUR = ("English-EWT", "French-GSD", "German-GSD", "Japanese-GSD")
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
    folders = [ud_dir / f"UD_{name}" for name in FOUR]
    yield building(folders, scratch)
    page = scratch / "large.html"
    process("-m", "udshape", "report", *folders, "--points", 20_000, "-o", page)
    yield from using(page)


def building(folders: list[Path], scratch: Path) -> Row:
    release = with_release(scratch)
    for corpora in (EXAMPLES, folders):  # the first round compiles what each program caches
        command = ("-m", "udshape", "report", *corpora, "-o", scratch / "report.html")
        ours, theirs = process(*command)[0], process_with_output(*command, environment=release)[0]
    measure = "`udshape report` of four treebanks"
    return Row(measure, f"{ours:.0f} s", f"release {RELEASE} {theirs:.0f} s", theirs / ours)


def using(path: Path) -> Iterator[Row]:
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    openings, answers = [], {name: [] for name in ACTIONS}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for _ in range(3):
            page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
            started = time.perf_counter()
            page.goto(path.absolute().as_uri())
            held = page.wait_for_selector("#status").inner_text()
            page.evaluate(_TIMED % "")
            openings.append(time.perf_counter() - started)
            for name, action in ACTIONS.items():
                answers[name].append(page.evaluate(_TIMED % action))
            page.close()
    size = path.stat().st_size / 1e6
    yield Row(f"Opening its page with {held}", f"{sorted(openings)[1]:.1f} s, {size:.1f} MB")
    medians = (f"{name} {sorted(times)[1]:.0f} ms" for name, times in answers.items())
    yield Row("Answers in that page", ", ".join(medians))
