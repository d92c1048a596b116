"""Documents, comments and labels: how they are read, and that they stay with their trees."""

import gzip

import numpy as np
import pytest
from helpers import SHARED, conllu, contents, forests, needs_treebanks
from hypothesis import given

from udshape import Forest, UdshapeError, read_trees
from udshape.formats.conllu.writer import write_conllu
from udshape.formats.parquet import write_parquet
from udshape.sources.parsers import Parse
from udshape.sources.treebank_words import reparsed
from udshape.trees.punctuation import without_punctuation

ONE = conllu([0, 1])
TEXT = (
    f"# newdoc id = d1\n# meta::genre = news\n# sent_id = a-1\n# who=Ann\n{ONE}"
    f"# sent_id = a-2\n# sent_id was changed\n{ONE.replace('X', 'PUNCT')}"
    f"# newdoc_id = d2\n# meta::genre = blog\n# sent_id = b-1\n{conllu([2, 0, 2])}"
    f"# sent_id b-2\n# who = Bo = Boris\n{ONE.replace('dep', 'obl:tmod')}"
)


@pytest.fixture
def read(tmp_path):
    def read_texts(*texts, **options):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.conllu").write_text(text)
        return read_trees(*(tmp_path / f"{n}.conllu" for n in range(len(texts))), **options)

    return read_texts


def test_a_comment_on_first_sentences_alone_holds_for_the_document(read):
    found = contents(read(TEXT))
    assert found["ids"] == ["a-1", "a-2", "b-1", "b-2"]
    assert found["documents"] == ["d1", "d1", "d2", "d2"]
    assert found["# meta::genre"] == ["news", "news", "blog", "blog"]
    assert found["# who"] == ["Ann", "", "", "Bo = Boris"]


def test_a_document_keeps_its_comments_when_its_first_sentence_is_no_tree(read):
    found = contents(read(TEXT.replace(conllu([2, 0, 2]), conllu([0, 0]))))
    assert found["documents"] == ["d1", "d1", "d2"]
    assert found["# meta::genre"] == ["news", "news", "blog"]


@pytest.mark.parametrize("mark", ["# newdoc\n", "#newdoc \n", "# newdoc\n\n", "# newdoc id =\n"])
def test_documents_need_no_id(read, mark):
    before, first, same, second = read(ONE + mark + 2 * ONE + mark + ONE).documents
    assert before == "" != first == same != second


def test_files_share_only_the_documents_that_the_user_names(read):
    forest = read(TEXT, ONE, TEXT)
    assert forest.documents[4] == ""
    assert len(set(forest.documents)) == 5
    assert len(set(read(TEXT, TEXT, documents="sent_id=^.").documents)) == 2


@pytest.mark.parametrize(
    ("selector", "documents"),
    [
        ("sent_id=[0-9]$", ["1", "2", "1", "2"]),
        ("sent_id=^a", ["a", "a", "", ""]),
        ("who", ["Ann", "Ann", "Ann", "Bo = Boris"]),
        ("none", [f"sentence {n}" for n in range(1, 5)]),
    ],
)
def test_documents_can_be_named(read, selector, documents):
    assert list(read(TEXT, documents=selector).documents) == documents


def test_groups_by_key_and_by_pattern(read):
    def ids(by):
        return {name: list(group.ids) for name, group in read(TEXT).split(by).items()}

    assert ids("meta::genre") == {"news": ["a-1", "a-2"], "blog": ["b-1", "b-2"]}
    assert ids("sent_id=^[a-z]+") == {"a": ["a-1", "a-2"], "b": ["b-1", "b-2"]}
    assert ids("who=^B.") == {"Bo": ["b-2"]}
    for by, message in (("genre", "sent_id, newdoc, meta::genre, who"), ("who=(", "regular")):
        with pytest.raises(UdshapeError, match=message):
            ids(by)


def test_everything_stays_with_its_tree(read, tmp_path):
    forest = read(TEXT)
    whole = contents(forest)
    assert contents(Forest.concatenate([forest[:1], forest[[1, 2]], forest[3]])) == whole
    assert contents(forest[::-1]) == {key: values[::-1] for key, values in whole.items()}
    write_parquet(tmp_path / "t.parquet", forest)
    assert contents(read_trees(tmp_path / "t.parquet")) == whole
    write_conllu(tmp_path / "0.conllu", forest)
    assert contents(read_trees(tmp_path / "0.conllu")) | {"lines": whole["lines"]} == whole

    bare = contents(without_punctuation(forest, "x"))
    assert bare["tags"] == ["X\tX", "PUNCT", "X\tX\tX", "X\tX"]
    parses = [Parse([], forest.to_lists()[0]), "failed", "a cycle", Parse([], forest.to_lists()[3])]
    again, is_tree = reparsed(forest, parses)
    assert is_tree.tolist() == [True, False, False, True]
    for key in ("ids", "documents", "# who", "# meta::genre"):
        assert bare[key] == whole[key]
        assert contents(again)[key] == whole[key][::3]


def test_labels_of_joined_forests_keep_their_names(read):
    a, b = read(ONE.replace("dep", "obj")), read(ONE.replace("dep", "amod"))
    joined = Forest.concatenate([a, Forest.from_heads([[0, 1]]), b])
    assert list(joined.relations) == ["obj\tobj", "", "amod\tamod"]


@given(forests(), forests())
def test_trees_without_words_are_one_sentence_only_if_they_are_equal(a, b):
    same = [x == y for x, y in zip(a.to_lists(), b.to_lists(), strict=False)]
    assert len(np.intersect1d(a.sentence_keys(), b.sentence_keys())) == sum(same)


@needs_treebanks
def test_ewt_has_its_genres_and_documents():
    folder = SHARED / "ud/UD_English-EWT"
    forest = read_trees(folder)
    genres = set(forest.split("sent_id=^[a-z]+"))
    assert genres == {"answers", "email", "newsgroup", "reviews", "weblog"}
    text = b"".join(gzip.decompress(path.read_bytes()) for path in folder.glob("*.gz"))
    assert len(set(forest.documents)) == text.count(b"# newdoc")
