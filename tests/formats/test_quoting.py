"""The quotation mark in tables: doubled, bare, or escaped as by R's write.table."""

import csv

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from other_formats import r_table

from udshape import read_trees


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize(
    "text",
    [
        '"No." . . .',
        'He wrote "Dune" 1965 or so',
        'He wrote "Dune" 1965',
        '"Dune",1965,412 pages',
        'Put "none" NA or nothing',
        "It ends in C:\\",
    ],
)
@pytest.mark.parametrize("next_cell", ["text", None, 7, -0.5, True])
def test_an_escaped_quote_is_told_from_a_closing_one(tmp_path, delimiter, text, next_cell):
    rows = [('"Go"', 1, '"', 2), ('"Go"', 2, "Go", 0), (text, 1, "\\", 0), (text, 2, '"', 1)]
    frame = pd.DataFrame(rows, columns=["remark", "token_id", "token", "head_token_id"])
    frame.insert(1, "other", next_cell)
    (tmp_path / "r.txt").write_text(r_table(frame, delimiter, '\\"').replace("True", "TRUE"))
    forest = read_trees(tmp_path / "r.txt")
    assert (forest.to_lists(), forest.rejected) == ([[2, 0], [0, 1]], [])
    assert list(forest.words) == ['"\tGo', '\\\t"']
    assert list(forest.comments["remark"]) == ['"Go"', text]


@settings(max_examples=60)
@given(
    st.lists(st.text('"\\,;\t\na', min_size=1, max_size=3), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_what_pythons_csv_writes_is_read_back(tmp_path_factory, words, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="") as file:
        rows = [(n, word, word, n - 1) for n, word in enumerate(["Go", *words], 1)]
        csv.writer(file, delimiter=delimiter).writerows([("id", "form", "lemma", "head"), *rows])
    forest = read_trees(path)
    assert forest.to_lists() == [list(range(len(rows)))]
    read_back = forest.words[0].split("\t")[1:]
    assert [word.split() for word in read_back] == [word.split() for word in words]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "table",
    [
        'id form head\n1 " 2\n2 Go 0\n3 " 2\n',
        'form id head\n" 1 2\nGo 2 0\n" 3 2\n',
        'id head form\n1 2 "\n2 0 Go\n3 2 "\n',
    ],
)
def test_a_bare_mark_is_a_word(read, table, delimiter):
    assert list(read(table.replace(" ", delimiter), "x.csv").words) == ['"\tGo\t"']
