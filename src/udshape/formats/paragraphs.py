"""CoNLL-U text in paragraphs. A regular sentence is split in one step, not line by line."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

_READ_CHARACTERS = 2**18
_MAX_REGULAR_LINES = 500
# A regular sentence is followed by a first word: otherwise its blank line may be a slip.
_PARAGRAPH = re.compile(
    r"((?:#.*\n)*+)(1[-\t].*\n(?:[0-9].*\n)*+)\n(?=(?:#.*\n)*+1[-\t])|(?:.+\n?)++\n?|\n"
)
_SENT_ID = re.compile(r"^# sent_id = ([^\s\x1a]+)$", re.MULTILINE)


class Regular(NamedTuple):
    sent_id: str
    columns: list[list[str]]  # ID, FORM, UPOS, HEAD and DEPREL


def paragraphs(file: TextIO, max_line: int) -> Iterator[tuple[str, Regular | None]]:
    """All of a file's text, in bounded pieces. Only a line over `max_line` is cut."""
    while text := file.read(_READ_CHARACTERS) + file.readline(max_line + 2):
        for found in _PARAGRAPH.finditer(text):
            paragraph, (comments, words) = found[0], found.groups()
            fits = words and len(paragraph) <= max_line
            yield paragraph, _regular(comments, words) if fits else None


def _regular(comments: str, words: str) -> Regular | None:
    """None unless each line has ten cells, and the comments name at most one plain id."""
    sent_id = _SENT_ID.search(comments)
    if comments.count("sent_id") != bool(sent_id) or "global.columns" in comments:
        return None
    # Each line break becomes an eleventh cell, which shows whether the lines are aligned.
    cells, n_lines = words.replace("\n", "\t\n\t").split("\t"), words.count("\n")
    if n_lines > _MAX_REGULAR_LINES or cells[10::11] != ["\n"] * n_lines:
        return None
    columns = [cells[:-1:11], cells[1::11], cells[3::11], cells[6::11], cells[7::11]]
    return Regular(sent_id[1] if sent_id else "", columns)
