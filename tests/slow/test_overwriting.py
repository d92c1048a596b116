"""A treebank is replaced only on request, or where nothing is lost."""

import shutil
from pathlib import Path

import pytest
from helpers import RECIPES, STORIES

from udshape import UdshapeError, read_trees, write_trees
from udshape.formats.saving import write_pieces

pytestmark = pytest.mark.usefixtures("cli")
ENDINGS = [".conllu", ".conllu.gz", ".parquet"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_forgotten_name_costs_no_treebank(cli, ending):
    first, second = Path(f"a{ending}"), Path(f"b{ending}")
    cli("convert", STORIES, "-o", first)
    cli("convert", RECIPES, "-o", second)
    before = first.read_bytes()
    assert "--overwrite" in cli("convert", "-o", first, second)[0]
    assert first.read_bytes() == before
    assert cli("convert", "-o", first, second, "--overwrite")[0] == 0
    assert read_trees(first).to_lists() == read_trees(RECIPES).to_lists()


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_same_command_works_again(cli, ending, monkeypatch):
    for source in (STORIES, STORIES, RECIPES):
        shutil.copyfile(source, "in.conllu")
        assert cli("convert", "in.conllu", "-o", f"out{ending}")[0] == 0
    monkeypatch.setenv("XDG_CACHE_HOME", "in.conllu")  # no record can be read or written
    assert cli("convert", "in.conllu", "-o", f"out{ending}")[0] == 0
    assert read_trees(f"out{ending}").to_lists() == read_trees(RECIPES).to_lists()


def test_parse_replaces_its_own_output_until_someone_corrects_it(cli, udpipe_model):
    command = ("parse", "a.txt", "--parser-model", udpipe_model, "-o", "a.conllu")
    for text in ("The dog slept.", "The cat slept."):
        Path("a.txt").write_text(text)
        assert cli(*command)[0] == 0
    corrected = Path("a.conllu").read_text().replace("# text", "# checked = yes\n# text")
    Path("a.conllu").write_text(corrected)
    assert "--overwrite" in cli(*command)[0]
    assert Path("a.conllu").read_text() == corrected


@pytest.mark.parametrize("name", ["t.conllu", "t.parquet"])
def test_python_guards_treebanks_too(name):
    write_trees([[2, 0]], name)
    write_trees([[2, 0]], name)
    with pytest.raises(UdshapeError, match="overwrite=True"):
        write_trees([[0, 1]], name)
    write_trees(STORIES, name, overwrite=True)
    write_trees(read_trees(name)[:3], name, overwrite=True)
    with pytest.raises(UdshapeError, match="overwrite=True"):
        write_trees(read_trees(name)[:2], name)
    assert len(read_trees(name)) == 3


def test_the_refusal_comes_before_the_rest_is_made():
    write_trees(STORIES, "t.parquet")
    pieces = iter([read_trees(RECIPES)] * 3)
    with pytest.raises(UdshapeError, match="would be lost"):
        write_pieces(pieces, "t.parquet", [RECIPES])
    assert len(list(pieces)) == 2
