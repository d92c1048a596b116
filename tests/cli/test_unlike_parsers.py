import shlex
import shutil

import pytest
from helpers import RECIPES, STORIES

from udshape import read_trees

NOUNS = "pattern { X[upos=NOUN] }"
EFFECT = "a difference may come from the parsing"


@pytest.fixture
def parsed(cli, udpipe_model, tmp_path):
    """The recipes' text as a.txt, and its parse as a.conllu, by tiny.udpipe."""
    shutil.copy(udpipe_model, tmp_path)
    (tmp_path / "a.txt").write_text("\n\n".join(read_trees(RECIPES).comments["text"][:40]))
    cli("parse", "a.txt", "-o", "a.conllu", "--parser-model", "tiny.udpipe")
    return tmp_path / "a.conllu"


def named_command(notices):
    [line] = [line for line in notices.splitlines() if line.startswith("  udshape parse")]
    return shlex.split(line)[1:]


def test_each_sentence_records_its_parser_in_both_formats(cli, parsed):
    cli("parse", "a.txt", "-o", "a.parquet", "--parser-model", "tiny.udpipe")
    [record] = {*read_trees(parsed).comments["parser"], *read_trees("a.parquet").comments["parser"]}
    assert record.startswith("udpipe model=tiny.udpipe sha256=")
    assert parsed.read_text().count(f"# parser = {record}\n") == len(read_trees(parsed))


@pytest.mark.parametrize("task", [["count", NOUNS], ["profile"], ["constructions"], ["compare"]])
def test_a_parse_beside_a_treebank_gets_a_notice(cli, parsed, task):
    status, _, notices = cli(*task, STORIES, parsed)
    assert not status
    assert "No parser is on record for stories" in notices
    assert notices.count(EFFECT) == 1


@pytest.mark.parametrize(
    ("task", "effect"),
    [
        (["neighbors", "--exact"], "and be missed"),
        (["train", "--epochs", "1", "--width", "8", "-o", "m.safetensors"], "the parsing apart"),
    ],
)
def test_tasks_without_a_test_say_what_it_does_to_them(cli, parsed, task, effect):
    status, _, notices = cli(*task, parsed, STORIES)
    assert not status
    assert effect in notices
    assert named_command(notices)[:3] == ["parse", str(STORIES), "--retokenize"]


def test_typology_notices_a_parse_among_treebanks(cli, parsed, tmp_path):
    (folder := tmp_path / "treebanks").mkdir()
    for file in (STORIES, RECIPES):
        shutil.copy(file, folder)
    asked = ["typology", NOUNS, "pattern { X[upos=VERB] }", folder]
    assert EFFECT not in cli(*asked)[2]
    shutil.copy(parsed, folder)
    assert cli(*asked)[2].count(EFFECT) == 1


@pytest.mark.parametrize("text", [["a.conllu"], ["a.txt", "--parser-model", "tiny.udpipe"]])
def test_the_command_that_is_named_makes_them_alike(cli, parsed, text):
    shutil.copy(STORIES, "my stories.conllu")
    command = named_command(cli("count", NOUNS, "my stories.conllu", *text)[2])
    assert not cli(*command)[0]
    assert list(read_trees(command[-1]).ids) == list(read_trees(STORIES).ids)
    status, _, notices = cli("count", NOUNS, command[-1], *text)
    assert not status
    assert EFFECT not in notices


def test_a_published_model_is_named_by_its_language(cli, parsed, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (models := tmp_path / "udshape/models").mkdir(parents=True)
    shutil.copy("tiny.udpipe", models / "english-ewt-ud-2.5-191206.udpipe")
    command = named_command(cli("count", NOUNS, STORIES, "a.txt", "--language", "English")[2])
    assert command[2:5] == ["--retokenize", "--language", "en"]


def test_models_are_told_apart_by_content_and_not_by_name(cli, parsed, tmp_path):
    model = (tmp_path / "tiny.udpipe").read_bytes()
    (tmp_path / "copy.udpipe").write_bytes(model)
    cli("parse", STORIES, "--retokenize", "-o", "b.conllu", "--parser-model", "copy.udpipe")
    assert EFFECT not in cli("count", NOUNS, parsed, "b.conllu")[2]
    (tmp_path / "tiny.udpipe").write_bytes(model + b"\0")
    cli("parse", "b.conllu", "--retokenize", "-o", "c.conllu", "--parser-model", "tiny.udpipe")
    assert "Each model has its own errors" in cli("count", NOUNS, parsed, "c.conllu")[2]
    assert "source_parser" not in read_trees("c.conllu").comments


def test_a_treebanks_own_words_are_another_way_of_parsing(cli, parsed):
    cli("parse", STORIES, "-o", "b.conllu", "--parser-model", "tiny.udpipe")
    assert "keeping a treebank's division into words" in cli("profile", parsed, "b.conllu")[2]
    assert "all that differs is annotation" in cli("profile", STORIES, "b.conllu")[2]


def test_a_file_of_both_kinds_is_noticed_unless_one_is_filtered_out(cli, parsed, tmp_path):
    (tmp_path / "both.conllu").write_text(STORIES.read_text() + parsed.read_text())
    assert "parsed part of both" in cli("count", NOUNS, "both.conllu")[2]
    assert EFFECT not in cli("count", NOUNS, "both.conllu", "--where", "parser=udpipe")[2]


def test_treebanks_get_no_notice_even_if_one_began_as_a_parse(cli, tmp_path):
    (tmp_path / "b.conllu").write_text("# udpipe_model = english-gum\n" + RECIPES.read_text())
    assert "pars" not in cli("count", NOUNS, STORIES, "b.conllu")[2]
