import gzip
import json

import pytest
from damage import assert_trees_or_clear_error, damaged_files
from helpers import ROOT, SHARED, needs_treebanks
from hypothesis import given, settings
from other_formats import (
    WRITERS,
    assert_same,
    by_document,
    sentences_of,
    spacy_document,
    written,
)

from udshape import UdshapeError, read_trees

CASES = ROOT / "tests/data/other-tools"


@pytest.fixture(scope="module")
def ewt():
    with gzip.open(SHARED / "ud/UD_English-EWT/en_ewt-ud-test.conllu.gz") as file:
        return sentences_of(file.read().decode())


@needs_treebanks
@pytest.mark.parametrize("name", WRITERS)
def test_ewt_is_the_same_in_every_format(tmp_path, ewt, name):
    (tmp_path / name).write_bytes(written(name, ewt))
    assert_same(name, read_trees(tmp_path / name), ewt)


@needs_treebanks
def test_ewt_is_the_same_in_a_docbin(tmp_path, ewt):
    spacy = pytest.importorskip("spacy")
    documents = spacy.tokens.DocBin(store_user_data=True)
    for name, sentences in by_document(ewt).items():
        parsed = spacy_document(name, sentences)
        del parsed["_"]
        document = spacy.tokens.Doc(spacy.Vocab()).from_json(parsed)
        document.user_data["doc_id"] = name
        documents.add(document)
    documents.to_disk(tmp_path / "ewt.spacy")
    assert_same("spacy.spacy", read_trees(tmp_path / "ewt.spacy"), ewt)


def test_a_docbin_is_read_unless_it_is_damaged(tmp_path):
    pytest.importorskip("spacy")
    name = "spacy_docbin.spacy"
    forest, expected = read_trees(CASES / name), json.loads((CASES / "expected.json").read_text())
    assert forest.to_lists() == expected[name]["heads"]
    assert [tree.split("\t") for tree in forest.relations] == expected[name]["relations"]
    content = (CASES / name).read_bytes()
    for place in range(0, len(content), 13):
        for damaged in (content[:place], content[:place] + content[place + 1 :]):
            (tmp_path / name).write_bytes(damaged)
            with pytest.raises(UdshapeError, match="damaged"):
                read_trees(tmp_path / name)


@settings(max_examples=600)
@given(damaged_files())
def test_any_damage_gives_trees_or_rejections_or_a_clear_error(tmp_path_factory, file):
    assert_trees_or_clear_error(tmp_path_factory.getbasetemp(), *file)
