"""What goes into the page. The tests in tests/slow/report open it."""

import pytest
from helpers import RECIPES, STORIES, TINY, labelled, synthetic
from reports import build, data_of, misparsed, sentence
from scipy.cluster.hierarchy import linkage

import udshape
from udshape.corpora.design import Design
from udshape.report.contents import contents
from udshape.report.writing import write_study_report
from udshape.study.corpus import store_corpus
from udshape.study.runs import Run

LANGUAGES = ("Turkish", "English", "Arabic")
FIGURES = ["distance", "floor", "excess", "excess_low", "excess_high", "p_value", "q_value"]


def made(forests, points=30, **options):
    return contents(Design.of(forests, options), points, {}, ())


@pytest.fixture(scope="module")
def three():
    return {name: labelled(name, 40, seed) for seed, name in enumerate(LANGUAGES)}


def test_figures_and_clusters_are_those_of_matrix(three):
    found, expected = made(three, sample_size=10), udshape.matrix(three, sample_size=10)
    for pair, row in zip(found["pairs"], expected.to_dict("records"), strict=True):
        assert (LANGUAGES[pair["a"]], LANGUAGES[pair["b"]]) == (row["a"], row["b"])
        assert [pair[name] for name in FIGURES] == [row[name] for name in FIGURES]
    first, last = found["clusters"]["joins"]
    merges = linkage(expected.excess, "average")
    assert sorted(first["children"]) == sorted(merges[0, :2])
    assert [first["excess"], last["excess"]] == pytest.approx(merges[:, 2])
    assert first["support"] == expected.support[expected.excess.idxmin()]


def test_constructions_are_the_librarys_and_each_part_names_its_own_method(three):
    options = {"lengths": "matched", "drop_punctuation": True}
    a, b, _ = three.values()
    found = made({"a": a, "b": b}, metric="constructions", **options)
    [pair] = found["pairs"]
    expected = udshape.constructions(a, b, **options)[: len(pair["constructions"])]
    patterns = [found["constructions"][r["construction"]]["pattern"] for r in pair["constructions"]]
    assert patterns == list(expected.pattern)
    lows = [-float("inf") if row["low"] is None else row["low"] for row in pair["constructions"]]
    assert lows == pytest.approx(list(expected.low), rel=1e-5)
    held = {(found["corpora"][s["corpus"]]["name"], s["id"]) for s in found["sentences"]}
    names = {"reference": "a", "other": "b"}
    assert held >= {
        (names[e["corpus"]], e["sentence_id"]) for row in expected.examples for e in row
    }

    methods = pair["methods"] | found["methods"]
    for part in ("distance", "counts", "outliers"):
        assert "Lengths: matched. Punctuation dropped." in methods[part]
    assert methods["distance"].startswith("Metric: constructions,")
    assert methods["outliers"].startswith("Metric: ted,")
    for part in ("map", "measures"):
        assert "Lengths: all." in methods[part]
        assert "constructions" not in methods[part]


def test_a_sample_of_paired_corpora_has_both_versions_of_each_sentence():
    gold = udshape.read_trees(RECIPES)
    found = made({"gold": gold, "parsed": misparsed(gold)[::-1]}, 20, metric="constructions")
    sentences, [pair] = found["sentences"], found["pairs"]
    assert sum(s["point"] is not None for s in sentences) == 20
    assert 2 * len(pair["versions"]) == len(sentences)
    for a, b in pair["versions"]:
        assert (sentences[a]["corpus"], sentences[b]["corpus"]) == (0, 1)
        assert sentences[a]["tree"]["words"] == sentences[b]["tree"]["words"]


def test_every_sentence_is_either_compared_or_skipped_for_a_reason(tmp_path):
    text = sentence("loop", "ab", [2, 1], kind="a") + sentence("stray", "a", [0])
    text += sentence("long", "a" * 300, range(300), kind="a") + sentence("few", "a", [0], kind="c")
    for kind, forest in zip("ab", map(udshape.read_trees, (STORIES, RECIPES)), strict=True):
        for tree, heads in enumerate(forest.to_lists()):
            text += sentence(forest.ids[tree], forest.words[tree].split("\t"), heads, kind=kind)
    text += sentence("short", "a", [0], kind="b")
    (file := tmp_path / "all.conllu").write_text(text)
    options = ["--by", "kind", "--lengths", "2-999", "--sample-size", 10, "--points", 10]
    options += ["--metric", "embedding"]
    found = data_of(build(tmp_path / "r.html", file, *options))
    assert [(row["source"], row["sentences"], row["reason"][:12]) for row in found["skipped"]] == [
        ("all", 1, "No tree: no "),
        ("all", 1, "In no group "),
        ("a", 1, "Over 256 wor"),
        ("c", 1, "The group ha"),
        ("b", 1, "Outside the "),
    ]
    assert found["skipped"][0]["place"] == "all.conllu, line 1"
    assert [corpus["sentences"] for corpus in found["corpora"]] == [61, 61]


def test_two_corpora_that_cannot_be_compared_leave_the_others_a_report():
    forest = synthetic("English", 400)
    corpora = {"all": synthetic("English", 400, 1), "short": forest[forest.lengths < 8]}
    found = made(corpora | {"long": forest[forest.lengths >= 8]}, lengths="matched", sample_size=10)
    assert [(pair["a"], pair["b"]) for pair in found["pairs"]] == [(0, 1), (0, 2)]
    assert found["clusters"] is None
    assert "Only the pairs with the first corpus" in found["remarks"][0]


def test_with_very_many_pairs_the_page_says_what_it_left_undone(three, monkeypatch):
    monkeypatch.setattr("udshape.tasks.matrix._MOST_CHECKED", 2)
    monkeypatch.setattr("udshape.report.details._MOST_EXPLAINED", 2)
    first, _, last = made(three, metric="constructions")["pairs"]
    assert first["constructions"]
    assert (last["explained"], last["constructions"], last["outliers"]) == (False, [], [])
    assert "only those with Turkish are checked" in last["notes"][-1]


def test_the_page_does_not_depend_on_threads(three):
    one, several = (made(three, sample_size=10, threads=threads) for threads in (1, 3))
    assert one == several


def test_a_studys_page_says_what_the_study_set_aside(tmp_path):
    files = [tmp_path / f"{language}.parquet" for language in LANGUAGES[:2]]
    for file in files:
        store_corpus(file, synthetic(file.stem, 100), seed=0, max_words=20)
    run = Run(train_on=["Turkish"], halves=False, K=10, holdout=0, recipe=TINY)
    styles = {"Turkish": ["#123456", "o"]}
    write_study_report(run, files, {"sample_size": 10}, styles, tmp_path / "r.html")
    found = data_of(tmp_path / "r.html")
    assert found["corpora"][0]["colour"] == "#123456"
    for corpus in found["corpora"]:
        skipped = [row["sentences"] for row in found["skipped"] if row["source"] == corpus["name"]]
        assert (corpus["sentences"], sum(skipped)) == (50, 50)
