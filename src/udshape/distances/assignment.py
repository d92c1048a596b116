"""Exact transport between two samples of one size, and what each member adds to its cost."""

from typing import NamedTuple

import numpy as np

from udshape.compiling import compiled


class Assignment(NamedTuple):
    """`distance` is the mean cost of the best matching.

    `rows` and `columns` are Kantorovich potentials, each with mean 0: to first order, what a
    member costs beyond the average one.
    """

    distance: float
    rows: np.ndarray
    columns: np.ndarray


def assignment(costs: np.ndarray) -> Assignment:
    """For an n x n matrix of costs. SciPy's solver gives no potentials, and POT loads torch."""
    costs = np.ascontiguousarray(costs, np.float64)
    row_of, columns = _solve(costs)
    matched = costs[row_of, np.arange(len(costs))]
    rows = np.empty(len(costs))
    rows[row_of] = matched - columns
    return Assignment(float(matched.mean()), rows - rows.mean(), columns - columns.mean())


@compiled()
def _solve(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's row and potential, by Jonker and Volgenant's shortest augmenting paths."""
    n = len(costs)
    prices = np.full(n, np.inf)
    for row in range(n):
        prices = np.minimum(prices, costs[row] - costs[row].min())
    row_of, column_of = np.full(n, -1), np.full(n, -1)
    reach, final, via = np.empty(n), np.empty(n), np.empty(n, np.int64)
    closed, visited = np.empty(n), np.empty(n, np.int64)
    for start in range(n):
        # Dijkstra's search from this row to a free column. A closed column costs infinity.
        reach[:], closed[:] = np.inf, -prices
        row, offset, n_visited = start, 0.0, 0
        while True:
            for column in range(n):
                through = costs[row, column] + closed[column] + offset
                shorter = through < reach[column]
                via[column] = row if shorter else via[column]
                reach[column] = through if shorter else reach[column]
            nearest = _nearest(reach, row_of)
            least = final[nearest] = reach[nearest]
            if row_of[nearest] < 0:
                break
            reach[nearest] = closed[nearest] = np.inf
            visited[n_visited] = nearest
            n_visited += 1
            row = row_of[nearest]
            offset = least - costs[row, nearest] + prices[nearest]
        for column in visited[:n_visited]:
            prices[column] += final[column] - least
        while nearest >= 0:
            row = row_of[nearest] = via[nearest]
            column_of[row], nearest = nearest, column_of[row]
    return row_of, prices


@compiled(inline="always")
def _nearest(reach: np.ndarray, row_of: np.ndarray) -> int:
    """Among equals a free column, which ends the search: edit distances have many ties."""
    best, least = 0, np.inf
    for column in range(len(reach)):
        if reach[column] <= least and (reach[column] < least or row_of[column] < 0):
            best, least = column, reach[column]
    return best
