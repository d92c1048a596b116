"""Groups, controls, trends, copies and overlaps, on corpora whose answers are known."""

import gzip
import json

import numpy as np
import pytest
from helpers import SHARED, needs_treebanks
from scipy.special import expit

import udshape
from udshape import UdshapeError
from udshape.report.sections import Questions

OBJECTS, EARLY = "pattern { V -[obj]-> O }", "O << V"
BEFORE = "1\t{0}\t_\tPRON\t_\t_\t2\tobj\t_\t_\n2\tsaw\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n"
AFTER = "1\tsaw\t_\tVERB\t_\t_\t0\troot\t_\t_\n2\t{0}\t_\tNOUN\t_\t_\t1\tobj\t_\t_\n\n"


def written(path, documents, of=40):
    """Each document is how many of its objects come first, and its comments."""
    text = "".join(
        f"# newdoc id = {path.stem}{d}\n" * (not s)
        + f"# sent_id = {path.stem}{d}-{s}\n"
        + "".join(f"# {key} = {value}\n" for key, value in comments.items())
        + (BEFORE if s < n else AFTER).format(f"{path.stem}{d}.{s}")
        for d, (n, comments) in enumerate(documents)
        for s in range(of)
    )
    path.write_text(text)
    return path


def in_groups(path, **counts):
    return written(path, [(n, {"genre": genre}) for genre, each in counts.items() for n in each])


@pytest.fixture(scope="module")
def confounded(tmp_path_factory):
    """Objects come first in speech, which is mostly the women's. Within a genre all are alike."""
    sizes = {("f", "speech"): 12, ("f", "news"): 4, ("m", "speech"): 4, ("m", "news"): 12}
    documents = [
        ({"speech": 28, "news": 8}[genre] + d % 4, {"gender": gender, "genre": genre})
        for (gender, genre), n in sizes.items()
        for d in range(n)
    ]
    return written(tmp_path_factory.mktemp("confounded") / "talk.conllu", documents)


@pytest.fixture(scope="module")
def falling(tmp_path_factory):
    """The odds of an early object halve with each century."""
    years = range(1200, 2001, 25)
    documents = [
        (round(200 * expit(np.log(2) * (1400 - year) / 100)), {"year": year}) for year in years
    ]
    return written(tmp_path_factory.mktemp("falling") / "old.conllu", documents, of=200)


def test_groups_are_tested_together_and_then_each_against_the_rest(tmp_path):
    file = in_groups(
        tmp_path / "a.conllu", law=[4, 5, 6] * 2, news=[14, 15, 16] * 2, talk=[24, 25, 26] * 2
    )
    found = udshape.count(file, OBJECTS, EARLY, by="genre")
    assert found.attrs["p_value"] < 0.01 and {*found.reference} == {"the rest"}
    assert list(found.log_ratio) == pytest.approx(np.log2([5 / 20, 1, 25 / 10]))
    assert list(found.q_value < 0.05) == [True, False, True]
    assert "The lowest is law, with 12.5" in found.conclusion
    assert "The highest is talk, with 62.5, or 5.00 times" in found.conclusion
    assert "each against the rest" in found.methods


def test_too_few_documents_are_said_to_be_that(tmp_path):
    file = in_groups(tmp_path / "a.conllu", law=[2, 3, 4], talk=[30, 31, 32])
    for found in (
        udshape.count(file, OBJECTS, EARLY, by="genre"),
        udshape.profile(file, by="genre"),
        udshape.constructions(file, by="genre"),
    ):
        assert "no result could have been significant" in found.conclusion
        assert "at least 4 documents a side" in found.conclusion


def test_an_interval_holds_only_what_is_possible_or_is_empty_with_the_reason(tmp_path):
    file = in_groups(tmp_path / "a.conllu", one=[12], two=[1, 30], three=[0, 2, 40])
    found = udshape.count(file, OBJECTS, EARLY, by="genre")
    rows = found.set_index("corpus")
    assert rows.low[["one", "two"]].isna().all() and {*found.unit} == {"document"}
    assert 0.1 < rows.low["three"] < rows.rate["three"] < rows.high["three"] < 100
    assert any("An interval takes three units" in note for note in found.notes)
    assert udshape.count(file, "pattern { X [upos=PRON] }", by="genre").high.max() < 100


def test_a_control_removes_a_confounder(confounded):
    plain, within = (
        udshape.count(confounded, OBJECTS, EARLY, by="gender", control=control)
        for control in ((), "genre")
    )
    assert plain.p_value[1] < 0.05 and plain.log_ratio[1] < -0.5
    assert within.p_value[1] > 0.9 and within.log_ratio[1] == pytest.approx(0, abs=1e-6)
    assert list(within.rate) == list(plain.rate)
    assert "within each value of genre" in within.methods and "genre" not in plain.methods
    assert {*within.design.control} == {*within.table("units").control} == {"news", "speech"}


def test_profiles_and_constructions_take_a_control(confounded):
    for control, is_found in (((), True), ("genre", False)):
        features = udshape.profile(confounded, by="gender", control=control).differences
        assert (features.q_value < 0.05).any() == is_found
        listed = udshape.constructions(confounded, by="gender", control=control).listed
        assert listed.any() == is_found


def test_pairs_that_hold_many_documents_are_strata(confounded):
    found = udshape.count(confounded, OBJECTS, EARLY, by="gender", pair_by="genre")
    assert found.log_ratio[1] == pytest.approx(0, abs=1e-6) and not found.p_value[1] < 0.05
    assert any("2 pairs" in note for note in found.notes)


def test_a_stratum_with_one_side_is_said_to_take_no_part(tmp_path):
    documents = [(10 + d, {"gender": "fm"[d % 2], "genre": "news"}) for d in range(12)]
    documents += [(30, {"gender": "f", "genre": "speech"})] * 4
    file = written(tmp_path / "a.conllu", documents)
    found = udshape.count(file, OBJECTS, EARLY, by="gender", control="genre")
    assert any(note.startswith("25% of the data") for note in found.notes)


def test_a_trend_has_its_slope_and_its_figure(falling, tmp_path):
    found = udshape.count(falling, OBJECTS, EARLY, trend="year")
    [row] = found.itertuples()
    assert row.slope_low < -0.01 < row.slope_high and row.p_value < 0.001
    assert "falls from 80.0 per 100 matches in 1200" in found.conclusion
    assert "with each century the odds are multiplied by 0.50" in found.conclusion
    assert list(found.table("units").sort_values("x").x) == list(range(1200, 2001, 25))
    found.save(tmp_path / "trend.svg")
    assert "1800" in (tmp_path / "trend.svg").read_text()


def test_profiles_and_constructions_take_a_trend(falling):
    slopes = udshape.profile(falling, trend="year").differences.set_index("feature").slope
    assert slopes["object_before_verb"] == pytest.approx(-0.01, abs=1e-4)
    found = udshape.constructions(falling, trend="year").query("listed").set_index("pattern")
    assert found.slope["PRON <obj VERB"] < 0 < found.slope["VERB >obj NOUN"]


def test_the_figure_of_constructions_has_the_step_of_the_text(falling):
    found = udshape.constructions(falling, trend="year", top=1)
    [axes, *_] = found.figure().axes
    assert "for each century" in axes.get_xlabel()
    assert axes.lines[-1].get_xdata() == pytest.approx([100 * found.query("listed").slope.iloc[0]])


def test_groups_that_are_years_point_to_a_trend(falling):
    assert "--trend" in " ".join(udshape.count(falling, OBJECTS, EARLY, by="year").notes)


def test_a_trend_needs_numbers(confounded):
    with pytest.raises(UdshapeError, match="genre"):
        udshape.count(confounded, OBJECTS, trend="genre")


def test_a_part_is_set_against_the_rest_of_its_whole(tmp_path):
    whole = written(tmp_path / "a.conllu", [(n, {}) for n in [4, 5, 6] * 2 + [19, 20, 21] * 3])
    text = whole.read_text()
    (part := tmp_path / "part.conllu").write_text(text[text.index("# newdoc id = a6") :])
    found = udshape.count({"a": whole, "part": part}, OBJECTS, EARLY)
    assert list(found.rate) == [12.5, 50] and found.log_ratio[1] == pytest.approx(2)
    assert any("compared with the rest of a" in note for note in found.notes)


@needs_treebanks
def test_copies_are_in_no_figure(tmp_path):
    """Some of the reviews are a few words long."""
    dev, test = (next(SHARED.glob(f"ud/UD_English-EWT/*-{s}.conllu.gz")) for s in ("dev", "test"))
    text = gzip.decompress(dev.read_bytes()).decode()
    reviews = text[text.index("# newdoc id = reviews") :]
    again = "".join(reviews.replace("reviews-", f"reviews{n}-") for n in range(6))
    (copied := tmp_path / "copied.conllu").write_text(text + again)
    plain, found = (
        udshape.count({"test": test, "dev": each}, "pattern { X [upos=ADJ] }")
        for each in (dev, copied)
    )
    assert found.equals(plain) and found.units[1] == 318


def test_the_rows_of_a_profile_give_its_rates(tmp_path):
    file = in_groups(tmp_path / "a.conllu", law=[4, 5, 9] * 2, talk=[14, 15, 26] * 2)
    found = udshape.profile(file, by="genre")
    sums = found.table("units").groupby(["feature", "corpus"])[["count", "total"]].sum()
    rows = found.differences.set_index(["feature", "corpus"]).loc[sums.index]
    assert (rows[["count", "total"]] == sums).all(axis=None)
    tested = rows.dropna(subset="cohens_d")
    assert len(tested) and (np.sign(tested.cohens_d) == np.sign(tested.log_ratio)).all()


def test_a_share_rests_on_the_documents_that_have_a_match(tmp_path):
    file = in_groups(tmp_path / "a.conllu", law=[0, 0, 3, 4, 5])
    found = udshape.count(file, OBJECTS, "O < V", key="O.upos")
    assert dict(zip(found.key, found.units, strict=True)) == {"NOUN": 5, "PRON": 3}


def test_a_long_table_shows_its_top_and_says_so(tmp_path):
    found = udshape.count(in_groups(tmp_path / "a.conllu", law=[5] * 10), OBJECTS, key="O.form")
    assert len(found) == 400 and "the commonest 40 of 400 values" in " ".join(str(found).split())
    found.save(tmp_path / "keys.svg")
    assert "the commonest 25 of 400 values" in (tmp_path / "keys.svg").read_text()


def test_an_open_end_is_null_in_json(tmp_path):
    file = in_groups(tmp_path / "a.conllu", law=[0] * 5, talk=[9, 10, 11, 12, 13])
    found = udshape.count(file, OBJECTS, EARLY, by="genre")
    found.save(tmp_path / "r.json")
    row = json.loads((tmp_path / "r.json").read_text())[1]
    assert row["log_ratio_low"] > 0 and row["log_ratio_high"] is None


def _test_file(name):
    return next(SHARED.glob(f"ud/UD_{name}/*-test.conllu*"))


@needs_treebanks
def test_two_languages_differ_though_they_mark_no_documents():
    polish, german = _test_file("Polish-PDB"), _test_file("German-GSD")
    assert udshape.constructions(polish, german).listed.sum() >= 50
    features = udshape.profile({"pl": polish, "de": german}).differences
    assert (features.q_value < 0.05).sum() >= 10
    length = features.query("feature == 'length'").iloc[0]
    assert length.high - length.low < length.rate
    found = udshape.constructions(_test_file("French-GSD"), _test_file("Arabic-PUD"), size=2)
    assert "DET <det NOUN" in {*found.pattern[found.listed]}


def test_pairs_take_no_control_since_they_would_not_hold_it_fixed(confounded):
    with pytest.raises(UdshapeError, match="takes no --control"):
        udshape.count(confounded, OBJECTS, by="gender", pair_by="genre", control="genre")


def test_each_group_has_its_trend_though_one_has_a_single_date(tmp_path, caplog):
    """Only the dates of the news show that the day comes first."""
    documents = [(5 + d, {"genre": "news", "date": f"20/3/{1900 + d}"}) for d in range(6)]
    documents += [(5 + d, {"genre": "law", "date": f"2/3/{1900 + d}"}) for d in range(6)]
    documents += [(5, {"genre": "talk", "date": "2/3/1900"})] * 2
    file = written(tmp_path / "a.conllu", documents)
    found = udshape.count(file, OBJECTS, EARLY, by="genre", trend="date")
    assert list(found.corpus) == ["news", "law"]
    assert found.slope[1] == pytest.approx(found.slope[0], rel=0.01)
    assert "Left out talk" in caplog.text


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_corpus_that_lacks_the_annotation_spoils_no_other_figure(tmp_path):
    files = {}
    for name in ("a", "b", "bare"):
        documents = [(10 + d, {"genre": "xy"[d % 2]}) for d in range(12)]
        file = files[name] = written(tmp_path / f"{name}.conllu", documents)
        if name != "bare":
            file.write_text(file.read_text().replace("PRON\t_\t_", "PRON\t_\tCase=Acc"))
    request = "pattern { X [Case=Acc] }"
    found = udshape.count(files, request, control="genre")
    assert found.p_value[1] > 0.9 and "takes no part" not in " ".join(found.notes)
    found = udshape.count(files, request, against="bare")
    assert "significant" not in found.conclusion and "--against" in " ".join(found.notes)


def test_what_is_too_few_is_named(confounded, falling):
    found = udshape.count(confounded, OBJECTS, EARLY, by="gender", pair_by="genre")
    assert "With 2 pairs" in found.conclusion and "2 values of genre" in str(found)
    found = udshape.count(confounded, OBJECTS, EARLY, by="genre", control="genre")
    assert "No value of the control has two sides" in found.conclusion
    found = udshape.count(falling, OBJECTS, EARLY, trend="year", control="year")
    assert "No value of the control has two values of the trend" in found.conclusion


def test_each_result_says_that_a_control_was_held_fixed(confounded):
    found = udshape.constructions(confounded, by="gender", control="genre")
    assert "within each value of genre" in " ".join(found.notes)
    found = udshape.count(confounded, OBJECTS, EARLY, by="gender", pair_by="genre")
    assert "within the same genre" in found.conclusion and "So " not in found.conclusion


def test_a_trend_that_may_be_chance_neither_rises_nor_falls(tmp_path):
    file = written(tmp_path / "a.conllu", [(10 + d % 3, {"year": 1900 + d}) for d in range(9)])
    found = udshape.count(file, "pattern { X [upos=PRON] }", per=OBJECTS, trend="year")
    assert "rate goes from" in found.conclusion
    assert f"per 100 matches of `{OBJECTS}`" in found.conclusion


def test_the_methods_of_a_trend_name_what_was_done(falling):
    share = udshape.count(falling, OBJECTS, EARLY, trend="year").methods
    assert "logistic" in share and "Poisson" not in share and "mean" not in share
    found = udshape.count(falling, OBJECTS, trend="year", documents=r"year=^\d\d")
    assert "Poisson" in found.methods and "logistic" not in found.methods
    assert "mean of its sentences" in found.methods
    assert "year varies within 8 documents" in " ".join(found.notes)


def test_a_date_predicts_as_a_number_of_years(falling, tmp_path):
    dated = tmp_path / "dated.conllu"
    dated.write_text(falling.read_text().replace("# year = ", "# date = 14 March "))
    found = udshape.variation(dated, OBJECTS, EARLY, "date")
    assert list(found.log_odds[1:]) == pytest.approx([-np.log(2) / 100], rel=0.01)


def test_two_versions_lose_no_sentence_to_a_control(confounded, tmp_path):
    (other := tmp_path / "b.conllu").write_text(confounded.read_text().replace("NOUN", "PROPN"))
    found = udshape.count({"a": confounded, "b": other}, OBJECTS, control=r"sent_id=\d$")
    assert list(found["count"]) == [32 * 40] * 2
    assert "sent_id" not in " ".join([found.conclusion, *found.notes])


def test_the_slopes_of_groups_are_shown_for_one_step(tmp_path):
    documents = [(5 + d, {"genre": "law", "year": 1200 + 100 * d}) for d in range(6)]
    documents += [(5 + d, {"genre": "news", "year": 1900 + 10 * d}) for d in range(6)]
    file = written(tmp_path / "a.conllu", documents)
    shown = str(udshape.count(file, OBJECTS, EARLY, by="genre", trend="year"))
    assert "century" in shown and "decade" not in shown


def test_a_figure_without_findings_does_not_deny_a_difference(tmp_path):
    file = in_groups(tmp_path / "a.conllu", law=[2, 3], talk=[30, 31])
    udshape.constructions(file, by="genre").save(tmp_path / "none.svg")
    assert "is shown to differ" in (tmp_path / "none.svg").read_text()


def test_a_report_takes_the_name_of_a_feature_as_count_does():
    assert Questions.of(["passives", OBJECTS], None).requests == ["passives", OBJECTS]
    with pytest.raises(UdshapeError, match="passives"):
        Questions.of(["pasives"], None)


def test_collocations_take_the_options_that_all_tasks_share(confounded):
    found = udshape.collocations(confounded, OBJECTS, "O.upos", EARLY, by="gender", against="m")
    assert list(found.corpus.unique()) == ["m", "f"]
    found = udshape.collocations(confounded, OBJECTS, "O.upos", EARLY, by="gender", pair_by="genre")
    assert found.documents.max() == 2
