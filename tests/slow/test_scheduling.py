"""Which jobs Snakemake starts together."""

import pytest
from helpers import run
from studies import write_study

SHAPES = ["star", "balanced", "uniform", "star", "balanced"]
RANDOM = [f"R{number}" for number in range(len(SHAPES))]


@pytest.mark.parametrize(("models", "n_at_once"), [(["common"], 4), ([], 5)])
def test_other_corpora_leave_cores_to_a_training_that_is_due(tmp_path, models, n_at_once):
    """The random corpora are ready before the training is, since that also waits for B."""
    corpora = [
        {"name": "A", "kind": "synthetic", "grammar": "English", "trees": 100},
        {"name": "B", "kind": "context_free", "of": "A"},
        *({"name": n, "kind": "random", "shape": s} for n, s in zip(RANDOM, SHAPES, strict=True)),
    ]
    write_study(tmp_path, corpora=corpora, lengths_from=["A"])
    targets = [f"results/trees/{name}.parquet" for name in RANDOM]
    targets += [f"results/models/{name}.safetensors" for name in models]
    done = run("run", *targets, "--cores", 8, "--configfile", "study.yaml", cwd=tmp_path)
    until_one_ends = (done.stdout + done.stderr).partition("(Rule: random_trees)")[0]
    assert until_one_ends.count("rule random_trees:") == n_at_once
