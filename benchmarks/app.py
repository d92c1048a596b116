"""The app on a million words: from the press of Ask to the answer on the screen, in Chromium."""

import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.tools import Row, million_words, process

REQUEST, WHETHER, BY = "pattern { V -[nsubj]-> S }", "S [upos=PRON]", "sent_id=[a-z]+"
# For each: its fields, and whether the page has listed the groups by the time that Ask is pressed.
QUESTIONS = {
    "a request": ({}, False),
    "with `whether` and five groups, chosen in the form": ({"whether": WHETHER, "by": BY}, True),
    "the same, opened from its address": ({"whether": WHETHER, "by": BY}, False),
}
_STARTS = 3

# The request is typed and asked in one step, so the page has no time to look it up beforehand.
_ASK = """async (question) => {
  const { write } = await import("app/form.js");
  const started = performance.now();
  write(question);
  document.getElementById("question").requestSubmit();
  const seconds = [];
  for (const part of ["#answer table", "#found-matches li", "#answer .picture"]) {
    while (!document.querySelector(part)) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    seconds.push((performance.now() - started) / 1000);
  }
  return seconds;
}"""


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    (corpus := scratch / "million.conllu").write_text(million_words(ud_dir), "utf-8")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    starts = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for title, (fields, is_chosen) in QUESTIONS.items():
            runs = [_first_answer(browser, corpus, fields, is_chosen) for _ in range(_STARTS)]
            start, table, lines, figure = map(median, zip(*runs, strict=True))
            starts.append(start)
            options = [f"--{name}={value}" for name, value in fields.items()]
            command, _ = process("-m", "udshape", "count", REQUEST, corpus, *options)
            yield Row(
                f"The app's first answer on a million words: {title}",
                f"{table:.2f} s; concordance at {lines:.2f} s, figure at {figure:.2f} s",
                f"`udshape count` {command:.1f} s",
                command / table,
            )
    yield Row("Starting the app on a million words", f"{median(starts):.1f} s")


def _first_answer(browser: Browser, corpus: Path, fields: dict, is_chosen: bool) -> list[float]:
    """The seconds to start a new server, and then to each part of its very first answer."""
    command = [sys.executable, "-m", "udshape", "serve", "--no-browser", corpus]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address = server.stdout.readline().decode().strip()
            seconds = time.perf_counter() - started
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.goto(address)
            page.wait_for_selector("#panel h2")
            page.wait_for_load_state("networkidle")
            if is_chosen:
                page.get_by_label("Compare").select_option(label="A key and a pattern of my own…")
                page.locator("#field-by + input").fill(fields["by"])
                page.locator("#groups bdi").first.wait_for()
            parts = page.evaluate(_ASK, {"request": REQUEST, **fields})
            page.close()
        finally:
            server.send_signal(signal.SIGTERM)
    return [seconds, *parts]
