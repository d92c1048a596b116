from dataclasses import replace

import numpy as np
import pytest
from helpers import RECIPES, SHARED, STORIES, needs_treebanks, synthetic

import udshape
from udshape import Forest, UdshapeError
from udshape.analysis.local_shapes import local_shapes
from udshape.analysis.protocols import METRICS


@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_tells_two_grammars_apart_and_not_one_from_itself(metric):
    english, again, korean = (
        synthetic(name, 160, seed, 12) for seed, name in enumerate(["English", "English", "Korean"])
    )
    same, other = (udshape.compare(english, b, metric=metric, trials=4) for b in (again, korean))
    assert (same.sample_size, same.test_sample_size) == (80, 160)
    assert same.p_value > 0.05
    assert other.p_value < 0.02
    assert other.excess > abs(same.excess)
    assert other.excess == pytest.approx(other.distance - other.floor)


def test_the_seed_decides_the_result():
    first, again, other = (udshape.compare(STORIES, RECIPES, seed=seed) for seed in (0, 0, 1))
    assert first == again != other


def test_shared_sentences_go_to_one_side():
    found = udshape.compare(STORIES, STORIES, drop_punctuation=True)
    assert (found.shared_sentences, found.sample_size, found.test_sample_size) == (60, 30, 30)
    assert found.distance > found.floor / 2


def test_a_difference_of_length_alone_is_called_so():
    a, b = synthetic("English", 500), synthetic("English", 900, seed=1)
    longer = b[(b.lengths > 10) | (np.arange(900) % 5 == 0)]
    assert "length explains most" in udshape.compare(a, longer, sample_size=100).length_note
    assert udshape.compare(a, longer, sample_size=100, lengths="matched").p_value > 0.05
    assert not udshape.compare(a, synthetic("Korean", 300), sample_size=100).length_note


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lengths": "40-50"}, "Too few trees"),
        ({"metric": "tedd"}, "did you mean 'ted'"),
        ({"sample_size": 0}, "sample_size"),
        ({"model": "absent"}, "No model"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(UdshapeError, match=message):
        udshape.compare(STORIES, RECIPES, **options)


def test_a_construction_planted_in_a_tenth_comes_out_on_top():
    reference, trees = synthetic("English", 2000), synthetic("English", 2000, seed=1).to_lists()
    for heads in trees[::10]:  # a last phrase whose head has four dependents after it
        heads += [heads.index(0) + 1] + [len(heads) + 1] * 4
    top = local_shapes(reference, Forest.from_heads(trees))[0]
    assert top.description == "4 dependents after, none before"
    assert top.rate > top.reference_rate
    assert "[" in top.examples[0]
    assert local_shapes(reference, synthetic("English", 2000, seed=1)) == []


@needs_treebanks
def test_japanese_is_head_final_against_english():
    why = udshape.explain(
        SHARED / "ud/UD_English-EWT/en_ewt-ud-dev.conllu.gz", SHARED / "ud/UD_Japanese-GSD"
    )
    assert all(shape.before > shape.after for shape in why.overused[:2])
    assert (
        why.statistics["head_final_phrases"] > 50 > why.reference_statistics["head_final_phrases"]
    )


def test_a_broken_tree_is_least_like_the_reference():
    stories = udshape.read_trees(STORIES)
    heads = stories.heads.copy()
    heads[: stories.lengths[0]] = range(stories.lengths[0])
    why = udshape.explain(stories, replace(stories, heads=heads))
    assert [(outlier.sentence_id, outlier.line) for outlier in why.outliers] == [("stories-1", 1)]
