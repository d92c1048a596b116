import os

import pytest
from helpers import STORIES

from udshape import UdshapeError, read_trees
from udshape.sources.answers import transformers_answers
from udshape.sources.downloads import download_language_model
from udshape.sources.parsers import Spacy
from udshape.sources.settings import TransformersModel
from udshape.trees.heads import why_no_tree


@pytest.mark.skipif(
    "UDSHAPE_SPACY_MODEL" not in os.environ, reason="UDSHAPE_SPACY_MODEL names no model"
)
def test_spacy_keeps_the_words_and_gives_one_tree():
    parser = Spacy(os.environ["UDSHAPE_SPACY_MODEL"])
    assert parser.split("It rained.  We left.") == [["It", "rained", "."], ["We", "left", "."]]
    assert parser.parse(["She", "slept", "in", "the", "barn"]).heads == [2, 0, 2, 5, 3]
    words = "\t".join(read_trees(STORIES).words[:3]).split("\t")
    assert why_no_tree(parser.parse(words).heads) is None


def test_a_small_gpt2_is_seeded_and_marks_what_it_cut_off(tmp_path):
    try:
        download_language_model("distilbert/distilgpt2", tmp_path / "gpt2", "test")
    except UdshapeError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    settings = TransformersModel(
        kind="transformers", model=str(tmp_path / "gpt2"), max_new_tokens=12, batch_size=2
    )
    questions = [("a", "Why is the sky blue?"), ("b", "Who?"), ("c", "Where does the river end?")]
    first, again, other = (
        dict(transformers_answers(settings, questions, seed=s, where="x")) for s in (0, 0, 1)
    )
    assert first == again != other
    assert list(first) == ["a", "b", "c"]
    assert any(reply.cut_off and reply.text.strip() for reply in first.values())
    assert "sky blue?" not in first["a"].text
