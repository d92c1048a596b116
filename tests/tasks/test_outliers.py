from helpers import RECIPES, STORIES

import udshape
from udshape.tasks.explaining import outliers


def test_ruling_sentences_out_finds_what_a_whole_search_finds(monkeypatch):
    monkeypatch.setattr(outliers, "_FIRST_SEARCHED", 1)
    found = udshape.explain(STORIES, RECIPES, metric="ted").outliers
    monkeypatch.setattr(outliers, "_ONE_IN", 1)
    assert len(found) == outliers.N_OUTLIERS
    assert found == udshape.explain(STORIES, RECIPES, metric="ted").outliers
