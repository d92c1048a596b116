"""Keeping the k smallest entries of each row of a matrix that comes in blocks."""

import numpy as np
from numba import njit


class Nearest:
    """One max-heap a row."""

    def __init__(self, n_rows: int, k: int) -> None:
        self._values = np.full((n_rows, k), np.inf, np.float32)
        self._columns = np.full((n_rows, k), -1, np.int64)

    def offer(self, block: np.ndarray, columns: np.ndarray, first_row: int = 0) -> None:
        rows = slice(first_row, first_row + len(block))
        _offer(self._values[rows], self._columns[rows], np.asarray(block, np.float32, "C"), columns)

    def result(self) -> tuple[np.ndarray, np.ndarray]:
        """Columns and values, nearest first."""
        order = np.lexsort((self._columns, self._values))
        return np.take_along_axis(self._columns, order, 1), np.take_along_axis(
            self._values, order, 1
        )


@njit(cache=True, nogil=True)
def _offer(values: np.ndarray, held: np.ndarray, block: np.ndarray, columns: np.ndarray) -> None:
    k = values.shape[1]
    for row in range(len(block)):
        heap, members, offered = values[row], held[row], block[row]
        worst = heap[0]
        for j in range(len(offered)):
            if offered[j] < worst:
                slot, child = 0, 1
                while child < k:
                    child += child + 1 < k and heap[child + 1] > heap[child]
                    if heap[child] <= offered[j]:
                        break
                    heap[slot], members[slot] = heap[child], members[child]
                    slot, child = child, 2 * child + 1
                heap[slot], members[slot] = offered[j], columns[j]
                worst = heap[0]
