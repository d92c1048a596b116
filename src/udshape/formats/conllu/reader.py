"""A CoNLL-U file as rows of words, a bounded block at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from threading import Event
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.errors import NoTreebank, UdshapeError
from udshape.formats.conllu.boundaries import (
    NEWDOC,
    NEWPAR,
    NO_COMMENTS,
    SENT_ID,
    Sentences,
    find_sentences,
    last_sentence,
)
from udshape.formats.conllu.cells import word_columns
from udshape.formats.conllu.lines import OPENING, Dialect, line_blocks
from udshape.formats.conllu.rows import Rows
from udshape.formats.opening import Source
from udshape.formats.word_rows import (
    MAX_COMMENT_KEYS,
    MAX_SENTENCE_LINES,
    NAME_THE_COLUMNS,
    NO_NUMBER,
    WordRows,
    flags,
    whole_number,
    whole_numbers,
)
from udshape.parallel import Ready, stop_if_abandoned

_NO_KEYS = (SENT_ID, NEWDOC, NEWPAR, "global.columns")
_ROWS_LOOKED_AT = 1000
FEWEST_LINES_FOR_A_THREAD = 20_000  # with fewer, threads mostly wait for the interpreter


def read_conllu(source: Source) -> Iterator[Callable[[], WordRows]]:
    """Parts of whole sentences. They may be read side by side, but must be started in order."""
    reader = _Reader(source.name, source.wants)
    for lines, dialect in line_blocks(source.text(), source.name):
        yield from reader.cut(is_complete=dialect.declared != reader.dialect.declared)
        reader.hold(lines, dialect)
    yield from reader.cut(is_complete=True)


class _Part(NamedTuple):
    lines: pa.Array
    n_before: int  # lines
    dialect: Dialect
    is_first: bool


class _Reader:
    """Cuts a file into parts, and keeps what one of them leaves to the next."""

    def __init__(self, path: str, wants: Callable[[str], bool]) -> None:
        self.path, self._wants = path, wants
        self.dialect = Dialect()
        self._n_lines = 0
        self._held = pa.array([], pa.string())  # whose last sentence may go on
        self._last_read: Event | None = None
        # A part uses these only once the part before it is read.
        self._n_sentences = 0
        self._open = {NEWDOC: "", NEWPAR: ""}  # the last document and paragraph
        self._keys: set[str] = set()

    def hold(self, lines: pa.Array, dialect: Dialect) -> None:
        self._held, self.dialect = pa.concat_arrays([self._held, lines]), dialect

    def cut(self, *, is_complete: bool) -> Iterator[Callable[[], WordRows]]:
        """The held lines as a part, if there is one. Their last sentence may have to wait."""
        if not len(self._held):
            return
        begin, end = last_sentence(self._held, self.dialect.declared)
        part = _Part(self._held, self._n_lines, self.dialect, self._last_read is None)
        is_endless = len(self._held) - begin > MAX_SENTENCE_LINES
        if is_endless or not is_complete:
            end = begin
        if end:
            before, self._last_read = self._last_read, Event()
            self._held, self._n_lines = self._held[end:], self._n_lines + end
            part = part._replace(lines=part.lines[:end])
            read = partial(self._read, part, before, self._last_read)
            yield Ready(read()) if end < FEWEST_LINES_FOR_A_THREAD else read
        elif is_endless:
            self._sentences(part)  # fails if this is no CoNLL-U at all
        if is_endless:
            raise UdshapeError(
                f"{self.path}, line {self._n_lines + 1}: no sentence ends in the next "
                f"{MAX_SENTENCE_LINES:,} lines. Are the blank lines between sentences missing?"
            )

    def _sentences(self, part: _Part) -> Sentences:
        found = find_sentences(part.lines, part.dialect.declared)
        if len(found) and part.is_first and not part.dialect.declared:
            self._refuse_other_formats(found)
        return found

    def _read(self, part: _Part, before: Event | None, done: Event) -> WordRows:
        try:
            found = self._sentences(part)
            columns, faults = word_columns(found.rows, found.offsets, part.dialect, self._wants)
            for number in found.with_blank_line.tolist():
                faults[number] = "blank line inside the sentence"
            more = {}
            if self._wants("comment_lines") and not part.dialect.is_quoted:
                more = _comment_lines(part.lines, found)
            while before and not before.wait(0.1):
                stop_if_abandoned()  # the part before may never start
            lines = part.n_before + found.first_lines + 1
            ids, documents, paragraphs, comments = self._comments(found, lines)
        finally:
            done.set()
        if any(paragraphs):
            more = {"paragraphs": paragraphs} | more
        paths = np.repeat(np.array([self.path], object), len(found))
        return WordRows(
            found.offsets, columns, ids, documents, paths, lines, comments, faults, more
        )

    def _comments(
        self, found: Sentences, lines: np.ndarray
    ) -> tuple[pa.Array, np.ndarray, np.ndarray, dict[str, pa.Array]]:
        """Each sentence's id, document and paragraph, and its other comments."""
        count = len(found)

        def column(key: str) -> pa.Array:
            """Null where a sentence has no such comment."""
            places, values = found.comments.get(key, NO_COMMENTS)
            own = np.full(count + 1, -1)
            own[np.searchsorted(found.anchors, places)] = np.arange(len(places))
            return values.take(pa.array(own[:-1], mask=own[:-1] < 0))

        ids = column(SENT_ID).fill_null("")
        if pc.any(is_unnamed := pc.equal(ids, "")).as_py():
            numbers = pa.array(self._n_sentences + 1 + np.arange(count)).cast(pa.string())
            ids = pc.if_else(is_unnamed, numbers, ids)
        self._n_sentences += count
        comments = {}
        for key, (places, _) in found.comments.items():
            has_room = key in self._keys or len(self._keys) < MAX_COMMENT_KEYS
            if has_room and key not in _NO_KEYS and places[0] < found.anchors[count - 1]:
                self._keys.add(key)
                comments[key] = column(key).fill_null("")
        paragraphs = pc.coalesce(*map(column, (NEWPAR, "newpar id", "newpar_id")))
        documents = self._spans(NEWDOC, column(NEWDOC), lines)
        return ids, documents, self._spans(NEWPAR, paragraphs, lines), comments

    def _spans(self, key: str, marks: pa.Array, lines: np.ndarray) -> np.ndarray:
        """Each sentence's document or paragraph. `marks` is null but where one starts."""
        starts = flags(marks.is_valid())
        names = [self._open[key], *marks.drop_null().to_pylist()]
        if not all(names[1:]):
            marked = zip(names[1:], lines[starts].tolist(), strict=True)
            names[1:] = [name or f"{key} at line {line}" for name, line in marked]
        self._open[key] = names[-1]
        return np.array(names, object)[np.cumsum(starts)]

    def _refuse_other_formats(self, found: Sentences) -> None:
        rows = found.rows[: found.offsets[1]]
        is_numbered, widths = whole_numbers(rows.cells_at(0)) != NO_NUMBER, rows.widths
        # Where the word comes first, some words are numbers.
        is_vertical = len(rows) > 2 and len(set(widths)) == 1 and is_numbered.mean() < 0.5
        has_word = (is_numbered & (widths > 1)).any() and not is_vertical
        if not len(rows) or (has_word and not _is_running_text(found.rows)):
            return
        [cells] = rows[:1].to_lists()
        first = " ".join(cells).strip()
        if "\0" in first:
            cause = "it is not UTF-8 text. If it is UTF-16, say so with the encoding option"
        elif max(first.count(","), first.count(";")) >= 6:
            cause = (
                "its columns seem to be separated by commas or semicolons. Save it tab-separated, "
                "or give it a header row with `id` and `head`"
            )
        else:
            cause = (
                f"expected a word line, found {first[:60]!r}. Plain text needs a parser: add "
                "--language with its language, such as en, or run udshape parse first"
            )
            is_table = widths[0] > 2 and np.mean(widths == widths[0]) > 0.5
            if is_table and any(cell.isdigit() for cell in cells):
                cause += f". {NAME_THE_COLUMNS}"
        line = found.first_lines[0] + 1
        raise NoTreebank(f"{self.path}, line {line}: this is not CoNLL-U: {cause}.")


def _comment_lines(lines: pa.Array, found: Sentences) -> dict[str, pa.Array]:
    """Each sentence's, with a line break at the end, which tells none from unknown."""
    lines = lines.take(found.comment_places)
    if pc.any(pc.starts_with(lines, OPENING)).as_py():  # they were the tags of a vertical
        return {}
    offsets = np.r_[0, np.searchsorted(found.comment_places, found.anchors, "right")]
    joined = pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), lines), "\n")
    return {"comment_lines": pc.binary_join_element_wise(joined, "", "\n")}


def _is_running_text(rows: Rows) -> bool:
    """A line of text may start with a number too, but such lines are few, or of many widths."""
    rows = rows[:_ROWS_LOOKED_AT]
    is_numbered = whole_numbers(rows.cells_at(0)) != NO_NUMBER
    if np.mean(is_numbered & (rows.widths == 10) & (whole_numbers(rows.cells_at(6)) >= 0)) >= 1 / 4:
        return False
    first, widths = rows.to_lists(), Counter[int]()
    for row in filter(_is_like_a_word, first):
        widths[len(row)] += 1
        if widths[len(row)] >= len(first) / 4:
            return False
    return True


def _is_like_a_word(row: list[str]) -> bool:
    """A number, and then one word alone, or cells of which one may be a head."""
    number, *others = (cell.strip('" ') for cell in row)
    has_head = any(cell == "_" or whole_number(cell) != NO_NUMBER for cell in others)
    is_one_word = len(others) == 1 and " " not in others[0]
    return whole_number(number) != NO_NUMBER and (has_head or is_one_word)
