"""The row that names a table's columns, and what it shows of the program that wrote it."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from udshape.errors import NoTreebank
from udshape.formats.delimited.quoting import with_doubled_marks
from udshape.formats.opening import Source
from udshape.formats.word_rows import whole_number
from udshape.formats.word_tables.column_names import WORD_ROLES, plain, roles_of, word_table_roles

_DELIMITERS = "\t,;| "
_MOST_LINES_ABOVE = 20
_ROWS_LOOKED_AT = 50
_COMMENT = re.compile(r'"?#\s*([^\t=]+=|newdoc|sent_id)')


class Header(NamedTuple):
    line: int
    names: list[str]
    delimiter: str
    is_spaced: bool  # a space follows each delimiter
    is_quoted: bool  # as then is all text in the table


def find_header(source: Source) -> Header | None:
    """None for what is no table, and for CoNLL-U with its comments under a header row."""
    lines, near_miss = source.start_text.split("\n"), None
    for number, line in enumerate(lines[:_MOST_LINES_ABOVE], 1):
        if re.match(r"\d[-.\d]*\t|1 |#\s*global\.columns", line):
            break
        if re.match(r'"?#[^"\t,;]', line):  # a comment; # alone may head a column of row numbers
            continue
        for delimiter in _DELIMITERS:
            # Prose has spaces too. R, which separates by them, quotes the names.
            if delimiter not in line or (delimiter == " " and not line.startswith('"')):
                continue
            names = [name.strip() for name in _cells(line, delimiter)]
            roles = roles_of(names, WORD_ROLES)
            if "id" in roles and "head" in roles:
                has_comments = any(map(_COMMENT.match, lines[number:]))
                is_conllu = {"id", "head"} <= set(map(plain, names)) and has_comments
                if is_conllu and delimiter == "\t":
                    return None
                is_spaced = delimiter in ",;|" and f"{delimiter} " in line
                is_quoted = f'"{names[roles["head"]]}"' in line
                header = Header(number, names, delimiter, is_spaced, is_quoted)
                return _fitted(header, lines[number : number + _ROWS_LOOKED_AT], source.name)
            is_table = source.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
            if len(roles) > (not is_table) and not any(name.isdigit() for name in names):
                near_miss = near_miss or (names, lines[number : number + _ROWS_LOOKED_AT])
    if near_miss:
        _refuse_lists(*near_miss, source.name)
        word_table_roles(near_miss[0], source.name)
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _fitted(header: Header, lines: Sequence[str], path: str) -> Header:
    """R's write.table starts each row with a name, and gives that column no name of its own."""
    text = with_doubled_marks("\n".join([*lines, ""]).encode(), header.delimiter).decode()
    rows = [_cells(line, header.delimiter) for line in text.split("\n") if line.strip()]
    roles = word_table_roles(header.names, path)

    def n_numbered(shift: int) -> int:
        places = [roles["id"] + shift, roles["head"] + shift]
        return sum(
            len(row) > max(places)
            and all(whole_number(row[place].strip()) >= -1 for place in places)
            for row in rows
        )

    n_longer = sum(len(row) == len(header.names) + 1 for row in rows)
    if n_longer > len(rows) / 2 and n_numbered(1) > n_numbered(0):
        return header._replace(names=["", *header.names])
    if rows and not n_numbered(0):
        _refuse_lists(header.names, lines, path)
        ids, heads = (header.names[roles[role]] for role in ("id", "head"))
        raise NoTreebank(
            f"{path}, line {header.line + 1}: the columns {ids!r} and {heads!r} must hold the "
            "numbers of a word and of its head. If the text is not yet parsed, parse it first."
        )
    return header


def _refuse_lists(names: Sequence[str], lines: Sequence[str], path: str) -> None:
    if "head" in roles_of(names) and any(re.search(r"\['?\d+'?,? ", line) for line in lines):
        raise NoTreebank(
            f"{path} has lists in its cells, which CSV does not keep. "
            "Save it as Parquet or JSON Lines."
        )
