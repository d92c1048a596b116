"""Rates and their ratios, with whole units as the evidence.

A rate is a count over a total, such as the words: r = sum(x) / sum(n). Its variance is clustered by
unit (Liang and Zeger 1986). Intervals are score intervals at that variance, so they hold only
values that are possible. Tests are in `rate_tests`, and regression within strata in `trends`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from math import comb

import numpy as np
from scipy.sparse import csr_array

from udshape.stats.rate_tests import Counts, Permutations, Test, adaptive_q_values, members_of
from udshape.stats.trends import codes_of, critical_t, slopes, unused_share
from udshape.wording import SIGNIFICANCE


@dataclass(frozen=True)
class Rates:
    """A value for each thing. The 95% interval is NaN where there are too few units."""

    count: np.ndarray
    total: np.ndarray
    units: np.ndarray  # with a total over 0
    rate: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Comparison:
    """Ratios are of `other` over `reference`, in base 2.

    Where one side has no case, one end of the interval is infinite.
    """

    reference: Rates
    other: Rates
    log_ratio: np.ndarray
    low: np.ndarray
    high: np.ndarray
    test: Test
    unused: float  # the share of the totals that lies in strata with one of the sides only


def rates(counts: Counts, groups: np.ndarray | None = None) -> list[Rates]:
    """For each group, in sorted order, or for all units as one."""
    groups = codes_of(groups, counts.table.shape[0])
    return [_Side(sums, counts).rates() for sums in _sums_by_group(counts, groups)]


def compare(
    counts: Counts,
    is_other: np.ndarray,
    strata: np.ndarray | None = None,
    *,
    paired: bool = False,
    seed: int = 0,
) -> Comparison:
    """Two groups. Units are permuted within `strata`, and the ratio is that within them.

    If `paired`, each stratum is two versions of one unit, and the ratio is that of the two rates.
    """
    groups, codes = np.asarray(is_other, bool).astype(np.int64), codes_of(strata, len(is_other))
    if groups.all() or not groups.any():
        raise ValueError("Each of the two groups needs a unit")
    permutations = Permutations(counts, groups, codes, paired, seed)
    is_drawn = (permutations.labels == 1).astype(float)
    deviances = permutations.deviance_from_rest(permutations.sums(is_drawn))
    test = permutations.test(deviances, permutations.same_partition())
    reference, other = (_Side(sums, counts) for sums in _sums_by_group(counts, groups))
    return _comparison(counts, reference, other, groups, codes, paired, test)


def compare_groups(
    counts: Counts,
    groups: np.ndarray,
    strata: np.ndarray | None = None,
    *,
    paired: bool = False,
    one_family: bool = True,
    seed: int = 0,
) -> tuple[Test, list[Comparison]]:
    """The test that all groups agree, and each group, in sorted order, against the rest.

    No q of a group is under that thing's p in the first test, or under its overall p. With
    `one_family`, q is over all groups and things together, and otherwise over each group's things.
    """
    groups, codes = codes_of(groups, len(groups)), codes_of(strata, len(groups))
    permutations = Permutations(counts, groups, codes, paired, seed)
    labels = permutations.labels
    sizes = np.bincount(labels[0], minlength=groups.max() + 1)
    deviance, tests = np.zeros((len(labels), permutations.tested.sum())), []
    for units in np.split(np.argsort(labels, axis=1, kind="stable"), sizes.cumsum()[:-1], axis=1):
        starts = np.arange(len(units) + 1) * units.shape[1]
        weights = csr_array((np.ones(units.size), units.ravel(), starts), labels.shape)
        sums = permutations.sums(weights)
        deviance += permutations.deviance(sums)
        n_same = int((units == units[0]).all(axis=1).sum())
        tests.append(permutations.test(permutations.deviance_from_rest(sums), n_same))
    n_terms = max(int(np.count_nonzero(sizes)) - 1, 1)
    agreement = permutations.test(deviance, permutations.same_partition(), n_terms)

    whole, comparisons = _sums(counts), []
    for group, own in enumerate(_sums_by_group(counts, groups)):
        sides, is_own = (_Side(whole - own, counts), _Side(own, counts)), groups == group
        comparisons.append(_comparison(counts, *sides, is_own, codes, paired, tests[group]))
    p_values = np.array([each.test.p_value for each in comparisons])
    families = p_values.reshape(1, -1) if one_family else p_values
    q_values = np.reshape([adaptive_q_values(family) for family in families], p_values.shape)
    q_values = np.maximum(q_values, np.maximum(agreement.p_value, agreement.overall_p))
    return agreement, [
        replace(each, test=replace(each.test, q_value=q_value))
        for each, q_value in zip(comparisons, q_values, strict=True)
    ]


def cohens_d(counts: Counts, is_other: np.ndarray) -> np.ndarray:
    """The difference of the two rates, in pooled standard deviations of the units' own rates.

    A unit weighs as much as its total, as it does in the rate. So d has the ratio's sign.
    """
    members = members_of(is_other.astype(np.int64))
    count, total, units, squares = (
        (members @ each).toarray()
        for each in (
            counts.table,
            counts.totals,
            counts.totals.sign(),
            counts.table.power(2).multiply(counts.totals.power(-1)),
        )
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        rate = count / total
        pooled = (units * (squares / total - rate**2)).sum(axis=0) / (units.sum(axis=0) - 2)
        return np.where(
            pooled > 1e-12 * rate.sum(axis=0) ** 2, (rate[1] - rate[0]) / np.sqrt(pooled), np.nan
        )


def units_needed(*, paired: bool = False) -> int:
    """The fewest units a side, or pairs, among which a difference can be significant."""
    return next(n for n in count(1) if 2 / (2**n if paired else comb(2 * n, n)) < SIGNIFICANCE)


def _sums_by_group(counts: Counts, groups: np.ndarray) -> Iterator[np.ndarray]:
    """All that a rate and its interval need. These add up over units."""
    x, n, members = counts.table, counts.totals, members_of(groups)
    terms = [n.sign(), x, n, x.power(2), x.multiply(n), n.power(2), n.power(3)]
    sums = [csr_array(members @ term) for term in terms]
    for group in range(members.shape[0]):
        rows = (each[[group]].toarray()[0] for each in sums)
        yield np.array([np.broadcast_to(row, x.shape[1]) for row in rows])


def _sums(counts: Counts) -> np.ndarray:
    return next(_sums_by_group(counts, codes_of(None, counts.table.shape[0])))


class _Side:
    """A count's variance is sum((x - r n)^2) sum(h^2) / s, on (1 - sum(h^2))^2 / s degrees.

    Here h = n / sum(n), and s = sum(h^2) - 2 sum(h^3) + sum(h^2)^2. The factor takes away the bias
    where units have rates of their own, and is k / (k - 1) for k units of one size. A dispersion
    is that variance over the count. The degrees of freedom are Satterthwaite's, as Bell and
    McCaffrey (2002) propose. They are at most Kish's effective number of units, 1 / sum(h^2),
    which is near 1 where one unit is nearly the whole.
    """

    def __init__(self, sums: np.ndarray, counts: Counts) -> None:
        self.units, self.count, self.total, xx, xn, nn, nnn = sums
        self.counts, self.size = counts, np.where(self.units > 0, self.total, np.nan)
        self.rate = self.count / self.size
        h2, h3 = nn / self.size**2, nnn / self.size**3
        spread = np.where(self.units > 1, (h2 - 2 * h3 + h2**2).clip(1e-300), np.nan)
        self.correction = h2 / spread
        squares = (xx - 2 * self.rate * xn + self.rate**2 * nn).clip(0)
        self.seen_dispersion = (
            squares * self.correction * counts.design_effect / self.count.clip(1e-300)
        )
        self.degrees_of_freedom = np.minimum((1 - h2) ** 2 / spread, 1 / h2)
        # The share of cases that the thing is not, which narrows a binomial's variance.
        self.free = np.where(counts.bounded, np.maximum(1 - self.rate, 1 / self.size), 1)
        # A few units often agree by chance, but words are at best independent.
        independent = np.where(counts.kinds == "mean", 0, self.free)
        self.dispersion = np.maximum(self.seen_dispersion, independent)

    def rates(self) -> Rates:
        """Wilson's (1927) interval at the effective sample size, or its like for Poisson counts.

        The ends are the p for which (r - p)^2 = k p (1 - p), or k p if the rate has no bound.
        """
        k = critical_t(self.degrees_of_freedom) ** 2 * self.dispersion / self.free / self.size
        low, high = _roots(1 + k * self.counts.bounded, self.rate + k / 2, self.rate**2)
        high = np.where(self.counts.bounded & (self.rate == 1) & np.isfinite(k), 1, high)
        return Rates(self.count, self.total, self.units.astype(np.int64), self.rate, low, high)


def _roots(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """Of a z^2 - 2 b z + c, the smaller first."""
    upper = b + np.sqrt((b**2 - a * c).clip(0))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.array([c / upper, upper / a])


def _comparison(
    counts: Counts,
    a: _Side,
    b: _Side,
    is_other: np.ndarray,
    strata: np.ndarray,
    paired: bool,
    test: Test,
) -> Comparison:
    """A side of one unit may differ as any unit does from another, so it gets no p."""
    if paired:
        a, b, covariance = _versions(counts, is_other, strata)
        log_ratio, low, high = _ratio(a, b, covariance)
    elif strata.any():
        tested = np.isfinite(test.p_value)
        within = slopes(counts, is_other.astype(float), strata, tested, odds=False)
        # A side with no case has none in any stratum, and the regression no finite estimate.
        log_ratio, low, high = np.where(a.count * b.count > 0, within, _ratio(a, b))
    else:
        log_ratio, low, high = _ratio(a, b)
    if (alone := np.minimum(a.units, b.units) < 2).any():
        p_value = np.where(alone, np.nan, test.p_value)
        q_value = np.maximum(adaptive_q_values(p_value), test.overall_p)
        test = replace(test, p_value=p_value, q_value=q_value)
    unused = unused_share(counts, is_other, strata)
    return Comparison(a.rates(), b.rates(), log_ratio, low, high, test, unused)


def _ratio(a: _Side, b: _Side, covariance: np.ndarray | None = None) -> np.ndarray:
    """The score interval: the R for which (b - R a)^2 = t^2 V R, with a and b the rates.

    V = a b var(log R), on Welch's degrees of freedom. With independent Poisson counts, this is
    Wilson's interval for one side's share of the cases. A side with no case has the other's
    dispersion, without the narrowing of a share near 100%. Versions have a `covariance`, and at
    least the variance of a single change.
    """

    def variance_at(of_a: np.ndarray, of_b: np.ndarray) -> np.ndarray:
        return of_a * b.rate / a.size + of_b * a.rate / b.size

    variance = variance_at(
        np.where(a.count > 0, a.dispersion, b.dispersion / b.free),
        np.where(b.count > 0, b.dispersion, a.dispersion / a.free),
    )
    of_sides = np.array([a.degrees_of_freedom, b.degrees_of_freedom])
    if covariance is None:
        shares = np.array([b.size, a.size]) / (a.size + b.size)
        degrees_of_freedom = 1 / (shares**2 / of_sides).sum(axis=0)
    else:
        degrees_of_freedom = of_sides.min(axis=0)
        of_change = variance_at(a.seen_dispersion, b.seen_dispersion) - 2 * covariance
        of_change = np.maximum(of_change, 1 / (a.size * b.size))
        variance = np.where(a.count * b.count > 0, of_change, variance)
    spread = critical_t(degrees_of_freedom) ** 2 * variance
    low, high = _roots(a.rate**2, a.rate * b.rate + spread / 2, b.rate**2)
    # Where one side has none, the estimate needs a case more, which the two sides share.
    more = np.where(a.count * b.count > 0, 0, 1 / (a.size + b.size))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (b.rate + more) / (a.rate + more)
        return np.where(a.count + b.count > 0, np.log2([ratio, low, high]), np.nan)


def _versions(
    counts: Counts, is_other: np.ndarray, pairs: np.ndarray
) -> tuple[_Side, _Side, np.ndarray]:
    """The two sides with a pair as the unit, and the covariance of their rates."""
    first, second = (
        replace(counts, table=members @ counts.table, totals=members @ counts.totals)
        for members in (members_of(pairs).multiply(is_other == side).tocsr() for side in (0, 1))
    )
    a, b = (_Side(_sums(each), counts) for each in (first, second))
    products = (
        first.table.multiply(second.table).sum(axis=0)
        - b.rate * first.table.multiply(second.totals).sum(axis=0)
        - a.rate * second.table.multiply(first.totals).sum(axis=0)
        + a.rate * b.rate * first.totals.multiply(second.totals).sum(axis=0)
    )
    return a, b, products * np.sqrt(a.correction * b.correction) / (a.size * b.size)
