"""A result is made again when its code changes, and only then."""

import re
import shutil

import pytest
from helpers import ROOT

from udshape import UdshapeError
from udshape.study import code


def test_each_rule_but_the_downloads_depends_on_its_code():
    for stage in set((ROOT / "rules").glob("*.smk")) - {ROOT / "rules/downloads.smk"}:
        text = stage.read_text()
        for script in re.findall(r'script:\s+(f"[^"]+")', text):
            assert f"code=code_of({script}),\n    script:" in text


@pytest.mark.parametrize(
    ("changed", "stale"),
    [
        ("analysis/samples/units.py", {"distances/distance_rows", "figures/html_report"}),
        ("distances/pq_grams.py", {"distances/distance_rows", "figures/html_report"}),
        ("report/page.css", {"figures/html_report"}),
        ("cli/compare.py", set()),
    ],
)
def test_a_change_reaches_the_rules_that_use_it(tmp_path, monkeypatch, changed, stale):
    package = shutil.copytree(
        code._PACKAGE, tmp_path / "udshape", ignore=shutil.ignore_patterns("__pycache__", "data")
    )
    monkeypatch.setattr(code, "_PACKAGE", package)

    def hashes():
        code._digest.cache_clear()
        code._uses.cache_clear()
        rules = ("distances/distance_rows", "figures/html_report", "tables/table4")
        return {(rule, code.code_of(f"{ROOT}/workflow_scripts/{rule}.py")) for rule in rules}

    before = hashes()
    with (package / changed).open("a") as file:
        file.write("\n")
    assert {rule for rule, _ in hashes() - before} == stale
    code._uses.cache_clear()


def test_results_of_unknown_origin_are_refused(tmp_path):
    code.refuse_untraceable(str(tmp_path), {"seed": 0})
    (tmp_path / "trees").mkdir()
    (tmp_path / "trees/A.parquet").touch()
    code.record_run(str(tmp_path), {"seed": 0, "cache_dir": "a"})
    code.refuse_untraceable(str(tmp_path), {"seed": 0, "cache_dir": "b"})
    with pytest.raises(UdshapeError, match="--forceall"):
        code.refuse_untraceable(str(tmp_path), {"seed": 1})
