"""The k smallest entries in each row of a distance matrix that is never held whole."""

import numpy as np

from udshape.compiling import compiled


class Nearest:
    """The `k` smallest values offered so far for each row, and their columns."""

    def __init__(self, n_rows: int, k: int) -> None:
        # Each row is a max-heap, so its largest value comes first.
        self._values = np.full((n_rows, k), np.inf, np.float32)
        self._columns = np.full((n_rows, k), -1, np.int64)

    @property
    def worst(self) -> np.ndarray:
        """For each row, the value that an entry must be below to be kept."""
        return self._values[:, 0]

    def offer(self, block: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
        """`block` is len(rows) x len(columns): the matrix at those rows and columns."""
        _offer(self._values, self._columns, np.asarray(block, np.float32, "C"), rows, columns)

    def result(self) -> tuple[np.ndarray, np.ndarray]:
        """Columns and values, each n_rows x k, nearest first."""
        order = np.lexsort((self._columns, self._values))
        columns = np.take_along_axis(self._columns, order, 1)
        return columns, np.take_along_axis(self._values, order, 1)


@compiled()
def _offer(
    kept_values: np.ndarray,
    kept_columns: np.ndarray,
    block: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
) -> None:
    for i, row in enumerate(rows):
        heap, heap_columns, offered = kept_values[row], kept_columns[row], block[i]
        worst = heap[0]
        for j in range(len(offered)):
            if offered[j] < worst:
                _replace_worst(heap, heap_columns, offered[j], columns[j])
                worst = heap[0]


@compiled(inline="always")
def _replace_worst(heap: np.ndarray, heap_columns: np.ndarray, value: float, column: int) -> None:
    """Put `value` at the top of the heap, and let it sink below all larger values."""
    slot, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= value:
            break
        heap[slot], heap_columns[slot] = heap[child], heap_columns[child]
        slot, child = child, 2 * child + 1
    heap[slot], heap_columns[slot] = value, column
