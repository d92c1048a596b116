"""Following "Adding an encoder" in docs/architecture.md leaves the tests passing."""

import os
import re
import shutil
import subprocess
import sys
import textwrap

from helpers import ROOT

NOT_COPIED = shutil.ignore_patterns(".git", ".venv", ".snakemake", "results", ".*_cache")


def follow_tutorial(checkout):
    """Do as the page says, and return the new encoder's name."""
    page = (checkout / "docs/architecture.md").read_text()
    section = page.split("## Adding an encoder\n")[1].split("\n## ")[0]
    steps = re.findall(r"`(src/\S+\.py)`:\n\n```\w+\n(.*?)```", section, re.DOTALL)
    (new_file, code), (registry, line) = steps
    (checkout / new_file).write_text(code)
    before, after = (checkout / registry).read_text().split("\n}\n")
    (checkout / registry).write_text(f"{before}\n{textwrap.indent(line, '    ')}}}\n{after}")
    return line.split('"')[1]


def test_the_tutorials_encoder_passes_the_tests_that_see_it(tmp_path):
    checkout = shutil.copytree(ROOT, tmp_path / "checkout", ignore=NOT_COPIED)
    name = follow_tutorial(checkout)
    # An encoder reaches a test through the list of encoders, or through the rows of Table 4.
    files = [
        path.relative_to(checkout)
        for path in sorted(checkout.glob("tests/**/test_*.py"))
        if path.parent.name != "slow" and re.search("ENCODERS|table4", path.read_text())
    ]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--verbose", "--tb=short", *files],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-4000:]
    assert f"test_each_encoder_learns_and_is_saved_whole[{name}-cpu] PASSED" in done.stdout
