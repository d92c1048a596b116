"""A file as blocks of tidy lines: each is blank, a comment, or cells with tabs between them.

The XML tags of a vertical file, such as `<doc>` and `<s>`, become comments and blank lines.
"""

import html
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.errors import UdshapeError
from udshape.formats.conllu.rows import texts_between
from udshape.formats.word_rows import flags, starts_with, text_and_bounds
from udshape.formats.word_tables.column_names import roles_of

MAX_LINE_CHARACTERS = 1_000_000
BLOCK_CHARACTERS = 2**22
_CHARACTERS_A_READ = 2**16  # so many stay in the processor's cache while they are decoded
# A spreadsheet pads blank lines and comments to its width, and quotes comments like any other cell.
_FROM_SPREADSHEET = re.compile(r'"#[^\t]*"\s*|(#[^\t]*|"")?(\t("")?){4,}')
_TIDY_START = r"^(?:[0-9][-.0-9]*\t|#|$)"
_DECLARATION = r"^#\s*global\.columns\s*="
# A tidy line that starts so ends the sentence before it, and holds comments on the next one.
OPENING = "#\x02"

_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*|\?xml)((?:\s[^\t]*?)?)(/?)>")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_SENTENCES, _PARAGRAPHS, _DOCUMENTS = ("s", "sentence"), ("p",), ("doc", "document", "text")


class Layout(NamedTuple):
    """Which column holds what; -1 where a CoNLL-U Plus file leaves one out."""

    width: int
    id: int = 0
    form: int = 1
    upos: int = 3
    xpos: int = 4
    head: int = 6
    deprel: int = 7
    lemma: int = 2
    feats: int = 5
    deps: int = 8
    misc: int = 9


class Dialect(NamedTuple):
    """What a file has shown of itself so far."""

    declared: Layout | None = None
    is_quoted: bool = False


def line_blocks(file: TextIO, path: str) -> Iterator[tuple[pa.Array, Dialect]]:
    """All the lines in order, in bounded blocks.

    A line that declares another layout, or is a header row, is left blank.
    """
    n_lines, declared, is_quoted = 0, None, False
    while len(lines := _next_lines(file)):
        _refuse_long_lines(lines, path, n_lines)
        # Nearly every line of a file is tidy already, so Python sees only the others.
        is_odd = _are_odd(lines)
        odd = lines.filter(is_odd).to_pylist()
        is_quoted = is_quoted or any(map(_FROM_SPREADSHEET.fullmatch, [lines[0].as_py(), *odd]))
        if odd:
            lines = pc.replace_with_mask(lines, is_odd, pa.array(list(map(_tidy_line, odd))))
        declares = starts_with(lines, "#")
        declares[declares] = flags(pc.match_substring_regex(lines.filter(declares), _DECLARATION))
        places = np.flatnonzero(declares).tolist()
        layouts = [_layout(lines[place].as_py(), path, n_lines + place + 1) for place in places]
        if places:
            # Some treebanks declare the usual columns, in a comment like any other.
            is_usual = np.array([layout == Layout(10) for layout in layouts]) & ~is_odd[places]
            declares[np.array(places)[is_usual]] = False
            lines = pc.if_else(declares, "", lines)
        start = 0
        for place, layout in zip(places, layouts, strict=True):
            if layout != declared:
                yield lines[start:place], Dialect(declared, is_quoted)
                start, declared = place, layout
        yield lines[start:], Dialect(declared, is_quoted)
        n_lines += len(lines)


def _next_lines(file: TextIO) -> pa.Array:
    size = min(_CHARACTERS_A_READ, BLOCK_CHARACTERS)
    reads = islice(iter(partial(file.read, size), ""), BLOCK_CHARACTERS // size)
    text = b"".join([*map(str.encode, reads), file.readline(MAX_LINE_CHARACTERS + 2).encode()])
    breaks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    ends = breaks if text.endswith(b"\n") or not text else np.append(breaks, len(text))
    return texts_between(np.frombuffer(text, np.uint8), np.r_[0, ends + 1][:-1], ends)


def _are_odd(lines: pa.Array) -> np.ndarray:
    """Most lines start with a digit or two and a tab, and need no regular expression."""
    text, bounds = text_and_bounds(lines)
    lengths = np.diff(bounds)
    is_odd = lengths > 0
    if is_odd.any():
        first, second, third = (text.take(bounds[:-1] + n, mode="clip") for n in range(3))
        is_digit = [(each >= ord("0")) & (each <= ord("9")) for each in (first, second)]
        is_ended = (second == ord("\t")) | (is_digit[1] & (third == ord("\t")))
        is_odd &= ~(is_digit[0] & is_ended & (lengths > 2)) & (first != ord("#"))
        is_odd[is_odd] = ~flags(pc.match_substring_regex(lines.filter(is_odd), _TIDY_START))
    return is_odd


def _refuse_long_lines(lines: pa.Array, path: str, n_before: int) -> None:
    for place in np.flatnonzero(pc.binary_length(lines).to_numpy() > MAX_LINE_CHARACTERS):
        if len(lines[place].as_py()) > MAX_LINE_CHARACTERS:
            raise UdshapeError(
                f"{path}, line {n_before + place + 1}: over the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters a line. Is this CoNLL-U?"
            )


def _tidy_line(line: str) -> str:
    line = line.lstrip("\ufeff")  # also inside files that were joined with `cat`
    text = line.strip().strip("\x1a")  # DOS ends a file with this character
    if not text.strip('"\t'):
        return ""
    if text.startswith("#"):
        return text
    if text.startswith("<") and (tag := tidy_tag(text)) is not None:
        return tag
    if text.startswith('"#') and not re.search(r'\t"?\d+"?\t', text):  # else a word, # or #tag
        return unquoted(text.split("\t")[0]).removeprefix('"')
    cells = line.split("\t") if "\t" in text else text.split()
    names = [cell.strip('" ').upper() for cell in cells]
    if "ID" in names and "HEAD" in names and not any(name.isdigit() for name in names):
        return f"# global.columns = {' '.join(name.replace(' ', '_') for name in names)}"
    return "\t".join(cells)


def unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _layout(declaration: str, path: str, line: int) -> Layout:
    names = declaration.partition("=")[2].upper().split()
    if "ID" not in names or "HEAD" not in names:
        raise UdshapeError(f"{path}, line {line}: a tree needs the columns ID and HEAD")
    roles = roles_of(names) | {"id": names.index("ID"), "head": names.index("HEAD")}
    return Layout(len(names), *(roles.get(name, -1) for name in Layout._fields[1:]))


def tidy_tag(line: str) -> str | None:
    """As a blank line, an opening or a comment that says nothing. None if it is no tag."""
    if not (found := _TAG.fullmatch(line)):
        return None
    closes, name, rest, is_empty = found.groups()
    if is_empty or name.lower() not in _SENTENCES + _PARAGRAPHS + _DOCUMENTS:
        return "#"
    if closes:
        return ""
    said = {key: html.unescape("".join(value)) for key, *value in _ATTRIBUTE.findall(rest)}
    if name.lower() in _DOCUMENTS:
        said["newdoc"] = said.pop("id", "")
    elif name.lower() in _PARAGRAPHS:
        said["newpar"] = said.pop("id", "")
    elif "id" in said:
        said["sent_id"] = said.pop("id")
    return OPENING + OPENING.join(f"{key} = {' '.join(text.split())}" for key, text in said.items())
