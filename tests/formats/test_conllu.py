import csv
import gzip
import io
import json
import lzma
from pathlib import Path
from unittest.mock import patch

import conllu as reference_reader
import pytest
from helpers import RECIPES, SHARED, conllu, contents, forests, needs_treebanks
from hypothesis import given, settings
from hypothesis import strategies as st

from udshape import UdshapeError, read_trees
from udshape.formats.conllu import lines
from udshape.formats.conllu.writer import write_conllu
from udshape.formats.reading import holds_trees, stream
from udshape.trees.heads import why_no_tree

CASES = Path(__file__).parents[1] / "data/conllu-cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())
CLEAN = (
    "# sent_id = a, b\n"
    '1\t"\t_\tPUNCT\t_\t_\t2\tpunct\t_\t_\n'
    "2-3\tal\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\t1,5\t_\tNUM\t_\t_\t0\troot\t_\t_\n"
    "3\tél\t_\tDET\t_\t_\t2\tdet\t_\t_\n"
    "3.1\tx\t_\t_\t_\t_\t_\t_\t_\t_\n\n" + conllu([0, 1])
)


@pytest.mark.parametrize("name", EXPECTED)
def test_files_as_users_bring_them(name):
    expected = EXPECTED[name]
    if "refuse" in expected:
        with pytest.raises(UdshapeError, match=f"(?i){expected['refuse']}"):
            read_trees(CASES / name)
        return
    forest = read_trees(CASES / name)
    assert forest.to_lists() == expected["heads"]
    assert [r.line for r in forest.rejected] == [r["line"] for r in expected.get("rejected", [])]
    for found, wanted in zip(forest.rejected, expected.get("rejected", []), strict=True):
        assert found.path == str(CASES / name)
        assert wanted["reason"] in found.reason


def from_spreadsheet(quoting, extra=()):
    rows = [line.split("\t") for line in CLEAN.splitlines()]
    out = io.StringIO()
    csv.writer(out, "excel-tab", quoting=quoting).writerows(
        [*row, *[""] * (10 - len(row)), *extra] for row in rows
    )
    return out.getvalue()


SAVED = {
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "joined files with marks": "\ufeff" + CLEAN.replace("\n\n", "\n\n\ufeff", 1),
    "trailing tabs": CLEAN.replace("\n", "\t\n"),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "extra blank lines": "\n\n" + CLEAN.replace("\n\n", "\n\n\n\n"),
    "no last column": CLEAN.replace("\t_\n", "\n"),
    "a remark on the columns": "# we kept id, form, head, deprel\n" + CLEAN,
    "a comment at the end": CLEAN + "# the end\n",
    "a header row": "id\tform\tlemma\tupos\txpos\tfeats\thead\tdeprel\tdeps\tmisc\n" + CLEAN,
    "a range made a date": CLEAN.replace("2-3", "03-Feb").replace("3.1", "3,1"),
    "a range made a US date": CLEAN.replace("2-3", "2/3/2026"),
    "heads as floats": CLEAN.replace("\t2\tdet", "\t2.0\tdet"),
    "a spreadsheet": from_spreadsheet(csv.QUOTE_MINIMAL),
    "a spreadsheet with notes": from_spreadsheet(csv.QUOTE_MINIMAL, [""]).replace(
        "det\t_\t_\t", "det\t_\t_\tok"
    ),
    "a spreadsheet that quotes all": from_spreadsheet(csv.QUOTE_ALL),
    "gzip without its ending": gzip.compress(CLEAN.encode(), mtime=0),
    "xz without its ending": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_saved_file_gives_the_result_of_the_clean_one(read, how):
    forest = read(SAVED[how])
    assert (forest.to_lists(), forest.rejected) == ([[2, 0, 2], [0, 1]], [])
    assert list(forest.words) == ['"\t1,5\tél', "w1\tw2"]
    assert list(forest.ids) == ["a, b", "2"]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(UdshapeError, match="encoding option"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding).text(0) == '" 1,5 él'


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (conllu([0, 1, 1]).replace("\n3", "\n\n3"), "blank line inside"),
        (conllu([0, 1, 1]).replace("\n3", "\t3"), "columns"),
        (conllu([0, 1, 1]).replace("w2", "w\t2"), "columns"),
        ("# sent_id = lost\n\n", "no words"),
    ],
)
def test_half_a_sentence_is_never_a_tree(read, broken, reason):
    forest = read(conllu([0]) + broken + "# sent_id = last\n" + conllu([2, 0]))
    assert forest.to_lists() == [[0], [2, 0]]
    assert [(r.line, reason in r.reason) for r in forest.rejected] == [(3, True)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (conllu([0] + [1] * 1000), "1,000 words"),
        (conllu([0, 1]).strip("\n").join(["", *["\n"] * 3000]), "blank lines"),
        ("1\tx\n" * 101_000, "blank lines"),
        ("x" * 2_000_000, "1,000,000 characters"),
        (conllu([0, 1]).replace("\t", ";"), "tab-separated"),
        (conllu([0, 1]).encode("utf-16-le"), "UTF-16"),
        (conllu(["_", "_"]), "line 1: HEAD is not a number"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "cut off"),
        ("Just some text.\n", "needs a parser"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(UdshapeError, match=cause):
        read(text)


def test_the_longest_sentence_allowed_is_read_and_strict_is_strict(read):
    assert read(conllu([0] + [1] * 999)).lengths.tolist() == [1000]
    with pytest.raises(UdshapeError, match="line 3: more than one root"):
        read(conllu([0], [0, 0]), strict=True)


@given(forests())
def test_what_is_written_is_read(tmp_path_factory, forest):
    path = tmp_path_factory.getbasetemp() / "written.conllu"
    write_conllu(path, forest)
    assert read_trees(path).to_lists() == forest.to_lists()


def test_a_broken_sentence_does_not_take_the_next_with_it(read):
    forest = read(
        "1\tx\t_\tX\t_\t_\t0\troot\t_\t_\n2\ty\n\n1-2 al _ _ _ _ _ _ _ _\n" + conllu([0, 1])
    )
    assert (forest.to_lists(), len(forest.rejected)) == ([[0, 1]], 1)


SLIPS = st.sampled_from(["", "\t", "\n", "\n\n", "1", "#", "# sent_id = b\n", "\n1-2\t", " ", '"'])


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 3 * len(CLEAN)), st.integers(0, 2), SLIPS), max_size=3))
def test_the_size_of_a_block_changes_nothing(tmp_path_factory, slips):
    text, path = 4 * CLEAN, tmp_path_factory.mktemp("slips") / "x.conllu"
    for place, n_lost, inserted in slips:
        text = text[:place] + inserted + text[place + n_lost :]
    path.write_text("# newdoc\n# genre = a\n" + CLEAN + text, encoding="utf-8")
    whole = contents(read_trees(path))
    with patch.object(lines, "BLOCK_CHARACTERS", 70):
        assert len(list(stream([path]))) > 1
        assert contents(read_trees(path)) == whole


@given(st.integers(0, len(CLEAN)), st.integers(0, 30), st.text('\t\n #"_-.0123', max_size=4))
def test_any_damage_gives_trees_or_a_clear_error(tmp_path_factory, place, n_lost, inserted):
    path = tmp_path_factory.getbasetemp() / "damaged.conllu"
    path.write_text(CLEAN[:place] + inserted + CLEAN[place + n_lost :])
    try:
        assert not any(map(why_no_tree, read_trees(path).to_lists()))
    except UdshapeError as error:
        assert path.name in str(error)


@pytest.mark.parametrize(
    "path",
    [
        RECIPES,
        pytest.param(SHARED / "ud/UD_French-GSD/fr_gsd-ud-test.conllu.gz", marks=needs_treebanks),
    ],
)
def test_the_conllu_library_reads_the_same(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        sentences = [
            s.filter(id=lambda i: isinstance(i, int)) for s in reference_reader.parse_incr(file)
        ]
    forest = read_trees(path)
    assert forest.to_lists() == [[word["head"] for word in words] for words in sentences]
    assert list(forest.words) == ["\t".join(word["form"] for word in words) for words in sentences]


def test_a_treebank_is_known_by_its_contents(tmp_path):
    (tmp_path / "trees.txt").write_text(CLEAN)
    (tmp_path / "prose.txt").write_text("1 Introduction\n")
    assert holds_trees(tmp_path / "trees.txt")
    assert not holds_trees(tmp_path / "prose.txt")


@pytest.mark.parametrize("word", ['"1,5"', '""""', '"a"'])
def test_a_word_keeps_its_own_quotes(read, word):
    assert read(conllu([0, 1]).replace("w1", word)).text(0) == f"{word} w2"


def test_a_lost_line_break_is_not_taken_for_extra_columns(read):
    for glue in ("", "\t"):
        forest = read(conllu([0, 1]).replace("\n2", f"{glue}2") + conllu([2, 0]))
        assert (forest.to_lists(), len(forest.rejected)) == ([[2, 0]], 1)


def test_tags_mark_sentences_and_documents_even_if_they_are_never_closed(read):
    one, two = conllu([0]).strip(), conllu([2, 0]).strip()
    forest = read(f'<text genre="a &amp; b">\n<s>\n{one}\n<s>\n{two}\n<text id=x>\n{one}\n')
    assert (forest.to_lists(), forest.lines.tolist()) == ([[0], [2, 0], [0]], [2, 4, 7])
    assert list(forest.documents) == ["newdoc at line 2", "newdoc at line 2", "x"]
    assert len(forest.split("genre")["a & b"]) == 2


@pytest.mark.parametrize(
    "text", ["1\tGo\tgo\tVB\t0\tROOT\n", "1\t1\tCD\t1\t0\tROOT\n" + "a\ta\tDT\t2\t1\tNMOD\n" * 2]
)
def test_columns_that_fit_no_layout_are_to_be_named(read, text):
    with pytest.raises(UdshapeError, match=r"global\.columns"):
        read(text)


@given(st.lists(st.lists(st.integers(0, 4), min_size=1, max_size=4), min_size=1, max_size=4))
@settings(max_examples=30)
def test_further_roots_hang_on_the_first(tmp_path_factory, sentences):
    path = tmp_path_factory.getbasetemp() / "roots.conllu"
    path.write_text(conllu([0, 0, 0], *sentences))
    joined = [
        [heads.index(0) + 1 if not h and 0 in heads[:i] else h for i, h in enumerate(heads)]
        for heads in sentences
    ]
    trees = [heads for heads in joined if not why_no_tree(heads)]
    assert read_trees(path, join_roots=True).to_lists() == [[0, 1, 1], *trees]
