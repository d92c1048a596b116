"""No figure depends on how a corpus is cut into parts, or on how many cores take them."""

import gzip
import threading
import zipfile
from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import RECIPES, STORIES, contents, labelled
from hypothesis import given
from hypothesis import strategies as st

from udshape import (
    UdshapeError,
    collocations,
    compare,
    constructions,
    count,
    matches,
    parallel,
    profile,
    progress,
    read_trees,
    write_trees,
)
from udshape.corpora import blocks, corpus
from udshape.formats.conllu import lines, reader
from udshape.formats.reading import stream
from udshape.formats.word_tables import frames
from udshape.parallel import in_order
from udshape.queries import matching
from udshape.tasks.counting import rate_tables
from udshape.trees import columns, forest, parts, shelf, sums

OBJECT = "pattern { V -[obj]-> O }"
TASKS = {
    "key": partial(count, request=OBJECT, key=["V.lemma", "height(O)"]),
    "whether": partial(count, request="pattern { V ->> D; D [form=/.*s/] }", whether="V << D"),
    "agreement": partial(count, request="pattern { A -> B; A.upos = B.upos }", per=OBJECT),
    "comment": partial(
        count, request="global { sent_id = /.*[1-5]/ } pattern { V [] }", key="V.frame"
    ),
    "matches": partial(matches, request=OBJECT, columns=["proj_size(O)", "sent_id"], sample=20),
    "profile": lambda corpora: profile(corpora, "english").table("differences"),
    "documents": lambda corpora: profile(corpora),
    "context": partial(matches, request=OBJECT, context=2, comments=True, sort="left"),
    "groups": partial(count, request=OBJECT, by="sent_id=[1-3]$", key="V.upos, sent_id=(.$)"),
    "slot": partial(collocations, request=OBJECT, key="O.lemma"),
    "sketch": partial(collocations, lemma="the"),
    "labels": lambda corpora: constructions(
        *corpora.values(), labels="lemma", size=2, drop_punctuation=True
    ),
    "rare": lambda corpora: constructions(*corpora.values(), rare=True),
    "compare": lambda corpora: compare(*corpora.values()).table().round(12),
    "constructions": lambda corpora: constructions(*corpora.values()),
}


@pytest.fixture
def in_parts(monkeypatch):
    def cut(cores):
        monkeypatch.setattr(parallel, "usable_cores", lambda: cores)
        monkeypatch.setattr(lines, "BLOCK_CHARACTERS", 5000)
        monkeypatch.setattr(reader, "FEWEST_LINES_FOR_A_THREAD", 100)
        monkeypatch.setattr(frames, "CHUNK_TREES", 15)
        monkeypatch.setattr(columns, "ROWS_AT_A_TIME", 7)
        monkeypatch.setattr(shelf, "BYTES_IN_MEMORY", 1000)
        monkeypatch.setattr(sums, "_FEWEST_AT_A_TIME", 50)
        monkeypatch.setattr(parts, "WORDS_A_PART", 150)
        monkeypatch.setattr(forest, "WORDS_AT_A_TIME", 100)

    return cut


@pytest.mark.parametrize("task", TASKS)
def test_one_part_and_many_give_equal_figures_on_one_core_and_three(task, in_parts, tmp_path):
    write_trees(read_trees(RECIPES), stored := tmp_path / "recipes.parquet")
    corpora = {"stories": STORIES, "recipes": tmp_path / "recipes.parquet"}
    whole = TASKS[task](corpora)
    assert len(whole) > 1 or task == "compare"
    for cores in (1, 3):
        in_parts(cores)
        write_trees(read_trees(RECIPES), stored, overwrite=True)
        pd.testing.assert_frame_equal(TASKS[task](corpora), whole, check_exact=True)


def test_documents_and_numbers_go_on_from_part_to_part_in_each_file(in_parts, tmp_path):
    unnamed = "".join(x for x in STORIES.read_text().splitlines(True) if "sent_id" not in x)
    (folder := tmp_path / "files").mkdir()
    with zipfile.ZipFile(tmp_path / "files.zip", "w") as archive:
        for number in range(3):
            archive.writestr(f"{number}.conllu", unnamed)
            (folder / f"{number}.conllu.gz").write_bytes(gzip.compress(unnamed.encode()))
    whole = [contents(read_trees(each)) for each in (folder, archive.filename)]
    assert whole[0]["ids"] == 3 * [str(n + 1) for n in range(len(read_trees(STORIES)))]
    in_parts(3)
    assert [contents(read_trees(each)) for each in (folder, archive.filename)] == whole


def test_the_first_fault_is_told_though_later_files_are_opened_ahead(in_parts, tmp_path):
    (tmp_path / "a.conllu").write_text("Dear reader,\n" * 100)
    (tmp_path / "b.conllu").write_bytes(b"\xff")
    in_parts(3)
    with pytest.raises(UdshapeError, match=r"a\.conllu, line 1: this is not CoNLL-U"):
        read_trees(tmp_path)


def test_the_parts_of_a_corpus_share_one_limit_of_partial_matches(in_parts, monkeypatch):
    n_pairs = int(np.square(read_trees(STORIES).lengths).sum())
    monkeypatch.setattr(matching, "MOST_ROWS", n_pairs // 2)
    monkeypatch.setattr(matching, "MOST_ROWS_A_WORD", 1)
    in_parts(3)
    with pytest.raises(UdshapeError, match="partial matches"):
        count(STORIES, "pattern { A [upos]; B [upos] }")


def test_parts_run_side_by_side_and_only_a_few_ahead():
    both_run, made = threading.Barrier(2, timeout=30), []

    def part(number):
        both_run.wait()
        return number

    results = in_order((made.append(n) or partial(part, n) for n in range(100)), threads=2)
    assert (next(results), len(made)) == (0, 3)
    assert list(results) == list(range(1, 100))


def test_a_comment_straight_after_a_sentence_never_passes_to_the_next(in_parts, tmp_path):
    sentence = "1\tGo\t_\tVERB\t_\t_\t0\troot\t_\t_\n# checked = yes\n\n"
    (path := tmp_path / "a.conllu").write_text(300 * sentence)
    assert not read_trees(path).comments
    in_parts(3)
    assert not read_trees(path).comments


def test_conllu_that_is_converted_in_parts_comes_back_byte_for_byte(in_parts, tmp_path):
    in_parts(3)
    write_trees(STORIES, tmp_path / "a.parquet")
    write_trees(tmp_path / "a.parquet", tmp_path / "a.conllu")
    assert (tmp_path / "a.conllu").read_bytes() == STORIES.read_bytes()


def test_a_corpus_too_large_to_embed_whole_gives_the_same_distance(monkeypatch):
    options = {"metric": "embedding", "sample_size": 20, "trials": 2}
    whole = compare(STORIES, RECIPES, **options)
    monkeypatch.setattr(corpus, "MOST_EMBEDDED", 10)
    sampled = compare(STORIES, RECIPES, **options)
    assert sampled.contrast.first.corpus.vectors is None
    assert (sampled.distance, sampled.p_value) == pytest.approx(
        (whole.distance, whole.p_value), 1e-4
    )


def test_reading_tells_how_much_of_the_files_is_done(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(progress.log, "propagate", True)
    for name in "ab":
        (tmp_path / f"{name}.conllu.gz").write_bytes(gzip.compress(STORIES.read_bytes()))
    with caplog.at_level("INFO", "udshape"):
        list(stream([tmp_path], threads=1))
    assert sorted({*caplog.messages}, reverse=True) == [
        "Reading 2 files: 50%",
        "Reading 2 files: 100%",
    ]


@pytest.mark.parametrize(
    "options", [{}, {"control": "sent_id=[0-4]$|[5-9]$"}, {"pair_by": "newdoc"}]
)
def test_bundles_keep_the_counts_and_the_documents_that_are_told(options, monkeypatch):
    a, b = (labelled(name, 300, per_document=3) for name in ("English", "Japanese"))
    plain = constructions(a, b, size=2, **options)
    assert "bundles" not in plain.methods
    monkeypatch.setattr(blocks, "WORDS_BEFORE_BUNDLES", 100)
    monkeypatch.setattr(blocks, "N_BUNDLES", 50)
    bundled = constructions(a, b, size=2, **options)
    columns = ["count", "reference_count", "rate", "reference_rate"]
    ours, theirs = (each.set_index("pattern").sort_index()[columns] for each in (bundled, plain))
    pd.testing.assert_frame_equal(ours, theirs)
    assert "bundles" in bundled.methods
    assert bundled.conclusion.partition("from")[2] == plain.conclusion.partition("from")[2]
    assert bundled.listed.any()


@pytest.mark.parametrize("options", [{}, {"pair_by": "newdoc"}, {"trend": r"sent_id=\d+$"}])
def test_bundles_change_only_the_tests_of_a_profile(options, monkeypatch):
    corpora = {name: labelled(name, 300, per_document=3) for name in ("English", "Japanese")}
    plain = profile(corpora, **options)
    whole = plain.table("differences")
    monkeypatch.setattr(blocks, "WORDS_BEFORE_BUNDLES", 100)
    monkeypatch.setattr(blocks, "N_BUNDLES", 50)
    monkeypatch.setattr(rate_tables, "_CELLS_OF_A_BATCH", 500)
    bundled = profile(corpora, **options)
    ours = bundled.table("differences")
    kept = ["feature", "count", "total", "rate", "low", "high", "cohens_d", "units"]
    pd.testing.assert_frame_equal(ours.filter(kept), whole.filter(kept))
    pd.testing.assert_frame_equal(bundled.table("units"), plain.table("units"))
    assert not ours.filter(like="_low").equals(whole.filter(like="_low"))
    assert "bundles" in bundled.methods


@given(st.lists(st.integers(0, 3), min_size=1), st.integers(1, 5))
def test_a_bundle_has_units_of_one_stratum_and_at_most_its_size(strata, size):
    found = pd.Series(strata).groupby(blocks.bundles_within(np.array(strata), size))
    assert list(found.groups) == list(range(found.ngroups))
    assert (found.nunique() == 1).all() and found.size().max() <= size
    assert found.ngroups == np.ceil(np.bincount(strata) / size).sum()
