"""kill -9 of the whole workflow in each stage, and then the same command again."""

import json
import os
import signal
import subprocess
import time

import psutil
from helpers import serving, synthetic, udshape_command
from other_formats import tarred
from studies import snakemake, write_study

from udshape import read_trees
from udshape.formats.conllu.writer import write_conllu

# Loaded by every job. When a file is about to take its final name, this can hold the job there.
PAUSE = """
import os, pathlib, time
replace = pathlib.Path.replace
def pausing(scratch, final):
    if os.environ["PAUSE_AT"] in str(final) and ("resume" not in str(final) or final.exists()):
        os.truncate(scratch, scratch.stat().st_size // 2)
        open("paused", "w").close()
        time.sleep(600)
    return replace(scratch, final)
pathlib.Path.replace = pausing
"""
# Each with a target that stops short of the later stages, whatever the order of the jobs.
STAGES = {
    "downloads/ud.tgz": "results/trees/A.parquet",
    "trees/B.parquet": "results/trees/B.parquet",
    "shards/R/1.parquet": "results/trees/R.parquet",
    "common.resume": "results/embeddings/A.parquet",
    "embeddings/B.parquet": "results/embeddings/B.parquet",
    "rows/table2/B.csv": "results/table2.csv",
}


def release(folder):
    files = {}
    for name, language in (("A", "English"), ("B", "Korean")):
        write_conllu(folder / "x.conllu", synthetic(language, 600))
        files[f"ud/UD_{name}/x-ud-train.conllu"] = (folder / "x.conllu").read_bytes()
    return tarred(files, "gz")


def kill_at(stage, folder, hooks, target, cores=2):
    command = udshape_command("run", target, "--cores", cores, "--configfile", "study.yaml")
    env = os.environ | {"PAUSE_AT": stage, "PYTHONPATH": str(hooks)}
    with (folder / "log").open("a") as log:
        job = subprocess.Popen(
            command, cwd=folder, env=env, stdout=log, stderr=log, start_new_session=True
        )
    try:
        deadline = time.monotonic() + 300
        while not (folder / "paused").exists():
            assert job.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.05)
    finally:
        if job.poll() is None:
            children = psutil.Process(job.pid).children(recursive=True)
            os.killpg(job.pid, signal.SIGKILL)
            job.wait()
            psutil.wait_procs(children, timeout=5)
    (folder / "paused").unlink()
    snakemake(folder, "--unlock")


def test_the_table_equals_an_unbroken_runs(tmp_path, udpipe_model):
    (tmp_path / "sitecustomize.py").write_text(PAUSE)
    archive, folders = release(tmp_path), [tmp_path / "broken", tmp_path / "unbroken"]
    with serving(lambda _: (200, {}, archive)) as url:
        for folder in folders:
            write_study(
                folder,
                corpora=[
                    "A",
                    "B",
                    {"name": "R", "kind": "reparsed", "of": "A", "parser": "udpipe"},
                ],
                downloads={"ud": {"url": url}},
                udpipe_model=str(udpipe_model),
                training={"epochs": 3},
            )
        for stage, target in STAGES.items():
            kill_at(stage, folders[0], tmp_path, target)
        for folder in folders:
            snakemake(folder, "results/table2.csv")
    broken, unbroken = ((folder / "results/table2.csv").read_text() for folder in folders)
    assert broken == unbroken
    assert "Resuming after epoch 1" in (folders[0] / "log").read_text()


def test_generation_loses_one_shard_and_does_not_depend_on_the_cores(tmp_path, udpipe_model, gpt2):
    (tmp_path / "sitecustomize.py").write_text(PAUSE)
    questions = [{"id": str(n), "question": f"Chapter {n}. The river"} for n in range(40)]
    (tmp_path / "squad.json").write_text(
        json.dumps({"data": [{"paragraphs": [{"qas": questions}]}]})
    )
    generator = {"kind": "transformers", "model": gpt2, "max_new_tokens": 30, "batch_size": 4}
    broken, unbroken, trees = tmp_path / "broken", tmp_path / "unbroken", "results/trees/G.parquet"
    for folder in (broken, unbroken):
        write_study(
            folder,
            corpora=["A", "B", {"name": "G", "kind": "generated", "generator": generator}],
            generated_sentences=8,
            sentences_per_shard=4,
            squad_file=str(tmp_path / "squad.json"),
            udpipe_model=str(udpipe_model),
        )
    snakemake(broken, finished := "results/shards/G/0.parquet")
    written = (broken / finished).stat().st_mtime_ns
    kill_at("shards/G/1.parquet", broken, tmp_path, trees, cores=1)
    for folder in (broken, unbroken):
        snakemake(folder, trees)
    assert (broken / finished).stat().st_mtime_ns == written
    ours, theirs = (read_trees(folder / trees) for folder in (broken, unbroken))
    assert len(ours) == 8
    assert (list(ours.words), list(ours.heads)) == (list(theirs.words), list(theirs.heads))
