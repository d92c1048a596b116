"""Whether things are more frequent in one corpus than in another, with units as the evidence.

A rate is a count over the words, r = sum(x) / sum(n), and its variance is clustered by unit:
sum((x - r n)^2) / sum(n)^2. So what lives in one document cannot be significant.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from udshape.analysis.inference.estimates import degrees_of_freedom, margin_of, q_values, welch
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.analysis.samples.sides import Side, Sides

FEWEST_TO_TEST = 10  # occurrences in both corpora together


@dataclass(frozen=True)
class Rates:
    """One value for each thing counted. Rates are per word, and ratios are other over reference."""

    reference_count: np.ndarray
    count: np.ndarray
    reference_rate: np.ndarray
    rate: np.ndarray
    log_ratio: np.ndarray  # base 2
    log_error: np.ndarray
    freedom: np.ndarray
    t: np.ndarray
    q_value: np.ndarray  # NaN where there is too little to test

    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """95%, for the log ratio, by the delta method.

        With few occurrences on one side, that can reach past 0 although the rates clearly
        differ. That end is then Miettinen's, from the test itself.
        """
        margin, size = margin_of(self.log_error, self.freedom), np.abs(self.log_ratio)
        by_test = margin_of(size / np.abs(self.t).clip(1e-9), self.freedom)
        inward = np.where((self.q_value < SIGNIFICANCE) & (margin >= size), by_test, margin)
        below, above = np.where(self.log_ratio > 0, [inward, margin], [margin, inward])
        return self.log_ratio - below, self.log_ratio + above


class _Counted:
    def __init__(self, table: csr_array, side: Side) -> None:
        self.table, self.words = table.astype(float), side.by_unit(side.lengths)
        self.n_words = self.words.sum()
        self.count = table.sum(axis=0, dtype=np.int64)
        self.rate = self.count / self.n_words
        self.freedom = degrees_of_freedom(self.words)

    def covariance(self, other: "_Counted") -> np.ndarray:
        """Of this side's rates with those of a side that has the same units."""
        products = (
            self.table.multiply(other.table).sum(axis=0)
            - other.rate * (other.words @ self.table)
            - self.rate * (self.words @ other.table)
            + self.rate * other.rate * (self.words @ other.words)
        )
        return products / (self.n_words * other.n_words) * (self.freedom + 1) / self.freedom


def compare_rates(reference: csr_array, other: csr_array, sides: Sides) -> Rates:
    """Each table is units x things."""
    a, b = _Counted(reference, sides.reference), _Counted(other, sides.other)
    pooled = (a.count + b.count) / (a.n_words + b.n_words)
    # A count of zero would give no ratio, so there the two sides share one more occurrence.
    extra = ((a.count == 0) | (b.count == 0)) / (a.n_words + b.n_words)
    log_ratio = np.log2((b.rate + extra) / (a.rate + extra))

    sizes = np.array([[a.n_words], [b.n_words]])
    clustered = np.array([a.covariance(a), b.covariance(b)])
    at_least_half = np.maximum([a.rate, b.rate], 0.5 / sizes)
    # Variances of the log rates, none below that of independent words.
    relative = np.maximum(clustered / at_least_half**2, 1 / (at_least_half * sizes))
    if sides.paired:
        changes = abs(a.table - b.table).sum(axis=0).clip(1) / (a.n_words * b.n_words)
        covariance, product = a.covariance(b), at_least_half.prod(axis=0)
        variance = np.maximum(clustered.sum(axis=0) - 2 * covariance, changes)
        log_variance = np.maximum(
            (clustered / at_least_half**2).sum(axis=0) - 2 * covariance / product,
            np.where(extra > 0, relative.sum(axis=0), changes / product),
        )
        freedom = np.full(len(pooled), a.freedom)
    else:
        # A side with few occurrences shows too little variance. So it is at least what it would
        # be if both sides had the pooled rate, and occurrences clumped as they do over both.
        clumping = ((clustered * sizes**2).sum(axis=0) / (a.count + b.count)).clip(1)
        if_equal = clumping * pooled * (1 / sizes).sum()
        variance, log_variance = np.maximum(clustered.sum(axis=0), if_equal), relative.sum(axis=0)
        freedoms = np.array([[a.freedom], [b.freedom]])
        is_poisson = (variance == if_equal) & (clumping == 1)
        freedom = welch(np.where(is_poisson, 1 / (freedoms + 1), clustered.clip(0)), freedoms)
    t = (b.rate - a.rate) / np.sqrt(variance)
    tested, q_value = a.count + b.count >= FEWEST_TO_TEST, np.full(len(t), np.nan)
    q_value[tested] = q_values(2 * stdtr(freedom[tested], -np.abs(t[tested])))
    log_error = np.sqrt(log_variance) / np.log(2)
    return Rates(a.count, b.count, a.rate, b.rate, log_ratio, log_error, freedom, t, q_value)
