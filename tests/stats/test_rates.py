import json
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.sparse import csr_array

from udshape.stats.rate_tests import Counts, adaptive_q_values, prior_dispersion
from udshape.stats.rates import compare, compare_groups, rates, units_needed
from udshape.stats.trends import curve, trend

pytestmark = pytest.mark.filterwarnings("error")

R = json.loads((Path(__file__).parents[1] / "data/r/rates.json").read_text())
D = {name: np.array(column) for name, column in R["documents"].items()}
EVENTS, SHARES = (Counts.of(D["count"], D["total"], kind) for kind in ("events", "share"))


def documents(n_units, n_things, seed=0, ratios=1.0, spread=0.5):
    """Unequal documents, each with rates of its own."""
    rng = np.random.default_rng(seed)
    words = rng.lognormal(7, spread, n_units).round()
    own = rng.lognormal(-4.5, 0.6, n_things) * rng.gamma(12, 1 / 12, (n_units, n_things))
    return rng.poisson(words[:, None] * own * ratios), words


def sides(a, b):
    return np.repeat([False, True], [a, b])


def one(counts, totals, kind="events", bounded=False):
    return Counts.of(np.array(counts), np.array(totals), kind, bounded)


def ends(found, name):
    return np.ravel([getattr(found, name), found.low, found.high])


def deviance(x, n, groups):
    x, n = np.bincount(groups, x), np.bincount(groups, n)
    return stats.power_divergence(x, n * x.sum() / n.sum(), lambda_=0).statistic


def test_rates_and_ratios_are_those_of_r():
    assert_allclose(ends(rates(EVENTS, D["other"])[0], "rate"), R["rate"], 1e-6)
    assert_allclose(ends(rates(SHARES, D["other"])[0], "rate"), R["share"], 1e-6)
    assert_allclose(ends(compare(EVENTS, D["other"]), "log_ratio"), R["ratio"], 1e-6)
    within = compare(EVENTS, D["other"], D["genre"])
    assert_allclose(ends(within, "log_ratio"), R["controlled"], 1e-5)
    first_ten = compare(EVENTS.units(np.arange(10)), D["other"][:10])
    assert first_ten.test.p_value == pytest.approx(R["p_of_first_ten"])


def test_trends_are_those_of_clubsandwich():
    assert_allclose(ends(trend(EVENTS, D["year"]), "slope"), R["slope"], 1e-5)
    assert_allclose(ends(trend(EVENTS, D["year"], D["genre"]), "slope"), R["slope_within"], 1e-5)
    assert_allclose(ends(trend(SHARES, D["year"]), "slope"), R["slope_of_share"], 1e-5)
    assert_allclose(curve(EVENTS, D["year"], [1910, 1990])[:, :, 0].T, R["curve"], 1e-5)


def test_the_prior_is_that_of_limma():
    assert_allclose(prior_dispersion(np.array(R["dispersions"]), 8), R["prior"], 1e-3)


def test_each_p_is_within_one_step_of_the_exact_one():
    table, words = documents(9, 12)
    is_other = sides(4, 5)
    found = compare(Counts.of(table, words), is_other).test
    splits = [np.isin(range(9), chosen) for chosen in combinations(range(9), 5)]
    assert (found.permutations, found.smallest_p) == (126, 1 / 126)
    for x, p in zip(table.T, found.p_value, strict=True):
        observed = deviance(x, words, is_other)
        exact = np.mean([deviance(x, words, split) >= observed - 1e-9 for split in splits])
        assert exact - 1 / 126 < p <= exact + 1e-12


def test_pairs_are_swapped_and_their_ratio_is_that_of_the_rates():
    table, words = documents(12, 1, seed=3)
    is_other, x = sides(6, 6), table[:, 0]
    found = compare(Counts.of(table, words), is_other, np.tile(range(6), 2), paired=True)
    swaps = [is_other ^ np.tile(swap, 2) for swap in product([False, True], repeat=6)]
    observed = deviance(x, words, is_other)
    assert found.test.p_value == np.mean([deviance(x, words, s) >= observed - 1e-9 for s in swaps])
    assert found.log_ratio == pytest.approx(np.log2(found.other.rate / found.reference.rate))
    assert found.test.smallest_p == 2 / 64


def test_the_test_that_groups_agree_is_exact():
    table, words = documents(7, 1, seed=1)
    groups, x = np.array([0, 0, 0, 1, 1, 2, 2]), table[:, 0]
    labellings = [g for g in product(range(3), repeat=7) if sorted(g) == list(groups)]
    observed = deviance(x, words, groups)
    exact = np.mean([deviance(x, words, g) >= observed - 1e-9 for g in labellings])
    agreement, _ = compare_groups(Counts.of(table, words), groups)
    assert (agreement.p_value[0], agreement.smallest_p) == pytest.approx((exact, 2 / 210))


def test_a_group_against_the_rest_is_a_comparison_of_two():
    table, words = documents(9, 1, seed=2)
    counts, groups = Counts.of(table, words), np.array(list("aaabbbbbc"))
    _, each = compare_groups(counts, groups)
    for name, found in zip("ab", each, strict=False):
        alone = compare(counts, groups == name)
        assert_allclose(ends(found, "log_ratio"), ends(alone, "log_ratio"))
        assert found.test.p_value == pytest.approx(alone.test.p_value)
    assert np.isfinite(each[2].log_ratio).all()
    assert np.isnan([each[2].test.p_value, each[2].test.q_value, each[2].low]).all()


@pytest.mark.parametrize("one_family", [True, False])
def test_the_one_group_that_differs_is_found(one_family):
    groups, ratios = np.repeat(range(8), 6), np.ones((48, 20))
    ratios[groups == 3, :5] = 4
    counts = Counts.of(*documents(48, 20, ratios=ratios))
    agreement, each = compare_groups(counts, groups, one_family=one_family)
    found = np.array([comparison.test.q_value < 0.05 for comparison in each])
    assert (agreement.q_value[:5] < 0.05).all()
    assert found[3, :5].all()
    assert found.sum() <= 7


@pytest.mark.parametrize("strata", [None, np.arange(40) % 3])
def test_it_does_not_matter_which_group_comes_first(strata):
    table, words = documents(40, 30)
    counts, is_other, back = Counts.of(table, words), sides(20, 20), np.arange(40)[::-1]
    found = compare(counts, is_other, strata)
    swapped = compare(counts.units(back), ~is_other[back], None if strata is None else strata[back])
    assert_allclose(swapped.test.p_value, found.test.p_value)
    assert_allclose(swapped.test.q_value, found.test.q_value)
    assert_allclose([swapped.log_ratio, swapped.low], [-found.log_ratio, -found.high], atol=1e-9)


def test_versions_that_are_identical_or_nearly():
    table, words = documents(30, 20)
    changed = table.copy()
    changed[:12, 0] += 1
    changed[:3, 1] += 1
    pairs, is_other = np.tile(range(30), 2), sides(30, 30)
    same, nearly = (
        compare(Counts.of(np.r_[table, other], np.tile(words, 2)), is_other, pairs, paired=True)
        for other in (table, changed)
    )
    assert (same.test.p_value == 1).all()
    assert (same.log_ratio == 0).all()
    assert ((same.low < 0) & (same.high > 0) & (same.high < 0.05)).all()
    assert_array_equal(np.flatnonzero(nearly.test.q_value < 0.05), [0])
    assert nearly.test.p_value[1] == pytest.approx(1 / 4, abs=0.03)  # a sign test of three
    assert nearly.low[0] > 0


def test_a_version_against_the_rest_counts_each_document_once():
    table, words = documents(20, 5)
    changed = table + np.random.default_rng(0).poisson(1, table.shape)
    three = Counts.of(np.r_[table, table, changed], np.tile(words, 3))
    pairs = np.tile(range(20), 3)
    _, each = compare_groups(three, np.repeat(range(3), 20), pairs, paired=True)
    two = compare(three.units(np.arange(20, 60)), sides(20, 20), pairs[20:], paired=True)
    assert_allclose(ends(each[2], "log_ratio"), ends(two, "log_ratio"))
    # Each document's change, as a paired t test sees it.
    shares = changed / changed.sum(axis=0) - table / table.sum(axis=0)
    margin = stats.t.ppf(0.975, 19) * 20 * stats.sem(shares) / np.log(2)
    assert_allclose((two.high - two.low) / 2, margin, 0.15)


def test_totals_of_their_own_and_mixed_kinds_give_what_each_thing_gives_alone():
    totals, _ = documents(10, 3, ratios=5)
    totals[2, 1] = totals[7, 2] = 0
    table, kinds = np.random.default_rng(0).binomial(totals, 0.4), ["events", "share", "mean"]
    is_other, x = sides(5, 5), np.arange(10)
    counts = Counts.of(csr_array(table), csr_array(totals), kinds)
    together, slopes = compare(counts, is_other), trend(counts, x).slope
    for thing, kind in enumerate(kinds):
        single = Counts.of(table[:, thing], totals[:, thing], kind)
        alone = compare(single, is_other)
        assert_allclose(ends(together, "log_ratio")[thing::3], ends(alone, "log_ratio"))
        assert_allclose(ends(together.other, "rate")[thing::3], ends(alone.other, "rate"))
        assert together.test.p_value[thing] == pytest.approx(alone.test.p_value[0], abs=0.06)
        assert slopes[thing] == pytest.approx(trend(single, x).slope[0])


def test_what_lives_in_one_document_is_not_tested():
    counts = one([200, 1, 0, 0, 1, 0, 0, 0, 0, 0], [300] * 5 + [3000] * 5)
    assert np.isnan(compare(counts, sides(5, 5)).test.p_value)
    assert np.isnan(trend(counts, np.arange(10)).test.p_value)


def test_a_side_with_none_has_an_interval_with_one_finite_end():
    counts = one([0] * 5 + [9, 12, 8, 11, 10], [100] * 10)
    found = compare(counts, sides(5, 5))
    assert found.log_ratio == pytest.approx(np.log2(50.5 / 0.5)) and found.high == np.inf
    assert found.low == pytest.approx(np.log2(50 / stats.t.ppf(0.975, 8) ** 2))
    assert found.test.p_value == 2 / 252
    assert found.reference.low == 0 < found.reference.high
    within = compare(counts, sides(5, 5), np.arange(10) % 2)
    assert (within.log_ratio, within.low, within.high) == (found.log_ratio, found.low, found.high)
    assert np.isnan(compare(one([0] * 10, [100] * 10), sides(5, 5)).log_ratio)


@pytest.mark.parametrize("totals", [[130], [60, 70], [60, 70, 0], [5000, 60, 70]])
def test_too_few_units_give_no_interval(totals):
    [found] = rates(one(np.array(totals) // 3, totals, "share"))
    assert found.rate == pytest.approx(1 / 3, abs=0.01)
    assert np.isnan([found.low, found.high]).all()


def test_intervals_hold_the_rate_and_only_what_is_possible():
    rng = np.random.default_rng(0)
    totals = rng.integers(5, 12, (4, 500))
    table = rng.binomial(totals, rng.beta(0.3, 0.3, totals.shape) ** rng.lognormal(0, 3, 500))
    for kind, bounded in (("share", False), ("events", True)):
        [found] = rates(Counts.of(table, totals, kind, bounded))
        assert (np.diff([0 * found.low, found.low, found.rate, found.high], axis=0) >= 0).all()
        assert found.high.max() == 1
    rising = one([1, 10, 30, 70, 90] * 3, [100] * 15, bounded=True)
    assert curve(rising, np.arange(15) % 5, [4]).max() == 1


def test_units_that_agree_by_chance_are_no_better_than_independent_words():
    [found] = rates(one([2, 2, 2], [100] * 3))
    assert found.low < 0.01 < 0.04 < found.high


def test_intervals_cover_and_narrow_with_more_documents():
    rng, widths = np.random.default_rng(0), []
    for n in (4, 6, 10, 30):
        words = rng.lognormal(7, 1, (n, 4000)).round()
        table = rng.poisson(words * 0.05 * rng.gamma(10, 0.1, words.shape))
        [found] = rates(Counts.of(table, words))
        assert np.mean(~((found.low > 0.05) | (found.high < 0.05))) > 0.935
        widths.append(np.nanmean(found.high - found.low))
    assert (np.diff(widths) < 0).all()


def test_five_documents_a_side_find_differences_and_few_false_ones():
    ratios, true, false = np.ones((10, 300)), 0, 0
    ratios[5:, :45] = 0.3
    for seed in range(20):
        found = compare(Counts.of(*documents(10, 300, seed, ratios)), sides(5, 5)).test.q_value
        true, false = true + (found[:45] < 0.05).sum(), false + (found[45:] < 0.05).sum()
    assert true / 20 > 18
    assert false / (true + false) < 0.08


def test_four_blocks_a_side_tell_two_languages_apart():
    ratios = np.ones((8, 200))
    ratios[4:] = np.random.default_rng(0).lognormal(0, 2, 200)
    found = compare(Counts.of(*documents(8, 200, ratios=ratios)), sides(4, 4)).test
    assert (found.q_value < 0.05).sum() > 100
    assert found.smallest_p == pytest.approx(2 / 70)


def test_no_q_is_under_its_p_or_the_overall_p():
    for seed in range(10):
        found = compare(Counts.of(*documents(12, 50, seed)), sides(6, 6)).test
        assert not (found.q_value < np.maximum(found.p_value, found.overall_p)).any()


def test_q_is_benjamini_and_hochbergs_times_the_share_that_do_not_differ():
    p = np.r_[np.linspace(0.001, 0.02, 15), 0.3, 0.4, 0.6, 0.9, 0.95]
    expected = np.maximum(stats.false_discovery_control(p) * 4 / 10, p)
    assert_allclose(adaptive_q_values(np.r_[p, np.nan]), np.r_[expected, np.nan])


def test_units_needed_are_the_fewest_that_can_be_significant():
    for paired in (False, True):
        needed = units_needed(paired=paired)
        for n in (needed - 1, needed):
            counts = one([10] * n + [90] * n, [100] * 2 * n)
            pairs = np.tile(range(n), 2) if paired else None
            found = compare(counts, sides(n, n), pairs, paired=paired).test
            assert found.p_value == pytest.approx(found.smallest_p)
            assert (found.smallest_p < 0.05) == (n == needed)


def test_a_control_removes_a_confounder_and_keeps_a_difference():
    genre, is_other = (
        np.repeat([0, 1, 2], [20, 20, 4]),
        np.repeat([0, 1, 0, 1, 0], [16, 4, 4, 16, 4]),
    )
    ratios = np.where(genre == 1, 3.0, 1)[:, None] * np.ones(40)
    ratios[is_other == 1, :4] *= 3
    table, words = documents(44, 40, ratios=ratios)
    plain, within = (compare(Counts.of(table, words), is_other, s) for s in (None, genre))
    assert (plain.test.q_value[4:] < 0.05).mean() > 0.5
    assert (within.test.q_value[:4] < 0.05).all()
    assert (within.test.q_value[4:] < 0.05).sum() <= 1
    assert within.log_ratio[4:].mean() == pytest.approx(0, abs=0.1)
    assert (plain.unused, within.unused) == pytest.approx((0, words[40:].sum() / words.sum()))


def test_a_control_that_is_the_group_leaves_nothing():
    counts, is_other = Counts.of(*documents(10, 3)), sides(5, 5)
    found, slope = compare(counts, is_other, is_other), trend(counts, is_other, is_other)
    assert found.unused == slope.unused == found.test.smallest_p == 1
    assert np.isnan([found.log_ratio, found.test.p_value, slope.slope, slope.test.p_value]).all()


def test_a_trend_is_found_and_a_trend_between_strata_is_none_within_them():
    x = np.arange(30.0)
    ratios = np.ones((30, 40))
    ratios[:, :4] = 2 ** (-x[:, None] / 8)
    ratios[15:, 4:] = 3
    counts = Counts.of(*documents(30, 40, ratios=10 * ratios))
    plain, within = trend(counts, x), trend(counts, x, x >= 15)
    assert (plain.test.q_value < 0.05).all()
    assert (within.test.p_value[:4] < 0.05).all()
    assert (within.test.q_value[4:] < 0.05).sum() <= 1
    assert within.slope[:4].mean() == pytest.approx(-1 / 8, abs=0.02)


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="do not fit"):
        one([1, 2], [3, 4, 5])
    with pytest.raises(ValueError, match="0 or more"):
        one([1, np.nan], [3, 4])
    with pytest.raises(ValueError, match="needs a unit"):
        compare(one([1, 2], [3, 4]), [True, True])
    with pytest.raises(ValueError, match="needs a number"):
        trend(one([1, 2], [3, 4]), [1900, np.nan])


def test_a_lone_difference_among_many_things_is_found():
    ratios = np.ones((40, 1500))
    ratios[20:, 0] = 3
    found = compare(Counts.of(*documents(40, 1500, ratios=ratios)), sides(20, 20)).test
    assert found.q_value[0] < 0.05


def test_no_group_is_a_finding_unless_the_groups_differ_at_all():
    counts = Counts.of(*documents(24, 20))
    agreement, each = compare_groups(counts, np.arange(24) % 4)
    for found in each:
        assert not (found.test.q_value < np.maximum(agreement.p_value, agreement.overall_p)).any()


def test_a_thing_that_never_varies_within_groups_leaves_the_prior_some_weight():
    table, _ = documents(10, 30, spread=0)
    steady, words = np.repeat([10, 40], 5), np.full(10, 1000)
    found = compare(Counts.of(np.c_[table, steady], words), sides(5, 5)).test
    # With a prior of no weight, its F would have no bound.
    assert found.statistic[-1] < 4 * deviance(steady, words, sides(5, 5))


def test_a_document_that_fills_several_blocks_does_not_count_several_times():
    """Each text is five documents of unlike rates, cut into ten blocks. Three would be too few."""
    rng, alarms = np.random.default_rng(0), []
    documents = np.arange(20) // 2
    for _ in range(200):
        counts = one(rng.poisson(rng.gamma(20, 5, 10)[documents]), [1000] * 20)
        in_order = counts.in_running_texts(np.split(np.arange(20), 2))
        alarms.append(
            [compare(c, sides(10, 10)).test.p_value[0] < 0.05 for c in (counts, in_order)]
        )
    independent, serial = np.mean(alarms, axis=0)
    assert serial <= 0.09 < independent


@pytest.mark.parametrize("cases", [100, 99, 50])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_ratio_to_no_case_allows_what_that_sides_own_interval_allows(cases, sign):
    counts = one([0] * 6 + [cases] * 6, [100] * 12, "share")
    found = compare(counts, sides(6, 6) if sign > 0 else ~sides(6, 6))
    estimate, low, high = ends(found, "log_ratio")
    assert low < estimate < high
    none, some = [found.reference, found.other][::sign]
    assert sign * (low if sign > 0 else high) == pytest.approx(
        np.log2(some.rate / none.high), abs=0.5
    )
