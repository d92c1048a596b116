"""Folders, and archives, which are read like them."""

import gzip
import os

import pytest
from helpers import conllu
from other_formats import tarred, zipped

from udshape import UdshapeError, read_trees
from udshape.formats import opening
from udshape.formats.parquet import write_parquet
from udshape.formats.reading import holds_trees

ONE, TWO = conllu([0]).encode(), conllu([0, 1]).encode()
TABLE = b"id,head\n1,2\n2,0\n"


@pytest.fixture(params=["folder", "zip", "tgz"])
def packed(request, tmp_path):
    def pack(files):
        path = tmp_path / f"corpus.{request.param}"
        if request.param == "folder":
            for name, content in files.items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(content)
        else:
            files = {f"top/{name}": content for name, content in files.items()}
            path.write_bytes(zipped(files) if request.param == "zip" else tarred(files, "gz"))
        return path

    return pack


def test_the_usual_papers_of_a_treebank_bring_no_warning(packed, capsys):
    files = dict.fromkeys(["README.md", "LICENSE.txt", "stats.xml"], b"About the treebank")
    assert len(read_trees(packed(files | {"a.conllu": ONE}))) == 1
    assert not capsys.readouterr().err


def test_what_is_passed_over_is_named_and_nothing_counts_twice(packed, capsys):
    files = {
        "old/a.conllu": ONE,
        "t.csv": TABLE,
        "b.cupt.gz": gzip.compress(TWO, mtime=0),
        "README": b"\xff",
    }
    files |= {"a.conllu.gz": gzip.compress(ONE, mtime=0), "a.conllu": ONE, "._a.conllu": b"\xff"}
    assert read_trees(packed(files)).to_lists() == [[0], [0, 1]]
    copies, others = capsys.readouterr().err.replace("top/", "").splitlines()
    assert copies.endswith("as the same corpus again: a.conllu.gz (beside a.conllu)")
    assert others.replace("old/a.conllu", "old/").endswith("passed over: README, old/ and t.csv")


def test_without_conllu_the_other_treebanks_are_read(packed, capsys):
    files = {"a.csv": TABLE, "b.txt": ONE, "about.csv": b"a,b\n1,2\n", "info.json": b'{"n": 1}'}
    files["notes.txt"] = b"1 caf\xe9\n"
    assert read_trees(packed(files)).to_lists() == [[2, 0], [0]]
    assert "about.csv, info.json and notes.txt" in capsys.readouterr().err.replace("top/", "")


def test_a_broken_file_is_named(packed):
    with pytest.raises(UdshapeError, match=r"corpus.*/b\.conllu is not UTF-8"):
        read_trees(packed({"a.conllu": ONE, "b.conllu": b"\xff"}))


def test_texts_are_no_treebank(packed):
    path = packed({"a.txt": b"Some text.\n"})
    with pytest.raises(UdshapeError, match=r"no CoNLL-U files.*a\.txt"):
        read_trees(path)
    assert holds_trees(path) != path.is_dir()  # an archive is never taken for a text


@pytest.mark.parametrize("archive", [zipped, tarred])
@pytest.mark.parametrize(
    "content", [ONE * 5000, gzip.compress(ONE * 5000, mtime=0)], ids=["plain", "gzip"]
)
def test_an_archive_has_a_limit_of_size(read, monkeypatch, archive, content):
    monkeypatch.setattr(opening, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(UdshapeError, match="unpacks to over the limit"):
        read(archive({"a.conllu": content}))


@pytest.mark.parametrize("end", [600, 1024, 1100, 1550])
def test_a_tar_that_is_cut_off_never_passes_for_a_shorter_one(read, end):
    with pytest.raises(UdshapeError, match="cut off"):
        read(tarred({"a.conllu": ONE, "b.conllu": TWO})[:end])


def test_an_empty_argument_is_not_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.conllu").write_bytes(ONE)
    assert len(read_trees(".")) == 1
    with pytest.raises(UdshapeError, match="empty argument"):
        read_trees("")


def test_a_name_that_is_not_utf_8_is_read_and_stored(tmp_path):
    folder = tmp_path / os.fsdecode(b"\xe9")
    folder.mkdir()
    (folder / os.fsdecode(b"caf\xe9.conllu")).write_bytes(ONE)
    write_parquet(tmp_path / "t.parquet", read_trees(folder))
    stored = (tmp_path / "t.parquet").rename(folder / "t.parquet")
    assert list(read_trees(stored).split("file")) == ["caf\\xe9.conllu"]
