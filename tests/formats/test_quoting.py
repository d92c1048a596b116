"""R's write.table escapes a quotation mark with a backslash, and leaves a backslash as it is."""

import pandas as pd
import pytest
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
