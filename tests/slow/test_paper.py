"""Every target at toy size."""

import json

import pandas as pd
from studies import snakemake


def test_every_table_and_figure_is_built(study):
    results = study[0] / "results"
    for name in [*(f"figure{n}" for n in (1, *range(3, 14))), "heatmap", "language_tree"]:
        assert len(pd.read_csv(results / f"figures/{name}.csv")) > 1
        assert (results / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (results / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
    assert [len(pd.read_csv(results / f"table{n}.csv")) for n in range(2, 7)] == [6, 6, 9, 5, 2]
    claims = pd.read_csv(results / "reproduction.csv")
    assert set(claims.query("source == 'Table 2'").verdict) == {"not testable"}
    assert "Recorded" in (results / "report.html").read_text()
    assert not list(results.glob("models/far.*"))  # it equals the common model


def test_provenance_accounts_for_inputs_and_trees(study):
    record = json.loads((study[0] / "results/provenance.json").read_text())
    a = record["corpora"]["A"]
    assert (a["read"], a["rejected"], a["trained_on"], list(a["inputs"])) == (
        120,
        0,
        40,
        [str(STORIES), str(RECIPES)],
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
