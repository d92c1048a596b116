"""The quotation mark, which in a corpus is a word like any other.

Arrow reads standard CSV, where the cell is quoted and the mark is doubled. R's write.table puts a
backslash before the mark instead, and much TSV is not quoted at all.
"""

import re

_UNQUOTED_IN_R = r"NA|NaN|TRUE|FALSE|True|False|-?Inf|-?\d[\d.:e+-]*|"


def with_doubled_marks(lines: bytes, delimiter: str) -> bytes:
    """Whole lines in which all text is quoted, with each mark that R escaped doubled instead."""
    # R leaves a backslash itself as it is, so one may also stand before a closing quote.
    # What follows that is cells without quotes, up to the next quoted one or the line's end.
    separator = re.escape(delimiter)
    next_cells = rf'(?:{separator}(?:{_UNQUOTED_IN_R}))*(?:{separator}"|\n)'
    closed = r"[\t\n]" if delimiter == "\t" else next_cells
    return re.sub(rf'\\"(?!{closed}|"(?!{closed}))'.encode(), b'""', lines)


def has_bare_marks(lines: bytes, delimiter: str, width: int) -> bool:
    """Whether a complete row has a mark that a program which quotes cells cannot have written."""
    rows = [line.split(delimiter.encode()) for line in lines.split(b"\n") if b'"' in line]
    complete = [row for row in rows if len(row) == width]
    if len(complete) < len(rows):  # perhaps for a delimiter or a line break within quotes
        if delimiter != "\t":
            return False
        complete = [row[1:-1] for row in complete]  # the outer cells may go on in another line
    is_standard = re.compile(rb'[^"]*| *"(?:[^"]|"")*"').fullmatch
    return not all(is_standard(cell) for row in complete for cell in row)


def line_of_unclosed_quote(lines: bytes, delimiter: str) -> int | None:
    """Counted from 0. Arrow would take the rows up to the next mark for one cell."""
    edge = re.escape(delimiter) + r"\n"
    cell, inner_mark = rf'"(?:[^"]|"")*+"(?=[{edge}])', rf'(?<=[^{edge}])"'
    sound = re.match(rf'(?:[^"]++|{inner_mark}|{cell})*+'.encode(), lines)
    assert sound
    return lines.count(b"\n", 0, sound.end()) if sound.end() < len(lines) else None
