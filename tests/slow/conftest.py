"""The two browsers, and the toy study: every target, with real UDPipe and servers on loopback."""

import json
import os
import shutil

import pytest
from chat_server import chat_server
from helpers import RECIPES, STORIES, serving
from playwright.sync_api import sync_playwright
from selenium import webdriver
from studies import planned, snakemake, write_study

from udshape import UdshapeError, read_trees
from udshape.sources.downloads import download_language_model

NO_NETWORK = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.enabled": False,
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one of xdist's workers, so it is built once."""
    for item in items:
        group = "study" if "study" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def study(tmp_path_factory, udpipe_model):
    """Its folder, and the requests that the chat server has had. It takes minutes to build."""
    folder = tmp_path_factory.mktemp("paper")
    texts = [
        " ".join(map(f.text, range(60))).replace(" .", ".")
        for f in map(read_trees, (STORIES, RECIPES))
    ]
    (folder / "notes.txt").write_text("\n\n".join(texts))
    (folder / "answers.jsonl").write_text(
        "".join(json.dumps({"answer": f"# Title\n{t}"}) + "\n" for t in texts)
    )
    qas = [{"id": n, "question": f"Why {n}?"} for n in range(99)]
    squad = json.dumps({"data": [{"paragraphs": [{"qas": qas}]}]}).encode()
    files = {"/udpipe": udpipe_model.read_bytes(), "/squad": squad}

    with (
        chat_server() as (api, asked),
        serving(lambda request: (200, {}, files[request.path])) as url,
    ):
        chat = {"kind": "openai", "model": "m", "base_url": api}
        unlisted = {"in_table2": False}
        models = {"common": ["A", "B"], "far": ["A", "B"], "random": ["A", "Rand-A-CF", "Star"]}
        models |= {"parsers": ["A", "UDPipe", "Chat"], "generators": ["A", "Recorded", "Paid"]}
        models |= {"context_free": ["A", "Rand-A-CF"]}
        write_study(
            folder,
            downloads={name: {"url": f"{url}/{name}"} for name in ("udpipe", "squad")},
            answers_dir=".",
            generated_sentences=40,
            lengths_from=["A"],
            context_free_for=["A"],
            varieties=["A", "Notes"],
            sweeps={"K": [20, 40], "S": [5, 10], "H": [8, 16], "alpha": [0.8]},
            corpora=[
                {"name": "A", "paths": [str(STORIES), str(RECIPES)]},
                {"name": "B", "kind": "synthetic", "grammar": "Turkish"},
                {"name": "Notes", "kind": "text", "paths": "notes.txt", **unlisted},
                {"name": "Star", "kind": "random", "shape": "star"},
                {"name": "UDPipe", "kind": "reparsed", "of": "A", "parser": "udpipe"},
                {"name": "Chat", "kind": "reparsed", "of": "A", "parser": chat, **unlisted},
                {
                    "name": "Recorded",
                    "kind": "generated",
                    "generator": {"kind": "recorded", "file": "answers.jsonl"},
                },
                {"name": "Paid", "kind": "generated", "generator": chat | {"paid": True}},
            ],
            models=[{"name": name, "train_on": corpora} for name, corpora in models.items()]
            + [{"name": "halves", "train_on": ["A"], "halves": True}],
        )
        assert planned(snakemake(folder, "results/figures/figure6.png", "-n")) == {
            ("ingest", "A"),
            ("figure6_data", "figure6"),
            ("figure", "figure6"),
        }
        snakemake(folder, "paper", "results/report.html")
        yield folder, asked


@pytest.fixture(scope="session")
def gpt2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "gpt2"
    try:
        download_language_model("distilbert/distilgpt2", folder, "test")
    except UdshapeError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return str(folder)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def firefox(tmp_path, request):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (program and shutil.which("geckodriver")):
        pytest.skip("needs Firefox and geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    is_light = getattr(request, "param", "light") == "light"
    theme = {"layout.css.prefers-color-scheme.content-override": int(is_light)}
    for name, value in (NO_NETWORK | downloads | theme).items():
        options.set_preference(name, value)
    with webdriver.Firefox(
        options, webdriver.FirefoxService(shutil.which("geckodriver"))
    ) as driver:
        driver.implicitly_wait(20)
        driver.set_window_size(1300, 1000)
        yield driver
