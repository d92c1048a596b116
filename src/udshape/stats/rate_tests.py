"""Whether rates differ by more than chance, with whole units permuted.

Each thing's p is that of its own permutation test. Few units allow few values of p, so things of
one rank are put in order by a moderated statistic, which borrows strength from all of them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import digamma, polygamma

from udshape.stats.intervals import q_values
from udshape.stats.serial import serial_effect

FEWEST_TO_TEST = 10  # cases, and half as many outside the unit that has the most
_PERMUTATIONS = 256, 2000  # the fewest hold all that five units a side allow
CELLS = 2_000_000  # of an array that is held at one time
_CELLS_IN_CACHE = 50_000

# Events may be any number; a share counts some of its total; a mean sums measurements.
Kind = Literal["events", "share", "mean"]
Matrix: TypeAlias = np.ndarray | csr_array


@dataclass(frozen=True)
class Counts:
    """`table` is units x things. `totals` has one column for all things, or one for each."""

    table: csr_array
    totals: csr_array
    kinds: np.ndarray
    bounded: np.ndarray  # whether a thing's count is known to be at most its total
    design_effect: np.ndarray  # what like neighbours add to each thing's variance, as a factor

    @classmethod
    def of(
        cls,
        table: Matrix,
        totals: Matrix,
        kind: Kind | Sequence[Kind] = "events",
        bounded: bool | Sequence[bool] = False,
    ) -> "Counts":
        """A vector is taken as one column. Shares are always bounded."""
        table, totals = (
            csr_array(each.reshape(-1, 1) if each.ndim == 1 else each).astype(float)
            for each in (table, totals)
        )
        if totals.shape not in (table.shape, (table.shape[0], 1)):
            raise ValueError(f"Totals of shape {totals.shape} do not fit counts of {table.shape}")
        if not ((table.data >= 0).all() and (totals.data >= 0).all()):
            raise ValueError("Counts and totals must be numbers of 0 or more")
        totals.eliminate_zeros()
        kinds = np.broadcast_to(np.array(kind), table.shape[1])
        is_bounded = (kinds == "share") | np.array(bounded, bool)
        return cls(table, totals, kinds, is_bounded, np.ones(len(kinds)))

    @classmethod
    def side_by_side(cls, parts: Sequence["Counts"]) -> "Counts":
        """Other things in the same units. Of several parts, each thing has totals of its own."""
        tables, totals, *about = zip(*(vars(each).values() for each in parts), strict=True)
        return cls(hstack(tables, "csr"), hstack(totals, "csr"), *map(np.concatenate, about))

    def in_running_texts(self, texts: Iterable[np.ndarray]) -> "Counts":
        """Each of the `texts` lists its blocks in their order. One document may fill several."""
        plain, serial = np.zeros((2, len(self.kinds)))
        for blocks in texts:
            cases, totals = self.table[blocks].toarray(), self.totals[blocks].toarray()
            residuals = cases - totals * cases.sum(axis=0) / totals.sum(axis=0).clip(1e-300)
            squares, steps = ((x**2).sum(axis=0) for x in (residuals, np.diff(residuals, axis=0)))
            plain += squares
            serial += squares * serial_effect(steps, 2 * squares)
        return replace(self, design_effect=(serial / plain.clip(1e-300)).clip(1))

    def units(self, chosen: np.ndarray) -> "Counts":
        return replace(self, table=self.table[chosen], totals=self.totals[chosen])

    def things(self, chosen: np.ndarray) -> "Counts":
        totals = self.totals[:, chosen] if self.totals.shape[1] > 1 else self.totals
        about = (each[chosen] for each in (self.kinds, self.bounded, self.design_effect))
        return Counts(self.table[:, chosen], totals, *about)

    def testable(self) -> np.ndarray:
        """What is rare, or lives in one unit, is not tested. A share needs cases of both kinds."""
        if not self.table.shape[0]:
            return np.zeros(len(self.kinds), bool)
        enough = np.where(self.kinds == "mean", _spread_out(self.totals), _spread_out(self.table))
        if len(shares := np.flatnonzero(enough & (self.kinds == "share"))):
            of_shares = self.things(shares)
            totals = of_shares.totals[:, np.arange(len(shares)) % of_shares.totals.shape[1]]
            enough[shares] &= _spread_out(totals - of_shares.table)
        return enough


def _spread_out(cases: csr_array) -> np.ndarray:
    in_all, most = cases.sum(axis=0), cases.max(axis=0).toarray().ravel()
    return (in_all >= FEWEST_TO_TEST) & (in_all - most >= FEWEST_TO_TEST / 2)


@dataclass(frozen=True)
class Test:
    """The arrays have a value for each thing, which is NaN where there is too little to test."""

    statistic: np.ndarray  # moderated F
    p_value: np.ndarray
    q_value: np.ndarray
    overall_p: float  # for the hypothesis that nothing differs
    smallest_p: float  # that these units and permutations allow a single thing, or any q
    permutations: int


def _dense(matrix: Matrix) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def members_of(codes: np.ndarray) -> csr_array:
    """Classes x units, with a 1 where a unit is in a class."""
    shape = codes.max(initial=0) + 1, len(codes)
    return csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))), shape)


def in_mixed_strata(labels: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """For each unit, whether its stratum has more than one label, and so anything to compare."""
    one_label = np.zeros(strata.max(initial=0) + 1, labels.dtype)
    one_label[strata] = labels
    return np.isin(strata, strata[labels != one_label[strata]])


class Permutations:
    """Distinct arrangements of the units' labels within strata. The first is the observed one.

    Where there are few, all are found. Rates are held fixed within strata, unless they are `paired`
    versions, whose pooled rates are compared.
    """

    def __init__(
        self, counts: Counts, labels: np.ndarray, strata: np.ndarray, paired: bool, seed: int
    ) -> None:
        rng, has_total = np.random.default_rng(seed), counts.totals.sum(axis=1) > 0
        units = np.flatnonzero(has_total)[in_mixed_strata(labels[has_total], strata[has_total])]
        # Units are ordered by their content, so that it does not matter which corpus came first.
        content = counts.table @ rng.random(len(counts.kinds)) + counts.totals.sum(axis=1)
        of_label = np.bincount(labels, np.sqrt(content))[labels]
        units = units[np.lexsort((content[units], of_label[units], strata[units]))]
        counts, labels, strata = counts.units(units), labels[units], strata[units]

        self.tested = counts.testable()
        self.counts = counts.things(np.flatnonzero(self.tested))
        self.strata = np.zeros_like(strata) if paired else strata
        self.degrees_of_freedom = len(units) - len(np.unique(strata))
        self._factors = self._expected_counts()
        self._whole = self.sums(np.ones((1, len(units))))

        wanted = np.clip(CELLS // (self.tested.sum() + len(units) + 1), *_PERMUTATIONS)
        # Among few units, draws repeat each other, so more are drawn than are wanted.
        n_draws = 3 * _PERMUTATIONS[1] if len(units) ** 2 < wanted else wanted
        drawn = labels[np.argsort(strata + rng.random((n_draws, len(units))), axis=1)]
        distinct = {row.tobytes(): row for row in (labels, *drawn)}
        self.labels = np.array(list(distinct.values())[:wanted])

    def _expected_counts(self) -> list[csr_array]:
        """Units x things, at each stratum's rate. Two small factors stand for a dense table."""
        members, totals = members_of(self.strata), self.counts.totals
        rates = (members @ self.counts.table).multiply((members @ totals).power(-1)).tocsr()
        if totals.shape[1] == 1:
            return [members.T.multiply(totals).tocsr(), rates]
        expected = totals.tocoo(copy=True)
        if expected.nnz:
            expected.data *= rates[self.strata[expected.row], expected.col]
        return [expected.tocsr()]

    def sums(self, weights: Matrix) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row of weights on the units: the counts, those expected, and the totals."""
        expected = weights
        for factor in self._factors:
            expected = expected @ factor
        counts = self.counts
        return _dense(weights @ counts.table), _dense(expected), _dense(weights @ counts.totals)

    def deviance(self, sums: Sequence[np.ndarray]) -> np.ndarray:
        """A group's part of the likelihood ratio statistic: Poisson's, or the binomial's."""
        (observed, expected, total), is_share = sums, self.counts.kinds == "share"
        deviance = _deviance(observed, expected)
        if is_share.any():
            deviance += np.where(is_share, _deviance(total - observed, total - expected), 0)
        return deviance

    def deviance_from_rest(self, sums: Sequence[np.ndarray]) -> np.ndarray:
        """The whole statistic of a group against all other units."""
        found = np.empty_like(sums[0])
        n_rows = _CELLS_IN_CACHE // (found.shape[1] + 1) + 1
        for start in range(0, len(found), n_rows):
            own = [each[start : start + n_rows] for each in sums]
            rest = [whole - part for whole, part in zip(self._whole, own, strict=True)]
            found[start : start + n_rows] = self.deviance(own) + self.deviance(rest)
        return found

    def same_partition(self) -> int:
        """How many arrangements divide the units as observed, under any names."""
        _, first, group = np.unique(self.labels[0], return_index=True, return_inverse=True)
        return int((self.labels[:, first[group]] == self.labels).all(axis=1).sum())

    def test(self, deviances: np.ndarray, n_same: int, n_terms: int = 1) -> Test:
        """`deviances` is arrangements x tested things, and `n_same` rows repeat the observed one.

        F is the deviance over its moderated dispersion (Lund, Nettleton, McCarthy and Smyth 2012).
        The dispersion is what is left when the deviance is taken from that of all units, for
        which the mean over the arrangements stands. The overall test is of the largest F (Westfall
        and Young 1993), and no q is under its p.
        """
        mean = deviances.mean(axis=0) / n_terms
        varies = np.ptp(deviances, axis=0) > 1e-9 * (mean + 1e-3)
        statistic, p_value = np.where(self.tested, [[0.0], [1.0]], np.nan)
        overall_p = 1.0 if self.tested.any() else np.nan
        if varies.any():
            deviances, mean = deviances[:, varies], mean[varies]
            left = max(self.degrees_of_freedom - n_terms, 1)
            # The logarithm of a dispersion near 0 would sway the prior.
            within = mean * self.degrees_of_freedom - deviances
            np.maximum(np.divide(within, left, out=within), mean / 100, out=within)
            is_same = np.isclose(deviances.sum(axis=1), deviances[0].sum(), rtol=1e-9)
            prior, weight = prior_dispersion(within[0], left)
            f = deviances  # a copy by now, and a new array costs more than the arithmetic on it
            f /= n_terms
            f *= weight + left
            f /= weight * prior + left * within
            # Blocks at random have no like neighbours. A thing's own estimate of them is rough.
            effects = self.counts.design_effect[varies]
            f[is_same] /= np.maximum(effects, np.median(effects))
            places = np.flatnonzero(self.tested)[varies]
            statistic[places], p_value[places] = f[0], _p_values(f, n_same)
            overall = f.max(axis=1)
            overall_p = float(np.mean(overall >= _just_under(overall[0])))
        q_value = np.maximum(adaptive_q_values(p_value), overall_p)
        n = len(self.labels)
        return Test(statistic, p_value, q_value, overall_p, n_same / n, n)


def _deviance(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """2 (O log(O / E) - (O - E)), in a form that stays exact where O is near E."""
    excess = observed - expected
    return 2 * (observed * np.log1p((excess / expected.clip(1e-9)).clip(1e-15 - 1)) - excess)


def _just_under(values: np.ndarray) -> np.ndarray:
    """Rounding must not part values that are equal."""
    return values - 1e-8 * (np.abs(values) + 1e-3)


def prior_dispersion(dispersions: np.ndarray, degrees_of_freedom: float) -> tuple[float, float]:
    """What the things' dispersions have in common, and the degrees of freedom that it is worth.

    This is the method of moments on their logarithms (Smyth 2004), as in limma's `squeezeVar`.
    Unlike things give a prior of little weight.
    """
    if len(dispersions) < 2:
        return 0.0, 0.0
    half = degrees_of_freedom / 2
    logs = np.log(dispersions) - digamma(half) + np.log(half)
    grid = np.geomspace(1e3, 1e-2, 500)  # to invert the trigamma function
    half = np.interp(logs.var(ddof=1) - polygamma(1, half), polygamma(1, grid), grid)
    return float(np.exp(logs.mean() + digamma(half) - np.log(half))), float(2 * half)


def _p_values(statistics: np.ndarray, n_same: int) -> np.ndarray:
    """The share of arrangements with a statistic as large as the observed one.

    The observed arrangement itself counts as a fraction: the share of things whose statistic of
    the same rank is as large. So p is within one step of the thing's own exact p, and real
    differences in other things cannot swamp it, as they do in a null that is pooled outright.
    """
    observed = _just_under(statistics[0])
    ranks, by_rank = (statistics >= observed).sum(axis=0), np.sort(statistics, axis=0)
    below = np.empty(len(ranks))
    for rank in np.unique(ranks):
        below[ranks == rank] = np.searchsorted(np.sort(by_rank[-rank]), observed[ranks == rank])
    return (ranks - n_same * below / len(ranks)) / len(statistics)


def adaptive_q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's q, times the share of things that do not differ, and at least p.

    That share is (1 + the number of p over 1/2) / (half of all) (Storey, Taylor and Siegmund 2004).
    """
    unchanged = 2 * (1 + (p_values > 0.5).sum()) / max(np.isfinite(p_values).sum(), 1)
    return np.maximum(min(unchanged, 1) * q_values(p_values), p_values)
