"""The 1-Wasserstein distance between two samples, with equal weight on each member."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from udshape.errors import UdshapeError, unknown

Method = Literal["sinkhorn", "exact"]

EPSILON_SHARE = 0.01  # of the mean cost
MARGINAL_TOLERANCE = 1e-3  # the share of the mass that Sinkhorn's plan may misplace
MAX_SAMPLE_SIZE = 20_000
_MAX_SINKHORN_STEPS = 5000
_OVERSHOOT = 0.9
_ROWS_IN_CACHE = 16


@dataclass(frozen=True)
class Transport:
    """`method` is the solver that gave `distance`; `marginal_error` is the mass it misplaced."""

    distance: float
    method: Method
    marginal_error: float


def wasserstein(x: ArrayLike, y: ArrayLike, method: Method = "sinkhorn") -> Transport:
    """The Wasserstein distance between two samples of vectors, `x` (n x H) and `y` (m x H).

    >>> wasserstein([[0, 0], [1, 0]], [[0, 3], [1, 3]], method="exact").distance
    3.0

    It is the least mean Euclidean distance over which one sample can be moved onto the other.
    "sinkhorn" is the paper's approximation, and "exact" solves the problem itself.
    """
    try:
        x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
    except (TypeError, ValueError):
        raise UdshapeError("wasserstein takes two arrays of vectors") from None
    if x.ndim != 2 or y.ndim != 2 or x.shape[1] != y.shape[1] or not x.size or not y.size:
        raise UdshapeError(f"Expected n x H and m x H vectors, not {x.shape} and {y.shape}")
    if max(len(x), len(y)) > MAX_SAMPLE_SIZE:
        raise UdshapeError(f"The limit is {MAX_SAMPLE_SIZE:,} vectors a side; take a sample")
    return transport(euclidean(x, y), method)


def euclidean(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """All distances, by one matrix product."""
    centre = x.mean(axis=0, dtype=np.float64)
    x, y = x - centre, y - centre
    x_norms, y_norms = (x * x).sum(axis=1), (y * y).sum(axis=1)
    distances = (-2 * x) @ y.T
    for start in range(0, len(x), _ROWS_IN_CACHE):
        rows = slice(start, start + _ROWS_IN_CACHE)
        squared, norms = distances[rows], x_norms[rows, None] + y_norms
        squared += norms
        # The product cancels badly for equal vectors, which corpora are full of.
        squared[squared < 1e-13 * norms] = 0
        np.sqrt(squared, out=squared)
    return distances


def transport(costs: np.ndarray, method: Method = "sinkhorn") -> Transport:
    """min <P, costs> over plans P with uniform marginals.

    Sinkhorn adds an entropy term to find P, and the result is the cost of P without it. Where
    Sinkhorn underflows or does not converge, the exact solver answers instead.
    """
    if method not in ("sinkhorn", "exact"):
        raise UdshapeError(unknown("method", method, ["sinkhorn", "exact"]))
    costs = np.ascontiguousarray(costs, np.float64)
    if not np.isfinite(costs).all():
        raise UdshapeError("Cannot compute a distance: the input holds NaN or infinity")
    import ot  # it imports every array library that is installed, torch among them

    a, b = map(ot.unif, costs.shape)

    def misplaced(plan: np.ndarray) -> float:
        return float(np.abs(plan.sum(axis=1) - a).sum() + np.abs(plan.sum(axis=0) - b).sum())

    plan = _sinkhorn_plan(costs, a, b) if method == "sinkhorn" and costs.any() else None
    if plan is not None and (error := misplaced(plan)) <= MARGINAL_TOLERANCE:
        return Transport(float(np.vdot(plan, costs)), "sinkhorn", error)

    plan, log = ot.emd(a, b, costs, numItermax=2**62, log=True)
    if log["warning"]:
        raise UdshapeError(f"The exact transport solver failed: {log['warning']}")
    return Transport(float(log["cost"]), "exact", misplaced(plan))


@np.errstate(all="ignore")
def _sinkhorn_plan(costs: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray | None:
    """None where it underflows."""
    import ot

    # Taking a constant off a row or column keeps the plan, and keeps exp() from underflowing.
    reduced = costs - costs.min(axis=1, keepdims=True)
    reduced -= reduced.min(axis=0)
    epsilon = EPSILON_SHARE * costs.mean()
    start = _warm_start(np.exp(reduced / -epsilon), a, b)
    if not all(np.isfinite(scalings).all() for scalings in start):
        return None
    return ot.sinkhorn(
        a,
        b,
        reduced,
        epsilon,
        warmstart=start,
        numItermax=_MAX_SINKHORN_STEPS,
        stopThr=MARGINAL_TOLERANCE / np.sqrt(len(b)),  # POT measures an L2 norm
        warn=False,
    )


def _warm_start(kernel: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Log scalings from over-relaxed Sinkhorn: the same fixed point, in far fewer steps."""
    u, v = np.ones(len(a)), np.ones(len(b))
    for _ in range(_MAX_SINKHORN_STEPS):
        # Overshooting is safe only for scalings that are already about right.
        rows = a / (u * (kernel @ v))
        u *= rows * rows.clip(0.5, 2) ** _OVERSHOOT
        columns = b / (v * (u @ kernel))
        v *= columns * columns.clip(0.5, 2) ** _OVERSHOOT
        if not np.abs(b / columns - b).sum() > MARGINAL_TOLERANCE:  # NaN ends it too
            break
    return np.log(u), np.log(v)
