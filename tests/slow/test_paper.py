"""Every target at toy size, with real UDPipe and with servers on loopback."""

import json

import pandas as pd
import pytest
from chat_server import chat_server
from helpers import RECIPES, STORIES, serving
from studies import planned, snakemake, write_study

from udshape import read_trees


@pytest.fixture(scope="module")
def study(tmp_path_factory, udpipe_model):
    folder = tmp_path_factory.mktemp("paper")
    texts = [
        " ".join(map(f.text, range(60))).replace(" .", ".")
        for f in map(read_trees, (STORIES, RECIPES))
    ]
    (folder / "notes.txt").write_text("\n\n".join(texts))
    (folder / "answers.jsonl").write_text(
        "".join(json.dumps({"answer": f"# Title\n{t}"}) + "\n" for t in texts)
    )
    qas = [{"id": n, "question": f"Why {n}?"} for n in range(99)]
    squad = json.dumps({"data": [{"paragraphs": [{"qas": qas}]}]}).encode()
    files = {"/udpipe": udpipe_model.read_bytes(), "/squad": squad}

    with (
        chat_server() as (api, asked),
        serving(lambda request: (200, {}, files[request.path])) as url,
    ):
        chat = {"kind": "openai", "model": "m", "base_url": api}
        unlisted = {"in_table2": False}
        models = {"common": ["A", "B"], "far": ["A", "B"], "random": ["A", "Rand-A-CF", "Star"]}
        models |= {"parsers": ["A", "UDPipe", "Chat"], "generators": ["A", "Recorded", "Paid"]}
        models |= {"context_free": ["A", "Rand-A-CF"]}
        write_study(
            folder,
            downloads={name: {"url": f"{url}/{name}"} for name in ("udpipe", "squad")},
            answers_dir=".",
            generated_sentences=40,
            lengths_from=["A"],
            context_free_for=["A"],
            varieties=["A", "Notes"],
            sweeps={"K": [20, 40], "S": [5, 10], "H": [8, 16], "alpha": [0.8]},
            corpora=[
                {"name": "A", "paths": [str(STORIES), str(RECIPES)]},
                {"name": "B", "kind": "synthetic", "grammar": "Turkish"},
                {"name": "Notes", "kind": "text", "paths": "notes.txt", **unlisted},
                {"name": "Star", "kind": "random", "shape": "star"},
                {"name": "UDPipe", "kind": "reparsed", "of": "A", "parser": "udpipe"},
                {"name": "Chat", "kind": "reparsed", "of": "A", "parser": chat, **unlisted},
                {
                    "name": "Recorded",
                    "kind": "generated",
                    "generator": {"kind": "recorded", "file": "answers.jsonl"},
                },
                {"name": "Paid", "kind": "generated", "generator": chat | {"paid": True}},
            ],
            models=[{"name": name, "train_on": corpora} for name, corpora in models.items()]
            + [{"name": "halves", "train_on": ["A"], "halves": True}],
        )
        assert planned(snakemake(folder, "results/figures/figure6.png", "-n")) == {
            ("ingest", "A"),
            ("figure6_data", "figure6"),
            ("figure", "figure6"),
        }
        snakemake(folder, "paper", "results/report.html")
        yield folder, asked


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
