"""A config of questions under Snakemake: a killed run, its end, and what a change reruns."""

import os
import shutil

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from helpers import RECIPES, ROOT, STORIES
from studies import PAUSE, kill_at, planned, snakemake

from udshape.cli import app

OBJECTS = "pattern { V -[obj]-> O }"


def write_config(folder, model, request=OBJECTS):
    corpora = [
        {"name": "texts", "paths": "texts", "parser": {"kind": "udpipe", "model": str(model)}},
        {"name": "stories", "paths": str(STORIES)},
    ]
    questions = [
        {"name": "objects", "task": "count", "corpora": "texts", "request": OBJECTS, "by": "genre"},
        {"name": "listed", "task": "matches", "corpora": "stories", "request": request},
    ]
    config = {"corpora": corpora, "questions": questions, "megabytes_per_shard": 0.004}
    (folder / "study.yaml").write_text(yaml.safe_dump(config))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, udpipe_model):
    """The run was killed as it wrote the second shard, and was then started again."""
    folder = tmp_path_factory.mktemp("questions")
    (folder / "texts").mkdir()
    pd.read_csv(ROOT / "examples/texts.csv").to_csv(folder / "texts/rows.csv", index=False)
    (folder / "sitecustomize.py").write_text(PAUSE)
    write_config(folder, udpipe_model)
    kill_at("-2.jsonl.gz", folder, folder, "results/corpora/texts.parquet")
    snakemake(folder)
    return folder


def test_the_answers_of_a_killed_run_are_those_of_the_commands(folder, udpipe_model):
    assert len(list(folder.glob("results/shards/texts/*.gz"))) == 2
    parsing = ["--parser-model", udpipe_model, "--by", "genre"]
    commands = {
        "objects": ["count", OBJECTS, folder / "texts", *parsing],
        "listed": ["matches", OBJECTS, STORIES],
    }
    for name, arguments in commands.items():
        theirs = CliRunner().invoke(app, [*map(str, arguments), "--csv"]).stdout
        assert (folder / f"results/questions/{name}/table.csv").read_text() == theirs
    assert (folder / "results/questions/objects/figure.pdf").exists()
    assert not (folder / "resources").exists()


def test_a_changed_question_reruns_alone(folder, udpipe_model):
    write_config(folder, udpipe_model, "pattern { V -[nsubj]-> S }")
    done = snakemake(folder, "-n")
    assert planned(done) == {("answer", "table")}
    assert "questions/objects/table.csv" not in done.stdout.partition("rule all")[0]


def test_a_new_file_is_parsed_alone(folder, udpipe_model):
    write_config(folder, udpipe_model)
    (new := folder / "texts/new.txt").write_text("The ferry left the harbour.")
    os.utime(new, (0, 0))  # as a copy keeps its date
    done = snakemake(folder, "-n")
    new.unlink()
    rules = sorted(rule for rule, _ in planned(done))
    assert rules == ["answer", "parse_shard", "store_parsed"]
    assert "questions/listed/table.csv" not in done.stdout.partition("rule all")[0]


def test_a_mistake_is_refused_before_any_job(folder, udpipe_model):
    write_config(folder, udpipe_model, "patern { V -[obj]-> O }")
    done = snakemake(folder, "--forceall", check=False)
    assert done.returncode and not planned(done)
    assert "Error: questions[listed]" in done.stderr and "pattern" in done.stderr
    assert "Traceback" not in done.stderr


def test_shards_of_trees_add_up_after_a_kill_and_a_new_file_is_counted_alone(tmp_path):
    (trees := tmp_path / "trees").mkdir()
    for path in (STORIES, RECIPES):
        shutil.copy(path, trees)
    question = {"name": "objects", "task": "count", "request": OBJECTS, "by": "file"}
    config = {"corpora": [{"name": "trees", "paths": "trees"}], "questions": [question]}
    config["megabytes_per_tree_shard"] = 0.001
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(config))
    (tmp_path / "sitecustomize.py").write_text(PAUSE)
    table = "results/questions/objects/table.csv"
    kill_at("counts/objects", tmp_path, tmp_path, table)
    snakemake(tmp_path)
    assert len(list(tmp_path.glob("results/counts/objects/trees/*.parquet"))) == 2
    theirs = CliRunner().invoke(app, ["count", OBJECTS, str(trees), "--by", "file", "--csv"])
    assert (tmp_path / table).read_text() == theirs.stdout

    (trees / "new.conllu").write_text("1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n\n")
    rules = sorted(rule for rule, _ in planned(snakemake(tmp_path, "-n")))
    assert rules == ["answer", "count_shard", "store_shard"]
