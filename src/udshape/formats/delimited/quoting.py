"""How a table writes the quotation mark, which in a corpus is a word like any other.

Most programs quote the cell and double the mark. R's write.table puts a backslash before it, and
much TSV is not quoted at all. The first lines that tell these apart decide.
"""

import csv
import re
from collections.abc import Iterator
from itertools import islice

_LINES_LOOKED_AT = 100
_UNQUOTED_IN_R = r"NA|NaN|TRUE|FALSE|-?Inf|-?\d[\d.:e+-]*"


def with_doubled_marks(lines: bytes, delimiter: str) -> bytes:
    """Whole lines, with each mark that R escaped doubled instead."""
    # R leaves a backslash itself as it is, so one may also stand before a closing quote.
    # What follows that is cells without quotes, up to the next quoted one or the line's end.
    separator = re.escape(delimiter)
    next_cells = rf'(?:{separator}(?:{_UNQUOTED_IN_R}))*(?:{separator}"|\n)'
    after_closing = r"[\t\n]" if delimiter == "\t" else next_cells
    return re.sub(rf'\\"(?!{after_closing})'.encode(), b'""', lines)


class Quoting:
    def __init__(self, delimiter: str, width: int) -> None:
        self._delimiter, self._width = delimiter, width
        self.is_used = True
        self._has_backslashes = False

    def standard(self, block: bytes) -> bytes:
        """A block of whole lines, as a CSV reader expects them."""
        if self.is_used and not self._has_backslashes:
            lines = [*_lines_with(b'"', block), *_lines_with(b'\\"', block)]
            doubled = sum(map(self._fits, lines))
            if doubled < len(lines):
                escaped = sum(
                    self._fits(with_doubled_marks(line, self._delimiter)) for line in lines
                )
                bare = sum(
                    line.count(self._delimiter.encode()) + 1 == self._width for line in lines
                )
                if escaped > doubled and escaped >= bare:
                    self._has_backslashes = True
                elif bare > doubled and not any(map(self._is_all_quoted, lines)):
                    self.is_used = False
        return with_doubled_marks(block, self._delimiter) if self._has_backslashes else block

    def _fits(self, line: bytes) -> bool:
        reader = csv.reader([line.decode()], delimiter=self._delimiter, strict=True)
        try:
            return len(next(reader)) == self._width
        except csv.Error:
            return False

    def _is_all_quoted(self, line: bytes) -> bool:
        """Whether plain words are in quotes, so that a line which does not fit is just damaged."""
        return len(re.findall(rb'"\w+"', line)) > 2


def _lines_with(mark: bytes, block: bytes) -> Iterator[bytes]:
    def lines() -> Iterator[bytes]:
        end = 0
        # Searching for one byte is many times faster than for two.
        while (place := block.find(mark[:1], end)) >= 0:
            end = block.index(b"\n", place) + 1
            if mark in (line := block[block.rfind(b"\n", 0, place) + 1 : end]):
                yield line

    return islice(lines(), _LINES_LOOKED_AT)
