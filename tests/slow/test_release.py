"""The workflow's targets and result files, as the docs of release 114651e give them.

Later releases may add to what is listed, and may not take from it. tests/test_release.py has
the library, the commands and the config keys.
"""

import json
import re

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import STORIES, run

import udshape

FIGURES = [*(f"figure{n}" for n in (1, *range(3, 14))), "heatmap", "language_tree"]
TABLES = [f"table{n}.csv" for n in range(2, 7)]
# Each file's columns of text, and its columns of numbers.
TABLE2 = (
    "block corpus status stands_for model",
    "trees ted_mean ted_std embedding_mean embedding_std ted_sample_size embedding_sample_size",
)
COLUMNS = {
    "table2": TABLE2,
    "table6": TABLE2,
    "distances": (
        "reference corpus metric lengths status model",
        "distance distance_std floor floor_std excess excess_std sample_size share_kept",
    ),
    "pairwise": ("corpus other model", "distance distance_std floor excess sample_size"),
    "table3": (
        "method model",
        "pairs seconds_mean seconds_std matrix_seconds_mean matrix_seconds_std",
    ),
    "table4": (
        "scenario encoder model",
        "position_mean position_std parent_mean parent_std class_mean class_std sample_size",
    ),
    "table5": (
        "metric model",
        "corpora_paper corpora_all_lengths corpora_one_length pairs_all_lengths "
        "pairs_10_to_20_words corpora",
    ),
    "parsers": (
        "corpus status",
        "sentences uas uas_test exact_matches failures refused empty cut_off",
    ),
    "generation": (
        "corpus status",
        "trees shortfall answers refused empty cut_off cut_off_sentences code_blocks tables "
        "headings formulas html_blocks",
    ),
    "reproduction": ("source claim criterion measured verdict", ""),
    "rejected": ("corpus path line reason", ""),  # it has no rows here, so no types
    "figures/figure5": ("panel group corpus sentence_id model", "length x y"),
}


def planned_files(folder, *arguments):
    """The outputs of the jobs that a dry run lists."""
    done = run("run", *arguments, "--dry-run", cwd=folder)
    lists = re.findall(r"^ +output: (.*)", done.stdout + done.stderr, re.MULTILINE)
    return {path for line in lists for path in line.split(", ")}


def in_results(*names):
    return {f"results/{name}" for name in names}


def test_the_default_target(tmp_path):
    planned = planned_files(tmp_path)
    assert planned >= in_results("table2.csv", "distances.csv", "pairwise.csv")
    assert planned >= in_results("figures/figure5.png", "provenance.json", "rejected.csv")
    assert "results/table4.csv" not in planned


def test_the_paper_target(tmp_path):
    figures = [f"figures/{name}.{kind}" for name in FIGURES for kind in ("png", "pdf", "csv")]
    others = ["reproduction.csv", "parsers.csv", "generation.csv"]
    assert planned_files(tmp_path, "paper") >= in_results(*TABLES, *figures, *others)


def test_each_file_is_a_target(tmp_path):
    files = in_results(*TABLES, "report.html", *(f"figures/{name}.png" for name in FIGURES))
    assert planned_files(tmp_path, *sorted(files)) >= files


def test_fetch_downloads_and_estimate_does_not(tmp_path):
    fetched = planned_files(tmp_path, "fetch")
    assert any(path.startswith("resources/") for path in fetched)
    assert not any(path.startswith("results/models/") for path in fetched)
    assert "estimate" in run("run", "estimate", "--dry-run", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("config", "targets", "files"),
    [
        ("small", ["results/small/table2.csv"], ["table2.csv"]),
        ("scale", [], ["table2.csv"]),
        ("demo", [], ["table2.csv"]),
        ("shipped", ["shipped_models"], ["models/common.safetensors", "models/ted.safetensors"]),
        (
            "local-server",
            ["results/local-server/parsers.csv", "results/local-server/generation.csv"],
            ["parsers.csv", "generation.csv"],
        ),
    ],
)
def test_the_packages_configs(tmp_path, config, targets, files):
    (tmp_path / "examples").symlink_to(STORIES.parent)
    planned = planned_files(tmp_path, *targets, "--configfile", f"configs/{config}.yaml")
    assert planned >= in_results(*(f"{config}/{name}" for name in files))


@pytest.mark.parametrize("profile", ["slurm", "workstation"])
def test_the_packages_profiles_with_changes_to_the_study(tmp_path, profile):
    if profile == "slurm":
        pytest.importorskip("snakemake_executor_plugin_slurm")
    (tmp_path / "mine.yaml").write_text(f"extra_corpora: [{{name: Mine, paths: '{STORIES}'}}]")
    planned = planned_files(
        tmp_path,
        *("--profile", f"profiles/{profile}", "--set-threads", "train=4"),
        *("--configfile", "configs/demo.yaml", "mine.yaml"),
        *("--config", "results_dir=elsewhere", "sample_size=50", "gpu=true"),
    )
    assert planned >= {"elsewhere/table2.csv", "elsewhere/trees/Mine.parquet"}


def test_the_parser_option_takes_spacy(tmp_path):
    pytest.importorskip("spacy")
    (tmp_path / "plain.txt").write_text("The dog slept.")
    options = ["--parser", "spacy", "--parser-model", "absent", "-o", "vectors.parquet"]
    failed = run("embed", "plain.txt", *options, check=False, cwd=tmp_path)
    assert failed.returncode == 1
    assert "absent" in failed.stderr


@pytest.fixture
def results(study):
    return study[0] / "results"


@pytest.mark.parametrize("name", COLUMNS)
def test_columns(results, name):
    table = pd.read_csv(results / f"{name}.csv")
    text, numbers = map(str.split, COLUMNS[name])
    assert set(table) >= {*text, *numbers}
    assert set(table.select_dtypes("number")) >= set(numbers)


def test_what_the_rows_stand_for(results):
    model = udshape.load_model(results / "models/common.safetensors").hash
    distances = pd.read_csv(results / "distances.csv").query("status == 'ok'")
    pairwise = pd.read_csv(results / "pairwise.csv")
    assert not distances.duplicated(["corpus", "metric", "lengths"]).any()
    assert len(pairwise) == pairwise.corpus.nunique() ** 2
    assert set(distances.reference) == {"A"}
    assert set(distances.query("metric == 'embedding'").model) == set(pairwise.model) == {model}
    for table in (distances, pairwise):
        expected = table.distance - table.floor
        assert table.excess.tolist() == pytest.approx(expected.tolist(), abs=1e-3)


def test_the_folders(results):
    for pattern in ("synthetic/*.conllu*", "rows/*", "usage/*", "models/common*.csv"):
        assert list(results.glob(pattern)), pattern
    assert list(results.parent.glob("resources/replies/*/*.json"))


def test_stored_trees_and_embeddings(results):
    stored = pq.read_table(results / "trees/A.parquet")
    assert stored.schema.field("heads").type.value_type == pa.int16()
    assert json.loads(stored.schema.metadata[b"udshape"])
    trees, stories = stored.to_pandas(), udshape.read_trees(STORIES)
    first = trees.iloc[0]
    assert (first.sentence_id, first.path, first.line) == (stories.ids[0], STORIES.name, 1)
    assert first.heads.tolist() == stories.to_lists()[0]
    assert {"words", "tags", "relations"} <= set(trees)
    assert sorted(trees["rank"]) == list(range(120))
    assert len(udshape.read_trees(results / "trees/A.parquet")) == 120

    vectors = pd.read_parquet(results / "embeddings/A.parquet")
    assert set(vectors) >= {"corpus", "sentence_id", "length", "split", "sentence_key", "vector"}
    assert vectors.split.value_counts().to_dict() == {"held_out": 80, "train": 40}
    assert (vectors.vector[0].shape, vectors.vector[0].dtype) == ((16,), "float32")


def test_provenance(results):
    record = json.loads((results / "provenance.json").read_text())
    assert record["config"]["K"] == 40
    assert record["versions"]["udshape"]
    assert record["model"] == udshape.load_model(results / "models/common.safetensors").hash
    counts = {"read", "rejected", "too_long", "trees", "trained_on"}
    assert set(record["corpora"]["A"]) >= {"seeds", "inputs", *counts}
