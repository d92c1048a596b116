"""Every target at toy size."""

import json

import numpy as np
import ot
import pandas as pd
import pytest
from helpers import RECIPES, STORIES
from reports import data_of
from scipy.spatial.distance import cdist
from scipy.stats import pearsonr
from studies import TOY, snakemake

from udshape import Forest, load_model
from udshape.distances import SHAPE_DISTANCES
from udshape.models import ENCODERS
from udshape.paper.table3 import zss_distance
from udshape.seeds import generator


def test_every_table_and_figure_is_built(study):
    results = study[0] / "results"
    for name in [*(f"figure{n}" for n in (1, *range(3, 14))), "heatmap", "language_tree"]:
        assert len(pd.read_csv(results / f"figures/{name}.csv")) > 1
        assert (results / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    n_rows = [6, 3 + len(SHAPE_DISTANCES), 3 * len(ENCODERS), 2 + len(SHAPE_DISTANCES), 2]
    assert [len(pd.read_csv(results / f"table{n}.csv")) for n in range(2, 7)] == n_rows
    claims = pd.read_csv(results / "reproduction.csv")
    assert set(claims.query("source == 'Table 2'").verdict) == {"not testable"}
    assert "Recorded" in [each["name"] for each in data_of(results / "report.html")["corpora"]]
    assert not list(results.glob("models/far.*"))  # it equals the common model


def test_table_3_times_every_method(study):
    table = pd.read_csv(study[0] / "results/table3.csv", index_col="method")
    assert set(table.pairs) == {TOY["timed_pairs"]}
    assert table.seconds_mean.notna().all()
    assert table.index[table.matrix_seconds_mean.isna()].tolist() == ["ted (zss)"]


def test_each_row_of_table_4_is_from_its_scenarios_model_and_its_encoder(study):
    results = study[0] / "results"
    models = {model.hash: model for model in map(load_model, results.glob("models/*.safetensors"))}
    classes = {"S1": ["A A", "A B"], "S2": ["A", "B"], "S3": ["A", "B"]}
    measured = pd.concat(map(pd.read_csv, results.glob("rows/accuracy/*.csv"))).set_index("model")
    for row in pd.read_csv(results / "table4.csv").itertuples():
        model = models[row.model]
        assert model.network.recipe.encoder == row.encoder
        assert model.classes == dict.fromkeys(classes[row.scenario], TOY["K"])
        assert {name: getattr(row, name) for name in measured} == dict(measured.loc[row.model])


def test_table_5_follows_from_table_2(study):
    results = study[0] / "results"
    # Only the corpora that were on when Table 5 was built.
    corpora = [path.stem for path in results.glob("rows/metrics/*.csv")]
    table2 = pd.read_csv(results / "table2.csv", index_col="corpus").loc[corpora]
    table2 = table2.dropna(subset="ted_mean")
    row = pd.read_csv(results / "table5.csv", index_col="metric").loc["embedding"]
    assert row.corpora == len(corpora) == 5
    expected = pearsonr(table2.ted_mean, table2.embedding_mean)[0]
    assert row.corpora_paper == pytest.approx(expected, abs=1e-4)


def papers_protocol(items_of, corpus, size, costs):
    """The exact transport cost from the reference in each trial, on the workflow's own draws."""
    distances = []
    for trial in range(TOY["I"]):
        samples = []
        for side, name in enumerate([TOY["reference"], corpus]):
            items = items_of(name)
            drawn = generator(0, "table2", name, side, trial).permutation(len(items))[:size]
            samples.append([items[i] for i in drawn])
        distances.append(ot.emd2(*(ot.unif(len(sample)) for sample in samples), costs(*samples)))
    return np.mean(distances), np.std(distances, ddof=1)


def test_table_6_equals_zss_and_exact_transport(study):
    results = study[0] / "results"

    def trees(name):
        heads = pd.read_parquet(results / f"trees/{name}.parquet").heads
        return [Forest.from_heads([h.tolist()]) for h in heads if len(h) == TOY["ted_words"]]

    def vectors(name):
        table = pd.read_parquet(results / f"embeddings/{name}.parquet")
        return table.query("split == 'held_out'").vector.tolist()

    def teds(a, b):
        return np.array([[zss_distance(x, y, labels="none") for y in b] for x in a], float)

    table = pd.read_csv(results / "table6.csv")
    assert table.corpus.tolist() == ["A", "Notes"]
    for row in table.itertuples():
        ted = papers_protocol(trees, row.corpus, TOY["tree_sample_size"], teds)
        assert (row.ted_mean, row.ted_std) == pytest.approx(ted, abs=1e-4)
        # Sinkhorn's plan costs a little more than the best one.
        mean, deviation = papers_protocol(vectors, row.corpus, TOY["S"], cdist)
        assert row.embedding_mean == pytest.approx(mean, rel=0.02)
        assert row.embedding_std == pytest.approx(deviation, abs=0.02 * mean)
        assert row.trees == len(pd.read_parquet(results / f"trees/{row.corpus}.parquet"))


def test_provenance_accounts_for_inputs_and_trees(study):
    record = json.loads((study[0] / "results/provenance.json").read_text())
    a = record["corpora"]["A"]
    assert (a["read"], a["rejected"], a["trained_on"], list(a["inputs"])) == (
        120,
        0,
        40,
        [STORIES.name, RECIPES.name],
    )
    assert set(pd.read_csv(study[0] / "results/table2.csv").model.dropna()) == {record["model"]}


def test_snakemakes_report_has_the_captions(study):
    snakemake(study[0], "paper", "--report", "all.html")
    assert "placed by t-SNE" in (study[0] / "all.html").read_text()


def test_a_paid_row_is_empty_until_it_is_turned_on(study):
    folder, asked = study
    row = pd.read_csv(folder / "results/table2.csv", index_col="corpus").loc["Paid"]
    assert pd.isna(row.embedding_mean)
    assert "allow_paid=true" in row.status
    assert "input_tokens" in snakemake(folder, "estimate").stdout
    assert all("response_format" in request for request in asked)

    snakemake(folder, "results/table2.csv", "--config", "allow_paid=true", "max_requests=50")
    row = pd.read_csv(folder / "results/table2.csv", index_col="corpus").loc["Paid"]
    assert (row.trees, row.status) == (40, "ok")
