"""Standard output that is full, closed or a terminal, and file names that are not plain."""

import errno
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import RECIPES, STORIES, conllu, udshape_command

RED = "\x1b[31m"


@pytest.mark.parametrize(
    ("redirection", "message"),
    [
        ("> /dev/full", f"Error: Cannot write to standard output: {os.strerror(errno.ENOSPC)}\n"),
        (">&-", "Error: Cannot write to standard output: it is closed\n"),
        ("", ""),  # a pipe whose reader has gone, as after `| head`
    ],
)
def test_output_that_cannot_be_written_is_no_traceback(redirection, message):
    if "/dev/full" in redirection and not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    reader, writer = os.pipe()
    os.close(reader)
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *udshape_command("--version")]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, message)


def test_csv_is_utf8_in_any_locale(cli, monkeypatch):
    Path("a.conllu").write_bytes(conllu([0]).replace("w1", "é猫").encode())
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "latin-1"))
    assert cli("neighbors", "a.conllu", "a.conllu", "--exact", "--csv")[0] == 0
    assert written.getvalue().decode().endswith(",é猫,é猫\n")


@pytest.mark.parametrize(
    "arguments",
    [
        ["inspect"],
        ["inspect", f"absent{RED}"],
        ["neighbors", STORIES, "--exact"],
        ["neighbors", STORIES, "--exact", "--csv"],
        ["embed", "-o", f"{RED}.parquet"],
        ["matrix", STORIES, "--metric", "constructions"],
    ],
)
def test_escape_codes_do_not_reach_the_terminal(cli, arguments):
    name = f"a{RED}\x9b.conllu"
    text = RECIPES.read_text().replace("\tthe\t", f"\t{RED}the\x07\t") + conllu([2, 1])
    Path(name).write_text(text)
    shown = "".join(map(str, cli(arguments[0], name, *arguments[1:])))
    assert "[31m" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(
    "arguments",
    [
        ["embed", "-o", "\udcff/\udcff.parquet"],
        ["neighbors", STORIES, "--exact", "--csv"],
        ["compare", STORIES, "--metric", "constructions", "--json"],
        ["matrix", STORIES, "--metric", "constructions", "-o", "\udcff.nwk"],
    ],
)
def test_a_file_name_need_not_be_utf8(cli, arguments):
    try:
        shutil.copy(RECIPES, "caf\udce9.conllu")
    except OSError:
        pytest.skip("needs a file system that takes any bytes as a name")
    assert cli(arguments[0], "caf\udce9.conllu", *arguments[1:])[0] == 0


def test_a_file_that_holds_no_embeddings_is_not_called_damaged(cli):
    shutil.copy(STORIES, "x.conllu")
    message = cli("neighbors", RECIPES, STORIES, "--embeddings", "x.conllu")[0]
    assert "x.conllu is not a Parquet file of embeddings" in message
    assert "delete" not in message
    assert Path("x.conllu").read_bytes() == STORIES.read_bytes()


def test_trees_too_long_to_embed_keep_their_table(cli):
    Path("a.conllu").write_text(conllu(*([0] + [1] * n for n in range(260, 280))))
    Path("b.conllu").write_text(conllu(*(range(n) for n in range(260, 280))))
    code, out, _ = cli("compare", "a.conllu", "b.conllu", "--metric", "pq-gram")
    assert code == 0
    assert "Distance from a (metric: pq-gram" in out
    assert "What sets b apart" in out
    assert cli("report", "a.conllu", "b.conllu", "--metric", "pq-gram", "-o", "page.html")[0] == 0
