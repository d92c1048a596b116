"""Tiny studies for the end-to-end tests."""

import re

import yaml
from helpers import ROOT, run

TOY = {
    **{"K": 40, "S": 10, "I": 2, "H": 16, "holdout": 20, "random_trees": 100},
    **{"tree_sample_size": 10, "ted_words": 8, "timed_pairs": 5, "training": {"epochs": 2}},
    "reparse_shards": 2,
    "reference": "A",
    "models": [{"name": "common", "train_on": ["A", "B"]}],
}


def write_study(folder, **settings):
    folder.mkdir(exist_ok=True)
    (folder / "study.yaml").write_text(yaml.safe_dump(TOY | settings))


def snakemake(folder, *arguments, **options):
    return run("run", *arguments, "--cores", 2, "--configfile", "study.yaml", cwd=folder, **options)


def planned(done):
    """The (rule, first output's stem) of each job that a dry run printed."""
    jobs = re.findall(
        r"rule (\w+):\n(?:    input: .*\n)?    output: ([^,\n]+)", done.stdout + done.stderr
    )
    return {(rule, (ROOT / output).stem) for rule, output in jobs}
