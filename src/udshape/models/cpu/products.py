"""Matrix products on the calling thread, with the bias added on the way.

Each entry is summed in one fixed order, so a row's result does not depend on the other rows.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from udshape.compiling import compiled, processor

# A tile of the result stays in twelve vector registers while it is summed.
TILE_ROWS = 6
TILE_COLUMNS = 32 if "+avx512f" in processor()[2] else 16
_CACHE_LINE = 64  # bytes

# Strided types, so that each kernel is compiled once for arrays, slices and transposes.
_MATRIX = types.Array(types.float32, 2, "A")
_CONTIGUOUS = types.Array(types.float32, 2, "C")


@intrinsic
def _fill_tile(typing_context: Any, out: Any, left: Any, panel: Any, row: Any, column: Any) -> Any:
    """Set the tile of `out` at (row, column) to left[row:] @ panel[:-1] + panel[-1].

    It is written as LLVM vector instructions, since Numba keeps no array in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kinds, (row, column) = signature.args, arguments[3:]
        out, left, panel = (
            (kind, context.make_array(kind)(context, builder, array))
            for kind, array in zip(kinds[:3], arguments[:3], strict=True)
        )
        vector, index = ir.VectorType(ir.FloatType(), TILE_COLUMNS), row.type
        first_lane = ir.VectorType(ir.IntType(32), TILE_COLUMNS)(None)

        def number_at(matrix: Any, i: Any, j: Any) -> Any:
            kind, array = matrix
            return cgutils.get_item_pointer(context, builder, kind, array, [i, j])

        def vector_at(matrix: Any, i: Any, j: Any) -> Any:
            return builder.bitcast(number_at(matrix, i, j), vector.as_pointer())

        n_rows, n_terms = cgutils.unpack_tuple(builder, left[1].shape)
        # A tile that overhangs the last row computes that row again.
        last = builder.sub(n_rows, index(1))
        rows = [builder.add(row, index(i)) for i in range(TILE_ROWS)]
        rows = [builder.select(builder.icmp_signed("<", i, last), i, last) for i in rows]
        bias = builder.load(vector_at(panel, n_terms, index(0)), align=4)
        totals = [cgutils.alloca_once_value(builder, bias) for _ in rows]
        with cgutils.for_range(builder, n_terms) as term:
            weights = builder.load(vector_at(panel, term.index, index(0)), align=4)
            for i, total in zip(rows, totals, strict=True):
                factor = builder.load(number_at(left, i, term.index))
                factors = builder.insert_element(vector(None), factor, index(0))
                factors = builder.shuffle_vector(factors, factors, first_lane)
                product = builder.fmul(factors, weights, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        for i, total in zip(rows, totals, strict=True):
            builder.store(builder.load(total), vector_at(out, i, column), align=4)

    return types.void(out, left, panel, types.intp, types.intp), generate


@compiled(types.void(_CONTIGUOUS, _MATRIX, _CONTIGUOUS, types.intp))
def fill_columns(out: np.ndarray, left: np.ndarray, panel: np.ndarray, column: int) -> None:
    """Set TILE_COLUMNS columns of `out`, from `column` on, to left @ panel[:-1] + panel[-1]."""
    for row in range(0, len(left), TILE_ROWS):
        _fill_tile(out, left, panel, row, column)  # type: ignore[call-arg]


@compiled()
def _product(left: np.ndarray, panels: np.ndarray) -> np.ndarray:
    out = np.empty((len(left), len(panels) * TILE_COLUMNS), np.float32)
    for i in range(len(panels)):
        fill_columns(out, left, panels[i], i * TILE_COLUMNS)
    return out


@compiled()
def _fill_panels(panels: np.ndarray, weight: np.ndarray, bias: np.ndarray) -> None:
    n_outputs, n_inputs = weight.shape
    for number in range(len(panels)):
        first = number * TILE_COLUMNS
        n_columns = min(TILE_COLUMNS, n_outputs - first)
        for term in range(n_inputs):
            for i in range(n_columns):
                panels[number, term, i] = weight[first + i, term]
        for i in range(n_columns):
            panels[number, n_inputs, i] = bias[first + i]


class Linear:
    """x @ weight.T + bias. The weights are copied into panels, each as wide as a tile."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray | None = None) -> None:
        self._n_outputs, n_inputs = weight.shape
        self._weight = weight
        self._bias = np.zeros(self._n_outputs, np.float32) if bias is None else bias
        n_panels = -(-self._n_outputs // TILE_COLUMNS)
        self._panels = _aligned_zeros((n_panels, n_inputs + 1, TILE_COLUMNS))
        self.refresh()

    def refresh(self) -> None:
        """Copy the weight and bias again, after they were changed in place."""
        _fill_panels(self._panels, self._weight, self._bias)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(_product(x, self._panels)[:, : self._n_outputs])


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """Starting on a cache line, since a vector that spans two lines takes two loads."""
    size = math.prod(shape)
    room = np.zeros(size + _CACHE_LINE // 4, np.float32)
    start = -room.ctypes.data % _CACHE_LINE // 4
    return room[start : start + size].reshape(shape)
