"""Our own files: they round-trip, old ones open, and bad ones are refused."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from helpers import STORIES, contents

from udshape import Forest, UdshapeError, load_model, read_trees
from udshape.formats import parquet, reading
from udshape.formats.embeddings import ShapeDigest, read_embeddings
from udshape.formats.parquet import read_ranks
from udshape.formats.tables import to_csv
from udshape.formats.word_tables import frames
from udshape.models import checkpoints
from udshape.sources.replies import Reply, ReplyStore
from udshape.tasks.embed import embed_to_file

# Written once by format version 1, from the first five stories. Never write them again.
VERSION_1 = Path(__file__).parents[1] / "data/format-1"
READERS = {
    "trees.parquet": read_trees,
    "embeddings.parquet": read_embeddings,
    "model.safetensors": load_model,
}


def test_files_of_format_version_1_open():
    forest = read_trees(VERSION_1 / "trees.parquet")
    assert forest.text(1) == "My aunt keeps bees on the roof of her bakery ."
    stored_table = pd.read_parquet(VERSION_1 / "trees.parquet")
    assert forest.to_lists() == list(map(list, stored_table.heads))
    assert forest.to_lists()[4] == [2, 3, 0, 5, 3, 8, 8, 5, 3]
    for column in ("words", "tags", "relations"):
        assert list(getattr(forest, column)) == list(stored_table[column])
    model, stored = (
        load_model(VERSION_1 / "model.safetensors"),
        read_embeddings(VERSION_1 / "embeddings.parquet"),
    )
    assert (stored.model, stored.shapes) == (model.hash, ShapeDigest().add(forest).hex())
    np.testing.assert_array_equal(stored.keys, forest.sentence_keys())
    np.testing.assert_allclose(model.embed(forest), stored.vectors, atol=1e-4)
    body = {"model": "m", "messages": [{"role": "user", "content": "Why?"}]}
    request = {"endpoint": "http://localhost/v1", "body": body, "attempt": 0}
    assert ReplyStore(VERSION_1 / "replies").get(request) == Reply("Because.")


def test_trees_round_trip_with_what_was_rejected(tmp_path):
    forest = read_trees(STORIES, VERSION_1.parent / "conllu-cases/bad_cycle.conllu")
    parquet.write_parquet(tmp_path / "t.parquet", forest)
    assert contents(read_trees(tmp_path / "t.parquet")) == contents(forest)


def test_trees_of_format_version_2_open():
    forest = read_trees(VERSION_1.with_name("format-2") / "trees.parquet")
    assert forest.to_lists() == [[2, 0], [0], [0, 1]]
    assert list(forest.relations) == ["nsubj\troot", "root", "root\tobl:tmod"]
    assert list(forest.documents) == ["d1", "d1", "d2"]
    assert list(forest.comments["genre"]) == ["news", "news", "blog"]


def test_embedding_in_pieces_gives_the_file_of_the_whole(tmp_path, monkeypatch):
    model = load_model(VERSION_1 / "model.safetensors")
    embed_to_file({"x": [read_trees(STORIES)]}, model, tmp_path / "whole")
    monkeypatch.setattr(frames, "CHUNK_TREES", 7)
    embed_to_file({"x": reading.stream([STORIES])}, model, tmp_path / "pieces")
    whole, pieces = (read_embeddings(tmp_path / name) for name in ("whole", "pieces"))
    assert (pieces.shapes, list(pieces.keys)) == (whole.shapes, list(whole.keys))
    np.testing.assert_allclose(pieces.vectors, whole.vectors, atol=1e-5)


@pytest.mark.parametrize("at_a_time", [1, 12, 1000])
def test_corpora_embedded_together_keep_their_own_rows(tmp_path, monkeypatch, at_a_time):
    monkeypatch.setattr("udshape.tasks.embed.TREES_AT_A_TIME", at_a_time)
    model, forest = load_model(VERSION_1 / "model.safetensors"), read_trees(STORIES)
    corpora = {
        "a": [forest[:5]],
        "b": [forest[5:15], forest[:0], forest[15:20]],
        "c": [forest[20:]],
    }
    assert embed_to_file(corpora, model, tmp_path / "v") == len(forest)
    rows = pq.read_table(tmp_path / "v").to_pydict()
    assert rows["corpus"] == ["a"] * 5 + ["b"] * 15 + ["c"] * (len(forest) - 20)
    assert rows["sentence_id"] == list(forest.ids)
    np.testing.assert_allclose(rows["vector"], model.embed(forest), atol=1e-5)


def end_of_column(path, number):
    column = pq.read_metadata(path).row_group(0).column(number)
    return (column.dictionary_page_offset or column.data_page_offset) + column.total_compressed_size


@pytest.mark.parametrize("name", pq.read_schema(VERSION_1 / "trees.parquet").names)
def test_a_changed_byte_in_any_column_of_trees_is_found_by_its_reader(tmp_path, name):
    stored = VERSION_1 / "trees.parquet"
    data = bytearray(stored.read_bytes())
    data[end_of_column(stored, pq.read_schema(stored).names.index(name)) - 1] ^= 1
    (path := tmp_path / "trees.parquet").write_bytes(data)
    with pytest.raises(UdshapeError, match=r"(?s)is damaged.*delete it"):
        (read_ranks if name == "rank" else read_trees)(path)


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("damage", ["cut off", "a byte changed", "empty"])
def test_a_damaged_file_is_refused_with_a_remedy(tmp_path, name, damage):
    data = bytearray((VERSION_1 / name).read_bytes())
    if damage == "a byte changed":
        if name.endswith("parquet"):
            names = [each for each in pq.read_schema(VERSION_1 / name).names if each != "rank"]
            data[end_of_column(VERSION_1 / name, len(names) - 1) - 1] ^= 1
        else:
            data[-10] ^= 1
    (tmp_path / name).write_bytes({"cut off": data[:-100], "empty": b""}.get(damage, data))
    with pytest.raises(UdshapeError, match=r"(?s)is damaged.*delete it"):
        READERS[name](tmp_path / name)


@pytest.mark.parametrize("name", READERS)
def test_a_newer_format_asks_for_an_upgrade(tmp_path, monkeypatch, name):
    forest, model = read_trees(STORIES), load_model(VERSION_1 / "model.safetensors")
    with monkeypatch.context() as future:
        future.setattr(parquet, "FORMAT_VERSIONS", {"trees": 99, "embeddings": 99})
        future.setattr(checkpoints, "FORMAT_VERSION", 99)
        parquet.write_parquet(tmp_path / "trees.parquet", forest)
        embed_to_file({"x": [forest]}, model, tmp_path / "embeddings.parquet")
        model.save(tmp_path / "model.safetensors")
    with pytest.raises(UdshapeError, match=r"version 99.*Upgrade"):
        READERS[name](tmp_path / name)


@pytest.mark.parametrize("heads", [[0, 3, 2], [0, 9, 1], [0, 0, 1]])
def test_parquet_with_no_tree_never_reaches_a_kernel(tmp_path, heads):
    parquet.write_parquet(
        tmp_path / "t.parquet", Forest.from_arrays(np.int16(heads), np.array([0, 3]), "x")
    )
    with pytest.raises(UdshapeError, match="no tree"):
        read_trees(tmp_path / "t.parquet")


def test_formulas_stay_text_in_a_csv_and_numbers_stay_numbers():
    table = pd.DataFrame(
        {
            "text": ["=1+1", "@x", "-a", 'a "b", c'],
            "excess": [-0.5, 1, 2, 3],
            "n": [1234567, None, 1, 2],
        }
    )
    rows = list(csv.reader(io.StringIO(to_csv(table))))
    assert rows[1] == ["'=1+1", "-0.5", "1234567"]
    assert [row[0] for row in rows[2:]] == ["'@x", "'-a", 'a "b", c']
