"""A catalogue must answer as the forest of the same trees does, however it is cut and joined."""

import pickle
from itertools import pairwise

import numpy as np
import pytest
from helpers import RECIPES, STORIES, contents
from hypothesis import given, settings
from hypothesis import strategies as st

from udshape import UdshapeError, read_trees
from udshape.trees import parts, shelf
from udshape.trees.catalogue import Catalogue
from udshape.trees.forest import Forest
from udshape.trees.sums import Cells, Sums

FOREST = Forest.concatenate([read_trees(STORIES), read_trees(RECIPES).without_columns("upos")])
PLACES = st.integers(0, len(FOREST) - 1)


@settings(max_examples=20)
@given(st.lists(PLACES, max_size=5), st.lists(PLACES, max_size=30), st.slices(30))
def test_any_choice_from_any_pieces_is_that_of_the_forest(cuts, trees, further):
    bounds = [0, *sorted(cuts), len(FOREST)]
    pieces = [Catalogue.shelved([FOREST[a:b]]) for a, b in pairwise(bounds)]
    chosen = Catalogue.joined(pieces)[np.array(trees, int)][further]
    assert contents(chosen.forest) == contents(FOREST[trees][further])


def test_words_that_went_to_disk_come_back_and_are_pickled_whole(monkeypatch):
    monkeypatch.setattr(shelf, "BYTES_IN_MEMORY", 100)
    monkeypatch.setattr(parts, "WORDS_A_PART", 80)
    catalogue = Catalogue.shelved(FOREST[n : n + 7] for n in range(0, len(FOREST), 7))
    assert len(catalogue.parts) > 10
    assert contents(pickle.loads(pickle.dumps(catalogue)).forest) == contents(FOREST)


def test_a_full_disk_names_the_folder_and_the_remedy(monkeypatch):
    monkeypatch.setattr(shelf, "SpooledTemporaryFile", lambda _: open("/dev/full", "r+b", 0))  # noqa: PTH123, SIM115
    with pytest.raises(UdshapeError, match=r"No space left.*TMPDIR"):
        Catalogue.shelved([FOREST])


@settings(max_examples=30)
@given(st.lists(st.lists(st.tuples(st.integers(0, 3), st.integers(-3, 9))), max_size=5))
def test_sums_of_parts_are_the_sums_of_all(batches):
    sums, expected = Sums(4), np.zeros((4, 13))
    for batch in batches:
        rows, keys = np.array(batch, int).reshape(-1, 2).T
        sums.add(Cells.of(rows, keys))
        np.add.at(expected, (rows, keys + 3), 1)
    table, keys = sums.table()
    assert (keys + 3).tolist() == np.flatnonzero(expected.any(axis=0)).tolist()
    assert (table.toarray() == expected[:, expected.any(axis=0)]).all()
