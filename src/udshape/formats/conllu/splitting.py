"""Looking at lines as bytes, where Arrow's searches for a pattern are slower."""

import numpy as np
import pyarrow as pa

_TAB = ord("\t")


def _bytes_of(lines: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of all the lines, and where each starts among them, with the end last."""
    _, offsets, data = lines.buffers()
    starts = np.frombuffer(offsets, np.int32, len(lines) + 1, 4 * lines.offset)
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def start_plainly(lines: pa.Array) -> np.ndarray:
    """Whether each line is blank, or starts with # or with one or two digits and a tab."""
    data, starts = _bytes_of(lines)
    lengths, data = np.diff(starts), data if len(data) else np.zeros(1, np.uint8)
    first, second, third = (
        data.take(starts[:-1] + place, mode="clip") * (place < lengths) for place in range(3)
    )
    is_numbered = _is_digit(first) & ((second == _TAB) | (_is_digit(second) & (third == _TAB)))
    return (lengths == 0) | (first == ord("#")) | is_numbered


def _is_digit(codes: np.ndarray) -> np.ndarray:
    return (codes >= ord("0")) & (codes <= ord("9"))


def split_at_tabs(lines: pa.Array) -> pa.ListArray:
    if not len(lines):
        return pa.array([], pa.list_(pa.string()))
    data, line_starts = _bytes_of(lines)
    tabs = np.flatnonzero(data == _TAB)
    tabs_before = np.searchsorted(tabs, line_starts)
    # A cell starts with its line or at a tab. Without the tabs, all moves up by their number.
    starts = np.insert(tabs - np.arange(len(tabs)), tabs_before, line_starts - tabs_before)
    cells = pa.StringArray.from_buffers(
        len(starts) - 1,
        pa.py_buffer(starts.astype(np.int32)),
        pa.py_buffer(data.tobytes().translate(None, b"\t")),
    )
    first_cells = tabs_before + np.arange(len(line_starts))
    return pa.ListArray.from_arrays(first_cells.astype(np.int32), cells)
