import io
import json
import pickle

import pandas as pd
import pyarrow as pa
import pytest
from damage import SENTENCES, sample
from other_formats import (
    assert_same,
    found,
    hugging_face_rows,
    json_lines,
    pandas_frame,
    spacyr_frame,
    stanza_words,
    udpipe_frame,
    zipped,
)

from udshape import Forest, UdshapeError
from udshape.formats.json_records import values
from udshape.formats.reading import holds_trees

TABLE = (
    "doc_id,genre,id,form,upos,head,deprel\n"
    "a,blog,1,We,PRON,2,nsubj\n"
    "a,blog,2,sang,VERB,0,root\n"
    "a,blog,3,.,PUNCT,2,punct\n"
    "b,café,1,Go,VERB,0,root\n"
    'b,café,2,",",PUNCT,1,punct\n'
)
HEADER, *ROWS = TABLE.splitlines(keepends=True)
SAVED = {
    "Excel's": "\ufeffsep=;\r\n"
    + TABLE.replace(",", ";").replace('";"', ",").replace("\n", "\r\n"),
    "old Mac line ends": TABLE.replace("\n", "\r").rstrip(),
    "a title and a footer": f"My corpus,,\n\n{TABLE},,,,,,\nExported today\n",
    "blank lines": TABLE.replace("\n", "\n\n"),
    "joined files": "".join([HEADER, *ROWS[:3], "\ufeff", HEADER, *ROWS[3:]]),
    "spaces after commas": TABLE.replace(",", ", ").replace('", "', '","'),
    "names as words": TABLE.replace("doc_id", "Doc ID").replace(",head,", ",Head Token ID ,"),
    "filled in once": TABLE.replace("a,blog,2", ",,2").replace("a,blog,3", ",,3"),
    "empty last cells": TABLE.replace("root\n", "root,,\n"),
    "numbers as floats": TABLE.replace(",2,nsubj", ",2.0,nsubj").replace(",1,p", ",1.00E+00,p"),
    "accents apart": TABLE.replace("é", "e\u0301", 1),
    "a line break in a cell": TABLE.replace("a,blog", 'a,"blog\n"'),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_saved_table_gives_the_result_of_the_clean_one(read, how):
    forest = read(SAVED[how], "x.csv")
    assert (found(forest), forest.rejected) == (found(read(TABLE, "x.csv")), [])
    groups = {name: group.to_lists() for name, group in forest.split("genre").items()}
    assert groups == {"blog": [[2, 0, 2]], "café": [[0, 1]]}


def test_any_column_can_name_the_documents_but_one_that_changes_within_a_sentence(read):
    assert list(read(TABLE, documents="genre=^.").documents) == ["b", "c"]
    assert list(read(TABLE.replace("a,blog,3", "a,news,3")).split("genre")) == ["café"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_table_in_another_encoding_must_name_it(read, encoding):
    with pytest.raises(UdshapeError, match="encoding option"):
        read(TABLE.encode(encoding), "x.csv")
    assert "café" in read(TABLE.encode(encoding), "x.csv", encoding=encoding).split("genre")


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("a,blog,3,.,PUNCT,2\n", "columns"),
        ("a,blog,3,,,PUNCT,2,punct\n", "columns"),
        ("a,blog,3\n", "HEAD is not a number"),
        ("a,blog,3,.,PUNCT,NA,punct\n", "HEAD is not a number: 'NA'"),
        ("a,blog,3,.,PUNCT,3,punct\n", "cycle"),
        ("a,blog,4,.,PUNCT,2,punct\n", "out of sequence"),
    ],
)
def test_a_broken_row_costs_its_own_sentence(read, row, reason):
    forest = read(TABLE.replace(ROWS[2], row), "x.csv")
    assert (forest.to_lists(), forest.lines.tolist()) == ([[0, 1]], [5])
    assert [(r.line, reason in r.reason) for r in forest.rejected] == [(2, True)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda line: line[:-9], "not JSON"),
        (lambda line: line.replace('"do", ', ""), "7 heads, but 6 forms"),
        (lambda line: line.replace('"head": ["4"', '"head": [null'), "HEAD is not a number"),
        (lambda line: '{"text": "Not parsed."}', "no heads"),
    ],
)
def test_so_does_a_broken_line_of_json(read, change, reason):
    first, second, third = sample("hugging_face.jsonl").decode().splitlines()[:3]
    forest = read("\n".join([first, change(second), third]))
    assert list(forest.ids) == ["s0", "s2"]
    assert [(r.line, reason in r.reason) for r in forest.rejected] == [(2, True)]


def test_spacys_numbering_is_understood(read):
    words = "sent_id,i,text,head_i,dep\n0,0,We,1,nsubj\n0,1,sang,1,ROOT\n1,2,Go,2,ROOT\n1,3,!,2,p\n"
    assert read(words).to_lists() == [[2, 0], [0, 1]]
    # Counted from 1, these heads would be a tree too.
    lists = {"words": ["Men", "there", "sang"], "heads": [2, 0, 2], "deps": ["a", "b", "ROOT"]}
    assert read(json.dumps(lists)).to_lists() == [[3, 1, 0]]
    tokens = [
        (0, "We", 1, "nsubj"),
        (1, "sang", 0, "ROOT"),
        (2, "Go", 0, "ROOT"),
        (3, "!", -1, "p"),
    ]
    old = [dict(zip(["id", "orth", "head", "dep"], token, strict=True)) for token in tokens]
    paragraph = {"sentences": [{"tokens": old[:2]}, {"tokens": old[2:]}]}
    assert read(json.dumps([{"paragraphs": [paragraph]}])).to_lists() == [[2, 0], [0, 1]]


def test_a_column_named_id_is_a_key_if_the_words_have_other_numbers(read):
    frame = pd.read_csv(io.StringIO(TABLE)).rename(columns={"id": "token_id", "doc_id": "id"})
    for content in (frame.to_csv(), frame.to_parquet(), frame.to_json()):
        assert list(read(content, documents="id").documents) == ["a", "b"]


def test_tags_numbered_by_another_list_are_not_taken_for_hugging_faces(read):
    row = {"tokens": ["Go", "!"], "upos": [0, 5], "head": [0, 1], "deprel": ["root", "punct"]}
    assert list(read(json.dumps(row)).tags) == ["0\t5"]


def test_a_misspelt_tag_is_pointed_out(read, capsys):
    read(TABLE.replace("VERB", "verb", 1))
    assert "'verb' is counted apart from VERB" in capsys.readouterr().err


def test_each_of_stanzas_documents_is_one(read):
    documents = [[*map(stanza_words, SENTENCES[:2])], [], [stanza_words(SENTENCES[2])]]
    for text in (json.dumps(documents), f"```json\n{json_lines(documents)}```"):
        forest = read(text)
        assert (list(forest.documents), forest.rejected) == (
            [*["document 1"] * 2, "document 2"],
            [],
        )


@pytest.mark.parametrize(
    "make",
    [
        *(udpipe_frame, spacyr_frame, pandas_frame),
        lambda s: pandas_frame(s).set_index(["doc_id", "sent_id"]).astype({"upos": "category"}),
        lambda s: pd.DataFrame(hugging_face_rows(s)),
        lambda s: pa.Table.from_pylist(hugging_face_rows(s)),
        lambda s: pd.DataFrame(
            {"doc_id": one.metadata["doc_id"], "sent_id": one.metadata["sent_id"], **word}
            for one in s
            for word in stanza_words(one)
        ),
    ],
)
def test_a_frame_is_read_like_a_file(make):
    assert_same("frame", Forest.from_frame(make(SENTENCES)), SENTENCES)


def test_a_frame_takes_the_options_and_reports_by_row():
    frame = pd.read_csv(io.StringIO(TABLE.replace(",1,punct", ",0,punct")))
    assert [(r.line, r.reason) for r in Forest.from_frame(frame).rejected] == [
        (4, "more than one root")
    ]
    joined = Forest.from_frame(frame, join_roots=True, documents="genre")
    assert (joined.to_lists()[1], list(joined.documents)) == ([0, 1], ["blog", "café"])
    for wrong, cause in [(frame[:0], "No sentences"), (frame[["id"]], "head"), ("x", "read_trees")]:
        with pytest.raises(UdshapeError, match=cause):
            Forest.from_frame(wrong)


NO_TREES = {
    "no column for its head's number.*'parent'": TABLE.replace("head", "parent"),
    "must hold the numbers": "id,head,text\n1,A headline,Some text.\n",
    "plain text, parse it": pd.DataFrame({"text": ["Some text."]}).to_parquet(),
    "JSON without trees": json_lines([{"id": 1, "text": "Some text."}] * 2),
    "lists in its cells": pd.DataFrame(hugging_face_rows(SENTENCES)).to_csv(),
    "pickle": pickle.dumps([1]),
    "Arrow": b"ARROW1\0\0",
}


@pytest.mark.parametrize("cause", NO_TREES)
def test_what_holds_no_trees_is_refused_by_name(read, tmp_path, cause):
    with pytest.raises(UdshapeError, match=cause):
        read(NO_TREES[cause], "x")
    assert not holds_trees(tmp_path / "x")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TABLE.replace("genre", "HEAD"), "two columns named"),
        (TABLE.replace("b,", "# newdoc id = b\nb,", 1), "line 5: .* comments"),
        (TABLE.replace(",.,", ',".,'), "line 6: a quote here or above is not closed"),
        (HEADER + ROWS[1] * 101_000, "no sentence ends"),
        (sample("stanza.json")[:-30], "cut off"),
        ("[" * 10**4 + "{}" + "]" * 10**4, "nested too deeply"),
        (json.dumps({"text": 10**5 * "a"}), "limit of 100,000 characters"),
        (zipped({"[Content_Types].xml": ""}), "as CSV"),
    ],
    ids=lambda value: value[:12],
)
def test_other_refusals_name_the_cause(read, monkeypatch, content, cause):
    monkeypatch.setattr(values, "MAX_VALUE_CHARACTERS", 10**5)
    with pytest.raises(UdshapeError, match=cause):
        read(content)
