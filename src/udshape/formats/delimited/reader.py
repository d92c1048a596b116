"""The rows under a header, a bounded block at a time."""

import codecs
import csv
import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from udshape.errors import UdshapeError
from udshape.formats.conllu.lines import MAX_LINE_CHARACTERS
from udshape.formats.delimited.header import Header
from udshape.formats.delimited.quoting import Quoting
from udshape.formats.opening import Source
from udshape.formats.word_rows import WordRows, are_words, for_each_cell
from udshape.formats.word_tables.by_word import word_rows
from udshape.formats.word_tables.column_names import Piece, as_text, key_columns, plain, roles_of

BLOCK_BYTES = 2**23
_MOST_LINES_IN_A_CELL = 100


def read_delimited(source: Source, header: Header) -> Iterator[WordRows]:
    return word_rows(_Table(source.name, header).pieces(_blocks(source)), source.name)


def _blocks(source: Source) -> Iterator[bytes]:
    """Whole rows, in UTF-8 and with plain line ends."""
    blocks: Iterator[bytes] = iter(partial(source.file.read, BLOCK_BYTES), b"")
    if codecs.lookup(source.encoding).name != "utf-8":
        blocks = map(str.encode, codecs.iterdecode(blocks, source.encoding))
    rest = b""
    for block in blocks:
        data = rest + block
        if b"\r" in data:
            # One at the very end is kept, since it may be the first half of a line end.
            data = data.replace(b"\r\n", b"\n")
            data = data[:-1].replace(b"\r", b"\n") + data[-1:]
        end = _end_of_rows(data)
        rest = data[end:]
        if len(rest) > MAX_LINE_CHARACTERS:
            raise UdshapeError(
                f"{source.name} has a row of over the limit of {MAX_LINE_CHARACTERS:,} bytes"
            )
        yield data[:end]
    if rest:
        yield rest.rstrip(b"\r\n\x1a") + b"\n"


def _end_of_rows(data: bytes) -> int:
    """After the last line break outside quotes or, if a quote is astray, the last of all."""
    end = last = data.rfind(b"\n") + 1
    n_quotes = _count(data, b'"') - data.count(b'"', end)
    for _ in range(_MOST_LINES_IN_A_CELL):
        if n_quotes % 2 == 0:
            return end
        start = data.rfind(b"\n", 0, end - 1) + 1
        n_quotes -= data.count(b'"', start, end)
        end = start
    return last


def _count(data: bytes, byte: bytes) -> int:
    """Several times faster than `bytes.count`, in parts that fit the processor's cache."""
    codes, size = np.frombuffer(data, np.uint8), 2**17
    parts = (codes[start : start + size] for start in range(0, len(codes), size))
    return sum(int(np.count_nonzero(part == byte[0])) for part in parts)


class _Table:
    def __init__(self, path: str, header: Header) -> None:
        self._path, self._header = path, header
        self._roles = roles_of(header.names)
        self._kept = sorted({*self._roles.values(), *key_columns(header.names).values()})
        self._quoting = Quoting(header.delimiter, len(header.names))

    def pieces(self, blocks: Iterator[bytes]) -> Iterator[Piece]:
        n_lines = 0
        for block in blocks:
            while n_lines < self._header.line and block:
                block, n_lines = block.partition(b"\n")[2], n_lines + 1
            if block:
                block, n_new = self._quoting.standard(block), _count(block, b"\n")
                table, lines, faults = self._regular(block, n_new) or self._irregular(block)
                yield self._words_alone(Piece(table, lines + n_lines + 1, faults))
                n_lines += n_new

    def _regular(self, block: bytes, n_lines: int) -> Piece | None:
        """Arrow reads a block fast, provided that each line is a row with all its cells."""
        if self._header.is_spaced:
            return None
        names = [str(place) for place in range(len(self._header.names))]
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(block),
                arrow_csv.ReadOptions(column_names=names),
                arrow_csv.ParseOptions(
                    delimiter=self._header.delimiter,
                    quote_char=self._quoting.is_used and '"',
                    ignore_empty_lines=False,
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=[names[place] for place in self._kept],
                ),
            )
        except pa.ArrowInvalid:
            return None
        return Piece(table, np.arange(n_lines)) if len(table) == n_lines else None

    def _irregular(self, block: bytes) -> Piece:
        rows: list[list[str]] = []
        width, lines, faults = len(self._header.names), [], {}
        for line, cells, fault in self._rows([f"{text}\n" for text in block.decode().split("\n")]):
            if fault := fault or (self._misfit(cells) if len(cells) != width else ""):
                faults[len(rows)] = fault
            rows.append(cells + [""] * (width - len(cells)))
            lines.append(line)
        columns = {
            str(place): pa.array([row[place] for row in rows], pa.string()) for place in self._kept
        }
        return Piece(pa.table(columns), np.array(lines, np.int64), faults)

    def _rows(self, lines: list[str]) -> Iterator[tuple[int, list[str], str]]:
        """A quote that is never closed costs its own line, and not those after it."""
        start = 0
        while start < len(lines):
            reader = csv.reader(
                map(lines.__getitem__, range(start, len(lines))),
                delimiter=self._header.delimiter,
                quoting=csv.QUOTE_MINIMAL if self._quoting.is_used else csv.QUOTE_NONE,
                skipinitialspace=self._header.is_spaced,
                strict=True,
            )
            line = start
            try:
                for cells in reader:
                    yield line, cells, ""
                    line = start + reader.line_num
            except csv.Error:
                cells = lines[line].strip("\n").split(self._header.delimiter)
                yield line, [cell.strip('"') for cell in cells], "a quote is not closed"
            start = line + 1

    def _misfit(self, cells: list[str]) -> str:
        """Rows may lose their empty last cells or gain some, and tabs may set off notes."""
        width, head = len(self._header.names), self._roles["head"]
        if len(cells) < width:
            is_cut = head < len(cells) <= max(self._roles.values()) and cells[head].strip()
            fits = not is_cut
        else:
            has_notes = self._header.delimiter == "\t" and len(cells) < 2 * width - 1
            fits = has_notes or not "".join(cells[width:]).strip()
        return "" if fits else f"wrong number of columns: {len(cells)}, where {width} are expected"

    def _words_alone(self, piece: Piece) -> Piece:
        """Without empty rows, remarks, and the header again where files were joined."""
        table, head = piece.table, str(self._roles["head"])
        name = plain(self._header.names[self._roles["head"]])
        ids, heads = as_text(table[str(self._roles["id"])]), as_text(table[head])
        headless = for_each_cell(
            heads, lambda cell: not cell.isdigit() and plain(cell) in ("", name)
        )
        is_kept = np.ones(len(table), bool)
        suspects = np.flatnonzero(headless)
        suspects = suspects[are_words(ids.take(suspects), heads.take(suspects))]
        for row, cells in zip(suspects, table.take(suspects).to_pylist(), strict=True):
            filled = [cell for cell in cells.values() if cell.strip()]
            if filled and re.match(r"#\s*(sent_id|newdoc)", filled[0]):
                raise UdshapeError(
                    f"{self._path}, line {piece.lines[row]}: a table cannot have CoNLL-U's "
                    "comments. Save it tab-separated, without the header row."
                )
            is_remark = len(filled) == 1 and not re.search(r"^\W*\d", filled[0])
            is_kept[row] = bool(filled) and not is_remark and plain(cells[head]) != name
        names = [self._header.names[place] for place in self._kept]
        table = table.rename_columns(names)
        if is_kept.all():
            return piece._replace(table=table)
        places = np.cumsum(is_kept) - 1
        faults = {int(places[row]): why for row, why in piece.faults.items() if is_kept[row]}
        return Piece(table.filter(is_kept), piece.lines[is_kept], faults)
