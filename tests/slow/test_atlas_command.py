import io
import json

import pandas as pd
from helpers import ROOT, STORIES

import udshape

STORED = ROOT / "tests/data/format-3/atlas.parquet"


def test_the_place_as_text_json_and_a_map(cli, tmp_path):
    assert udshape.atlas(STORIES).conclusion in cli("atlas", STORIES)[1]
    rows = json.loads(cli("atlas", STORIES, "--atlas", STORED, "--json", "-o", "map.svg")[1])
    assert [row["distance"] for row in rows] == sorted(row["distance"] for row in rows)
    assert len(rows) == 3 and "\u2605 stories" in (tmp_path / "map.svg").read_text()
    reasons = pd.read_csv(io.StringIO(cli("atlas", STORIES, "--table", "reasons", "--csv")[1]))
    assert {*reasons.effect} == {"close", "apart"}


def test_a_folders_typology_is_saved_with_its_data(cli, tmp_path):
    cli("typology", "head_final", "verbs", STORIES.parent, "-o", "a.pdf", "-o", "a.csv")
    assert list(pd.read_csv(tmp_path / "a.csv").treebank) == ["recipes", "stories"]
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
