"""A stored file of several parts holds its sentences' hashes and units."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import RECIPES, STORIES, contents

from udshape import UdshapeError, count, read_trees, write_trees
from udshape.formats.parquet import StoredTrees
from udshape.trees import identity, parts, units

OBJECTS = "pattern { V -[obj]-> O }"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Twelve documents, of which the last two are copies."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parts, "WORDS_A_PART", 150)
    sentences = [s for s in STORIES.read_text().strip().split("\n\n") if "newdoc" not in s]
    documents = ["\n\n".join(sentences[5 * n :][:5]) for n in [*range(10), 0, 1]]
    text = "".join(f"# newdoc id = d{n}\n{each}\n\n" for n, each in enumerate(documents))
    Path("a.conllu").write_text(text)
    write_trees("a.conllu", "a.parquet")
    return Path("a.parquet")


def assert_same_answer(ours, theirs, **options):
    ours, theirs = (count({"a": each, "b": RECIPES}, OBJECTS, **options) for each in (ours, theirs))
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    pd.testing.assert_frame_equal(ours.design, theirs.design)


def test_a_request_reads_only_its_columns_and_looks_for_no_copies(stored, monkeypatch):
    expected, columns, read = count("a.conllu", OBJECTS), set(), StoredTrees._read
    monkeypatch.setattr(identity, "_hashes_of", None)
    monkeypatch.setattr(units, "_found", None)
    monkeypatch.setattr(
        StoredTrees, "_read", lambda self, *given: columns.add(given[1]) or read(self, *given)
    )
    found = count(stored, OBJECTS)
    pd.testing.assert_frame_equal(found, expected)
    assert found.units.tolist() == [10] and "10 sentences in copies" in " ".join(found.notes)
    assert {name for name in columns if "index" not in name} == {
        "heads",
        "tags",
        "relations",
        "path",
    }


@pytest.mark.parametrize(
    "options", [{}, {"where": "sent_id=[1-7]$"}, {"documents": "sent_id=.$"}, {"documents": "none"}]
)
def test_options_that_change_the_units_are_heeded(stored, options):
    assert_same_answer(stored, "a.conllu", **options)


def test_two_stored_files_find_their_copies_in_each_other(stored):
    assert_same_answer([stored, stored], ["a.conllu", "a.conllu"])


def test_the_index_is_no_part_of_the_trees(stored):
    assert contents(read_trees(stored)) == contents(read_trees("a.conllu"))
    assert (
        read_trees(stored).sentence_columns.keys() == read_trees("a.conllu").sentence_columns.keys()
    )


def test_a_file_that_another_program_edited_is_not_judged_by_its_old_index(stored):
    table = pq.read_table(stored)
    one = pa.array(["d0"] * 30 + ["d1"] * 30)
    pq.write_table(
        table.set_column(table.schema.get_field_index("document"), "document", one), stored
    )
    assert count(stored, OBJECTS).units.tolist() == [2]


def test_a_file_that_changes_under_a_result_is_not_misread(stored):
    found = count(stored, OBJECTS)
    write_trees(RECIPES, stored, overwrite=True)
    with pytest.raises(UdshapeError, match=r"a\.parquet has changed since it was read"):
        found.table("design")


def test_an_index_that_was_stored_earlier_still_gives_todays_units(tmp_path):
    """If this fails, the hashes or the rules for units have changed: raise `INDEX_VERSION`."""
    earlier = Path(__file__).parents[1] / "data/index-1/trees.parquet"
    assert_same_answer(earlier, read_trees(earlier))
    assert_same_answer(
        [earlier, read_trees(earlier)], read_trees(earlier, earlier), where="sent_id=."
    )
