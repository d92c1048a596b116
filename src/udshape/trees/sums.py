"""A table of counts that is added up part by part, and whose columns are not known beforehand."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

_FEWEST_AT_A_TIME = 2**16  # cells


class Cells(NamedTuple):
    """Cell `i` adds `counts[i]` to row `rows[i]` of the column called `keys[columns[i]]`."""

    rows: np.ndarray
    columns: np.ndarray
    counts: np.ndarray
    keys: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, keys: np.ndarray) -> Self:
        """One count for each pair of a row and a key."""
        columns, distinct = pd.factorize(keys)  # np.unique would sort them all
        return cls.summed(rows, columns, None, distinct)

    @classmethod
    def summed(
        cls, rows: np.ndarray, columns: np.ndarray, counts: np.ndarray | None, keys: np.ndarray
    ) -> Self:
        """With each cell once. Without `counts`, each pair counts as one."""
        places = rows.astype(np.int64) * len(keys) + columns
        if counts is None:
            cells, sums = np.unique(places, return_counts=True)
        else:
            inverse, cells = pd.factorize(places)
            sums = np.bincount(inverse, counts, len(cells))
        rows, columns = np.divmod(cells[sums != 0], max(len(keys), 1))
        return cls(
            rows.astype(np.int32), columns.astype(np.int32), sums[sums != 0].astype(float), keys
        )


class Sums:
    def __init__(self, n_rows: int) -> None:
        self._n_rows = n_rows
        self._table: csr_array | None = None
        self._columns: dict[object, int] = {}
        self._waiting: list[Cells] = []
        self._n_waiting = 0

    def add(self, cells: Cells) -> None:
        columns = self._columns
        places = [columns.setdefault(key, len(columns)) for key in cells.keys.tolist()]
        columns_now = np.array(places, np.int32)[cells.columns]
        self._waiting.append(Cells(cells.rows, columns_now, cells.counts, cells.keys[:0].copy()))
        self._n_waiting += len(cells.rows)
        # Merging takes as long as the table is large, so it is done ever more seldom.
        if self._n_waiting > max(
            _FEWEST_AT_A_TIME, 0 if self._table is None else self._table.nnz // 4
        ):
            self._merge()

    def _merge(self) -> csr_array:
        shape = self._n_rows, len(self._columns)
        nothing = Cells(*np.zeros((4, 0), np.int32))
        rows, columns, counts, _ = zip(nothing, *self._waiting, strict=True)
        self._waiting, self._n_waiting = [], 0
        places = np.concatenate(rows), np.concatenate(columns)
        table = coo_array((np.concatenate(counts, dtype=float), places), shape).tocsr()
        if self._table is not None:
            self._table.resize(shape)
            table += self._table
        self._table = table
        return table

    def table(self) -> tuple[csr_array, np.ndarray]:
        """The sums, and the key of each column. The keys are sorted."""
        table, keys = self._merge(), np.array(list(self._columns), object)
        order = np.argsort(keys)
        columns = np.argsort(order).astype(table.indices.dtype)[table.indices]
        table = csr_array((table.data, columns, table.indptr), table.shape)
        self._table = None
        table.sort_indices()
        return table, keys[order]
