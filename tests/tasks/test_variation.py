"""Models of a choice between two forms: against R, and on data that no model fits."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, SHARED, needs_treebanks

import udshape
from benchmarks.variation import known_results
from udshape import UdshapeError

CASES = pd.read_csv(ROOT / "tests/data/r/variation.csv")
R = json.loads((ROOT / "tests/data/r/variation.json").read_text())
REQUEST, EARLY = "pattern { V -[obj]-> O }", "O << V"
PREDICTORS = ["size", "year", "O.upos"]


def cases_of(name="many"):
    return CASES[CASES.set == name].drop(columns="set").reset_index(drop=True)


@pytest.fixture
def written(tmp_path):
    """A sentence for each case, whose object comes first if it is a yes."""

    def write(cases, name="a"):
        lines, document = [], None
        for number, case in cases.iterrows():
            if case.document != document:
                lines.append(f"# newdoc id = {(document := case.document)}")
            lines.append(f"# sent_id = s{number}")
            comments = case.drop(["document", "verb", "tag", "yes"])
            lines += [f"# {key} = {value}" for key, value in comments.items()]
            v, o = (2, 1) if case.yes else (1, 2)
            verb = f"{v}\t{case.verb}\t{case.verb}\tVERB\t_\t_\t0\troot\t_\t_"
            noun = f"{o}\tw{number}\tw{number}\t{case.tag}\t_\t_\t{v}\tobj\t_\t_"
            lines += [*sorted([verb, noun]), ""]
        (file := tmp_path / f"{name}.conllu").write_text("\n".join(lines) + "\n")
        return file

    return write


@pytest.fixture
def model(written):
    return lambda cases, predictors=PREDICTORS, **options: udshape.variation(
        written(cases), REQUEST, EARLY, predictors, **options
    )


@pytest.mark.parametrize("name", ["many", "few"])
def test_a_plain_model_equals_glm_with_clubsandwich(model, name):
    found = model(cases_of(name))
    assert list(found.predictor) == ["(intercept)", "size", "year", "O.upos", "O.upos"]
    assert list(found.level) == ["", "", "", "PRON", "PROPN"]
    for column, expected in R[name]["plain"].items():
        assert list(found[column]) == pytest.approx(expected, rel=1e-5), column


@pytest.mark.parametrize("name", ["many", "few"])
@pytest.mark.parametrize(("kind", "group"), [("verb", "V.lemma"), ("document", "newdoc")])
def test_a_model_with_a_group_is_that_of_glmer(model, name, kind, group):
    cases, expected = cases_of(name), R[name][kind]
    found = model(cases.assign(year=cases.year - 2000), group=group)
    assert (abs(found.log_odds - expected["log_odds"]) / expected["std_error"]).max() < 0.02
    assert found.attrs["group_sd"] == pytest.approx(expected["sd"], abs=0.01)
    intercepts = dict(zip(found.groups.level, found.groups.log_odds, strict=True))
    assert intercepts == pytest.approx(expected["intercepts"], abs=0.01)
    assert (found.std_error / expected["std_error"]).between(0.9, 2).all()


@pytest.mark.parametrize("group", [None, "V.lemma"])
def test_saying_each_thing_again_in_its_document_is_no_more_evidence(model, group):
    cases = cases_of()
    once = model(cases, group=group)
    again = model(cases.loc[cases.index.repeat(4)].reset_index(drop=True), group=group)
    assert again.attrs["matches"] == 4 * len(cases)
    assert (again.std_error / once.std_error).min() > 0.8


def test_scores_come_from_documents_that_the_model_has_not_seen(model):
    cases = cases_of()
    cases["yes"] = cases.document.str[1:].astype(int) % 2
    found = model(cases, "size", group="newdoc")
    share = cases.yes.mean()
    assert found.attrs["baseline"] == pytest.approx(max(share, 1 - share))
    assert found.attrs["auc"] < 0.65 and found.attrs["accuracy"] < 0.7
    assert model(cases_of(), group="V.lemma").attrs["auc"] > model(cases_of()).attrs["auc"] > 0.6


def test_the_exception_to_a_rule_is_the_most_surprising_match(model):
    cases = cases_of()
    cases["yes"] = (cases.tag == "PRON") & (cases.index != (odd := cases.tag.eq("PRON").idxmax()))
    cases.loc[cases.index[cases.tag != "PRON"][::9], "yes"] = True
    first = model(cases, "O.upos").surprising.iloc[0]
    assert (first.sentence, first.whether) == (f"[{cases.verb[odd]}] [w{odd}]", False)
    assert first.probability < 0.05 and first["O.upos"] == "PRON"


def test_rare_levels_are_pooled_and_those_of_one_document_too(model):
    cases = cases_of()
    cases.loc[cases.document == cases.document.mode()[0], "verb"] = "local"
    found, uses = model(cases, "V.lemma", min_matches=20), cases.verb.value_counts()
    assert uses["local"] >= 20
    assert dict(zip(found.level[1:], found.total[1:], strict=True)) == dict(
        uses[uses >= 20].drop("local")
    )
    assert set(found.reference[1:]) == {"(other)"}
    assert "rare levels are pooled" in found.notes[0] and "pooled" in found.methods


def test_too_many_levels_are_pooled_or_refused(model):
    cases = cases_of()
    found = model(cases.assign(verb=[f"v{n % 50}" for n in cases.index]), "V.lemma")
    assert len(found) == 41 and "40 commonest" in found.notes[0]
    with pytest.raises(UdshapeError, match=r"O\.lemma has \d+ levels"):
        model(cases, "O.lemma")


def test_a_missing_label_is_a_level_and_a_missing_number_is_left_out(model):
    cases = cases_of().astype({"size": object})
    cases.loc[10:14, "size"] = "NA"
    cases.loc[cases.tag == "PROPN", "tag"] = "_"
    found = model(cases)
    assert found.attrs["matches"] == len(cases) - 5 and "(none)" in list(found.level)
    assert "Left out: 5 matches without size." in found.notes


@pytest.mark.parametrize("group", [None, "V.lemma"])
@pytest.mark.parametrize(
    ("rule", "named"),
    [
        ("yes == 1 or tag == 'PROPN'", "O.upos=PROPN"),
        ("yes == 1 and tag != 'NOUN'", "O.upos=PRON"),
        ("size > 3", "size"),
        ("tag == 'PRON'", "O.upos=PRON"),
    ],
)
def test_separation_gets_a_finite_answer_and_is_named(model, rule, named, group):
    cases = cases_of()
    found = model(cases.assign(yes=cases.eval(rule)), group=group)
    assert np.isfinite(found[["log_odds", "low", "high", "p_value"]]).all(axis=None)
    assert any("separation" in note and named in note for note in found.notes)
    row = found[found.predictor + ("=" + found.level).str.rstrip("=") == named].iloc[0]
    assert row.separated and 0 < row.low < row.log_odds < 20


@pytest.mark.parametrize(
    ("changes", "predictors", "message"),
    [
        ({"size": 3}, PREDICTORS, "size is constant: it is 3"),
        ({"tag": "NOUN"}, PREDICTORS, "O.upos is constant"),
        ({"twice": lambda c: 2 * c["size"] + 1}, ["size", "twice"], "twice says the same as size"),
        ({}, ["O.upos", "p=O [upos=PRON]"], "p says the same as O.upos"),
        ({"yes": 1}, PREDICTORS, "one form only"),
        ({"yes": lambda c: c.document == "d1"}, PREDICTORS, "Too few documents"),
        ({}, ["corpus"], "needs several corpora"),
        ({}, [], "a predictor or more"),
    ],
)
def test_what_cannot_be_modelled_is_named(model, changes, predictors, message):
    with pytest.raises(UdshapeError, match=message):
        model(cases_of().assign(**changes), predictors)


def test_what_varies_in_one_document_gets_no_test(model):
    cases = cases_of()
    found = model(
        cases.assign(odd=(cases.document == cases.document.mode()[0]) * 1), ["size", "odd"]
    )
    assert list(found.p_value.isna()) == [False, False, True]
    assert "odd, for it rests on one document" in " ".join(found.notes)


def test_groups_that_share_documents_keep_them_whole(model):
    cases = cases_of().assign(speaker=lambda c: np.where(c.index % 3, "ann", "bo"))
    whole, split = model(cases, "speaker"), model(cases, "corpus", by="speaker", against="ann")
    assert split.attrs["units"] == whole.attrs["units"] == 60
    assert list(split.std_error) == pytest.approx(list(whole.std_error))
    assert split.design.sentences.sum() == len(cases)
    assert "formed by speaker" in split.methods and udshape.__version__ in split.methods


def test_two_versions_of_a_text_are_not_twice_the_evidence(written):
    cases = cases_of()
    both = {"a": written(cases), "b": written(cases.assign(size=cases["size"] + 1), "b")}
    one, two = (udshape.variation(each, REQUEST, EARLY, "O.upos") for each in (both["a"], both))
    assert list(two.std_error) == pytest.approx(list(one.std_error))


def test_the_effects_are_said_and_drawn(model, tmp_path):
    found = model(cases_of(), group="V.lemma")
    pronoun = found.set_index("level").log_odds["PRON"]
    assert f"O.upos=PRON ({np.exp(pronoun):.1f} times the odds of NOUN)" in found.conclusion
    assert "No is favoured by a higher size" in found.conclusion
    assert "lean furthest to yes" in repr(found) and "<table>" in found._repr_html_()
    found.save(tmp_path / "a.svg")
    assert "O.upos: PRON, against NOUN" in (tmp_path / "a.svg").read_text()


@needs_treebanks
def test_the_known_results_of_english_appear():
    for name, row in known_results(SHARED / "ud").items():
        assert row.low > 0 and row.q_value < 0.05, name


def test_a_predictor_may_be_the_part_of_a_comment_that_a_pattern_matches(written):
    cases = cases_of()
    kinds = np.where(cases["size"] > cases["size"].median(), "long", "short")
    corpus = written(cases.assign(kind=kinds, source=kinds + "-" + cases.year.astype(str)))
    plain = udshape.variation(corpus, REQUEST, EARLY, ["kind", "year"])
    parts = udshape.variation(corpus, REQUEST, EARLY, ["source=^[a-z]+", r"source=\d{3,4}$"])
    assert parts.level.tolist() == plain.level.tolist()
    assert parts.log_odds.tolist() == plain.log_odds.tolist()
