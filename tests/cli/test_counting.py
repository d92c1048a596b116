"""count, matches and profile, and the options that choose their data."""

import io
import json

import pandas as pd
import pytest
from helpers import RECIPES, STORIES

import udshape

NOUNS = "pattern { N [upos=NOUN] }"


@pytest.fixture
def genres(tmp_path):
    """Four genres, of 30 sentences each."""
    sentences = (STORIES.read_text() + RECIPES.read_text()).strip().split("\n\n")
    text = "".join(f"# genre = {'abcd'[n // 30]}\n{each}\n\n" for n, each in enumerate(sentences))
    (tmp_path / "all.conllu").write_text(text)
    return tmp_path / "all.conllu"


def nouns(path):
    return path.read_text().count("\tNOUN\t")


def test_groups_are_kept_merged_and_given_a_reference(cli, genres):
    options = [
        "--by",
        "genre",
        "--merge",
        "told=a,b",
        "--merge",
        "cooked=c,d",
        "--against",
        "told",
        "--json",
    ]
    rows = json.loads(cli("count", NOUNS, genres, *options)[1])
    assert {r["corpus"]: r["count"] for r in rows} == {
        "told": nouns(STORIES),
        "cooked": nouns(RECIPES),
    }
    assert {row["reference"] for row in rows} == {"told"}
    [row] = json.loads(cli("count", NOUNS, genres, "--where", "genre=[cd]", "--json")[1])
    assert row["count"] == nouns(RECIPES)
    assert "told=a,e" in cli("count", NOUNS, genres, "--by", "genre", "--merge", "told=a,e")[0]
    assert "matches no value" in cli("count", NOUNS, genres, "--where", "genre=z")[0]


def test_a_count_is_printed_drawn_and_saved(cli, tmp_path):
    _, out, _ = cli("count", NOUNS, STORIES, RECIPES, "-o", "rates.svg", "-o", "rates.csv")
    assert "per 100 words" in out and "recipes" in (tmp_path / "rates.svg").read_text()
    assert list(pd.read_csv(tmp_path / "rates.csv")["count"]) == [nouns(STORIES), nouns(RECIPES)]


def test_matches_as_text_csv_and_sentences(cli, tmp_path):
    request = 'pattern { N [form="tray"] }'
    assert "[tray]" in cli("matches", request, RECIPES)[1]
    table = pd.read_csv(io.StringIO(cli("matches", request, RECIPES, "--csv")[1]))
    sentences = [s for s in RECIPES.read_text().split("\n\n") if "\ttray\t" in s]
    assert len(table) == len(sentences) > 0
    assert cli("matches", request, RECIPES, "--conllu")[1] == "\n\n".join([*sentences, ""])


def test_a_printed_profile_can_be_used_as_ones_own(cli, tmp_path):
    (tmp_path / "mine.toml").write_text(cli("profile", "--show")[1])
    table = pd.read_csv(io.StringIO(cli("profile", STORIES, RECIPES, "--csv")[1]))
    assert table.depth.tolist() == pytest.approx(
        [udshape.profile(file, tmp_path / "mine.toml").depth[0] for file in (STORIES, RECIPES)],
        abs=1e-4,
    )
    assert "pronoun_subjects" in cli("profile", STORIES, RECIPES, "-o", "features.png")[1]
    assert (tmp_path / "features.png").stat().st_size
