import csv
import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import RECIPES, ROOT, STORIES, conllu, labelled, run

import udshape
from udshape.formats.conllu.writer import write_conllu

BAD = ROOT / "tests/data/conllu-cases/bad_cycle.conllu"


def test_inspect_lists_what_was_rejected(cli):
    code, out, _ = cli("inspect", BAD)
    assert code == 0
    assert "trees: 2, words: 7, rejected: 1" in out
    assert f"{BAD}, line 8: cycle" in out


def test_compare_gives_the_librarys_figures_in_each_format(cli):
    expected = udshape.compare(STORIES, RECIPES)
    shutil.copy(RECIPES, "=1+1.conllu")
    [row] = json.loads(cli("compare", STORIES, "=1+1.conllu", "--json")[1])
    [line] = csv.DictReader(io.StringIO(cli("compare", STORIES, "=1+1.conllu", "--csv")[1]))
    assert (row["corpus"], line["corpus"]) == ("=1+1", "'=1+1")
    for field in ("distance", "floor", "excess", "p_value", "sample_size"):
        assert row[field] == getattr(expected, field) == pytest.approx(float(line[field]), rel=1e-5)
    text = cli("compare", STORIES, RECIPES)[1]
    assert f"{expected.excess:.3f}" in text
    assert row["explanation"]["constructions"][0]["description"] in text


def test_rows_that_are_read_together_share_one_sample_size(cli, tmp_path):
    (tmp_path / "few.conllu").write_text(conllu(*[[0, 1]] * 20))
    rows = json.loads(
        cli("compare", STORIES, RECIPES, "few.conllu", "--json", "--metric", "ted")[1]
    )
    assert [row["sample_size"] for row in rows] == [20, 20]


def test_embed_streams_in_input_order_and_counts_what_it_leaves_out(cli, tmp_path):
    (tmp_path / "long.conllu").write_text(conllu([0] + [1] * 300, [0]))
    code, _, notices = cli("embed", STORIES, BAD, "long.conllu", "-o", "out.parquet")
    table, forest = (
        pd.read_parquet("out.parquet"),
        udshape.read_trees(STORIES, BAD, "long.conllu").up_to(256),
    )
    assert code == 0
    assert table.corpus.tolist() == ["stories"] * 60 + ["bad_cycle"] * 2 + ["long"]
    assert (table.sentence_id.tolist(), table.length.tolist()) == (
        list(forest.ids),
        list(forest.lengths),
    )
    np.testing.assert_allclose(
        np.stack(table.vector), udshape.load_model("common").embed(forest), atol=1e-4
    )
    assert "line 8: cycle" in notices
    assert "over 256 words: 1" in notices


def test_a_trained_model_serves_compare(cli):
    assert (
        cli("train", STORIES, RECIPES, "-o", "m.safetensors", "--epochs", 1, "--width", 16)[0] == 0
    )
    for name in ("English", "Korean"):
        write_conllu(name, labelled(name, 50))
    [row] = json.loads(cli("compare", "English", "Korean", "--model", "m.safetensors", "--json")[1])
    assert row["model"] == udshape.load_model("m.safetensors").hash


def test_plain_text_goes_through_the_parser_named(cli, tmp_path, udpipe_model):
    (tmp_path / "a.txt").write_text("The dog slept in the barn.")
    assert "needs a parser" in cli("embed", "a.txt", "-o", "o.parquet")[0]
    assert (
        cli(
            "embed",
            "a.txt",
            STORIES,
            "-o",
            "o.parquet",
            "--parser",
            "udpipe",
            "--parser-model",
            udpipe_model,
        )[0]
        == 0
    )
    assert pd.read_parquet("o.parquet").corpus.value_counts().to_dict() == {"stories": 60, "a": 1}


def test_each_sentence_is_its_own_nearest_neighbour(cli):
    rows = json.loads(cli("neighbors", STORIES, STORIES, "-k", 2, "--json")[1])
    assert [(row["rank"], row["ted"]) for row in rows[::2]] == [(1, 0)] * 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["embed", STORIES, BAD, "--strict", "-o", "o.parquet"], "line 8: cycle"),
        (["embed", "absent.conllu", "-o", "o.parquet"], "Cannot read absent.conllu"),
        (["embed", STORIES, "-o", STORIES], "also an input"),
        (["compare", STORIES, BAD], "Too few trees"),
        (["compare", "-", "-"], "only once"),
        (["inspect", ROOT / "rules"], "no CoNLL-U files"),
        (["inspect", STORIES, "--encoding", "utf-9"], "Unknown encoding"),
    ],
)
def test_an_error_is_one_message_and_leaves_no_file(cli, tmp_path, arguments, message):
    assert message in cli(*arguments)[0]
    assert not list(tmp_path.iterdir())


def test_standard_input_and_the_exit_status():
    assert "trees: 60" in run("inspect", "-", input=STORIES.read_text()).stdout
    failed = run("inspect", "-", input="", check=False)
    assert (failed.returncode, failed.stderr) == (1, "Error: - has no sentences\n")


def test_a_terminal_without_the_sentences_letters_is_no_error():
    sentence = conllu([0]).replace("w1", "猫")
    done = run(
        "neighbors", "-", STORIES, "--exact", input=sentence, env={"PYTHONIOENCODING": "ascii"}
    )
    assert done.stdout.startswith("1: \\u732b")
