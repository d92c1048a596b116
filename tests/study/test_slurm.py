"""The Slurm profile, as Snakemake reads it, beside a stand-in for scontrol."""

import pytest
from helpers import ROOT
from snakemake.profiles import ProfileConfigFileParser


def status_command():
    with (ROOT / "profiles/slurm/config.yaml").open() as profile:
        return ProfileConfigFileParser().parse(profile)["slurm-status-command"]


@pytest.mark.parametrize(
    ("accounting", "age", "expected", "warns"),
    [
        ("accounting_storage/slurmdbd", 2, "sacct", False),
        ("accounting_storage/slurmdbd", 300, "sacct", False),
        ("accounting_storage/none", 300, "squeue", False),
        ("(null)", 0, "squeue", False),
        ("(null)", 120, "squeue", True),
    ],
)
def test_squeue_is_used_only_without_accounting(
    tmp_path, monkeypatch, capsys, accounting, age, expected, warns
):
    shown = f"AccountingStorageType   = {accounting}\nMinJobAge               = {age} sec"
    (tmp_path / "scontrol").write_text(f"#!/bin/sh\necho 'Configuration data\n{shown}'\n")
    (tmp_path / "scontrol").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert status_command() == expected
    assert ("MinJobAge" in capsys.readouterr().err) == warns


def test_the_profile_loads_without_slurm(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert status_command() == "sacct"
