import pytest
from sentences import Sentence, pack_sentences

from udshape.trees.punctuation import without_punctuation


@pytest.mark.parametrize(
    ("word", "tag", "relation", "is_dropped"),
    [
        ("-LRB-", "-LRB-", "dep", True),
        ("``", "``", "dep", True),
        (";", "_", "P", True),
        (",", "Z:-------------", "Coord", True),
        (",", "Z", "Apos", True),
        (".", "_", "AuxK", True),
        ("12", "Z", "spec", False),
        ("$", "$", "NMOD", False),
        ("na", "R", "AuxP", False),
    ],
)
def test_punctuation_is_known_in_other_schemes(capsys, word, tag, relation, is_dropped):
    forest = pack_sentences([Sentence([0, 1], "1", ["Go", word], ["V", tag], ["Pred", relation])])
    assert without_punctuation(forest, "x").to_lists() == [[0] if is_dropped else [0, 1]]
    assert ("x: no punctuation was dropped" in capsys.readouterr().err) != is_dropped
