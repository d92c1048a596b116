"""The examples in the docs run, from an installed package outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from helpers import ROOT

PAGES = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in ("guide-treebanks", "guide-language-models", "guide-paper", "api", "commands")
    ),
]
# A block runs unless the line before it says what it needs.
BLOCK = re.compile(r"(<!-- needs [^\n]*-->\n)?```(sh|python|yaml)(?: (\S+))?\n(.*?)```", re.DOTALL)


def install(folder, source):
    """A new environment with udshape alone; the dependencies are borrowed from this one."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", source], check=True)
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    return os.environ | {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, capture_output=True
    )
    return install(folder / "env", next(folder.glob("*.whl")))


def run_page(page, folder, env):
    shutil.copytree(ROOT / "examples", folder / "examples")
    blocks = [block for needs, *block in BLOCK.findall((ROOT / page).read_text()) if not needs]
    assert blocks
    for language, file, code in blocks:
        if language == "yaml":
            (folder / file).write_text(code)
            continue
        command = ["python", "-c", code] if language == "python" else ["bash", "-ec", code]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES)
def test_examples_run_from_a_wheel(page, tmp_path, from_wheel, udpipe_model):
    shutil.copy(udpipe_model, tmp_path / "english.udpipe")
    run_page(page, tmp_path, from_wheel)


def test_the_notebook_runs_from_a_wheel(tmp_path, from_wheel, udpipe_model):
    for file in ("tour.ipynb", "texts.csv"):
        shutil.copy(ROOT / "examples" / file, tmp_path)
    shutil.copy(udpipe_model, tmp_path / "english.udpipe")
    execute = "from nbclient.cli import main; main()"
    command = ["python", "-c", execute, "--inplace", "tour.ipynb"]
    subprocess.run(command, cwd=tmp_path, env=from_wheel, check=True)
    cells = json.loads((tmp_path / "tour.ipynb").read_text())["cells"]
    shown = {kind for c in cells for out in c.get("outputs", []) for kind in out.get("data", [])}
    assert {"image/svg+xml", "image/png", "text/html"} <= shown
    assert (tmp_path / "features.pdf").exists() and (tmp_path / "report.html").exists()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git clone")
def test_the_readme_runs_from_a_git_url(tmp_path):
    run_page("README.md", tmp_path, install(tmp_path / "env", f"git+{ROOT.as_uri()}"))
    assert (tmp_path / "report.html").exists()


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
