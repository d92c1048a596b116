import json
import os

import pytest
from helpers import STORIES, conllu

from udshape import read_trees
from udshape.study.entries import Files
from udshape.study.tree_corpora import ingest

QUICK = ["--metric", "constructions", "--no-explain", "--json"]


def test_joining_roots_is_suggested_where_many_sentences_have_several(cli, tmp_path):
    (tmp_path / "many").write_text(conllu([0, 0], [0]))
    (tmp_path / "few").write_text(conllu([0, 0], *[[0]] * 99))
    (tmp_path / "all").write_text(conllu([0, 0]))
    assert "--join-roots" in cli("inspect", "many")[2]
    assert "--join-roots" not in cli("inspect", "few")[2]
    assert "--join-roots" in cli("compare", "all", STORIES)[0]
    assert "trees: 2, words: 3, rejected: 0" in cli("inspect", "many", "--join-roots")[1]
    (tmp_path / "all").write_text(conllu(*[[0, 0]] * 30))
    assert cli("compare", "all", "all", "--join-roots", *QUICK)[0] == 0


def test_a_study_can_join_roots_and_names_what_it_passed_over(tmp_path, capsys):
    (tmp_path / "a.conllu").write_text(conllu([0, 0]))
    (tmp_path / "notes.md").write_text("")
    entry = {"name": "a", "kind": "files", "paths": [str(tmp_path)]}
    assert not Files(**entry).recipe()["join_roots"]
    assert Files(**entry, join_roots=True).recipe()["join_roots"]
    settings = {"splits": None, "encoding": "utf-8", "seed": 0, "max_words": 9, "join_roots": True}
    ingest([tmp_path / "a.conllu"], tmp_path / "t.parquet", named=entry["paths"], **settings)
    assert read_trees(tmp_path / "t.parquet").to_lists() == [[0, 1]]
    assert "passed over: notes.md" in capsys.readouterr().err


@pytest.mark.parametrize("corpus", ["old", "old.conllu", "./old.conllu"])
def test_each_corpus_can_have_its_own_encoding(cli, tmp_path, corpus):
    text = STORIES.read_text().replace("\tthe\t", "\tthé\t")
    (tmp_path / "old.conllu").write_text(text, "cp1252")
    (tmp_path / "new.conllu").write_text(text, "utf-16")
    encodings = ["--encoding", f"{corpus}=cp1252", "--encoding", "utf-16"]
    [row] = json.loads(cli("compare", "new.conllu", "old.conllu", *encodings, *QUICK)[1])
    assert (row["paired"], row["distance"]) == (True, 0)
    assert "did you mean 'old'" in cli("inspect", "old.conllu", "--encoding", "olld=cp1252")[0]


def test_an_empty_argument_is_refused_and_a_name_that_is_not_utf_8_is_not(cli, tmp_path):
    name = os.fsdecode(b"caf\xe9.conllu")
    (tmp_path / name).write_bytes(STORIES.read_bytes())
    assert "empty argument" in cli("compare", STORIES, "")[0]
    assert cli("inspect", name)[1].startswith("caf\\xe9.conllu\n")
    assert json.loads(cli("compare", STORIES, name, *QUICK)[1])[0]["corpus"] == "caf\\xe9"
