"""Where the sentences are in a block of tidy lines, and the comments that stand before each."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.formats.conllu.lines import OPENING, Layout
from udshape.formats.conllu.rows import Rows
from udshape.formats.word_rows import flags, starts_with, whole_numbers

SENT_ID, NEWDOC, NEWPAR = "sent_id", "newdoc", "newpar"
_SPELLINGS = {"newdoc id": NEWDOC, "newdoc_id": NEWDOC}
# Older files leave out the equals sign. A remark such as `# sent_id was changed` is no id.
_BARE = re.compile(r"(sent_id|newdoc[ _]id|newdoc|newpar[ _]id|newpar)(?:\s+(\S+))?")
FEWEST_COLUMNS = 7
_LAST_LINES = 256  # mostly hold a few sentences


class Comments(NamedTuple):
    """For each key, the places of the lines that have it, and its values there."""

    places: np.ndarray
    values: pa.Array


NO_COMMENTS = Comments(np.zeros(0, np.int64), pa.array([], pa.string()))


def comments_by_key(lines: pa.Array, places: np.ndarray) -> dict[str, Comments]:
    """Read the comments at `places`. Those that give no value are passed over."""
    comments = lines.take(places)
    if pc.any(pc.starts_with(comments, OPENING)).as_py():  # a tag has one for each attribute
        parts = pc.split_pattern(comments, OPENING)
        comments, places = parts.flatten(), np.repeat(places, parts.value_lengths().to_numpy())
    bodies = pc.utf8_trim(comments, "# \t\x1a")
    has_value = flags(pc.match_substring(bodies, "="))
    bodies = pc.if_else(has_value, pc.utf8_ltrim(comments, "#"), bodies)
    is_bare = ~has_value & flags(pc.match_substring_regex(bodies, "^(?:sent_id|newdoc|newpar)"))
    if is_bare.any():
        completed = [_with_equals_sign(body) for body in bodies.filter(is_bare).to_pylist()]
        bodies = pc.replace_with_mask(bodies, pa.array(is_bare), pa.array(completed))

    halves = pc.split_pattern(bodies.filter(has_value | is_bare), "=", max_splits=1)
    places = places[has_value | is_bare]
    keys = pc.utf8_trim_whitespace(pc.list_element(halves, 0)).dictionary_encode()
    values = pc.utf8_trim_whitespace(pc.list_element(halves, 1))
    names = [_SPELLINGS.get(key, key) for key in keys.dictionary.to_pylist()]
    first_spelling = {name: number for number, name in reversed(list(enumerate(names)))}
    key = np.array([first_spelling[name] for name in names], np.int64)[keys.indices.to_numpy()]
    groups = np.split(np.argsort(key, kind="stable"), np.cumsum(np.bincount(key)))
    return {
        name: Comments(places[group], values.take(group))
        for name, group in zip(names, groups, strict=False)
        if name and len(group)
    }


def _with_equals_sign(body: str) -> str:
    found = _BARE.fullmatch(body)
    if not found or (found[1] == SENT_ID and not found[2]):
        return "="
    return f"{found[1]}={found[2] or ''}"


@dataclass(frozen=True)
class Sentences:
    """A row is a line that is neither blank nor a comment. Places count the block's lines."""

    row_places: np.ndarray
    rows: Rows
    offsets: np.ndarray  # sentence `i` has the rows from `offsets[i]`
    first_lines: np.ndarray
    anchors: np.ndarray  # a sentence's first row or, if it has none, its sent_id
    comments: dict[str, Comments]  # those that stand before a sentence
    comment_places: np.ndarray  # of all their lines
    with_blank_line: np.ndarray  # the sentences that a stray blank line cuts in two

    def __len__(self) -> int:
        return len(self.anchors)

    def cut_after(self, sentence: int, n_lines: int) -> int:
        """The place of the first line that may belong to a later sentence."""
        start, end = self.offsets[sentence : sentence + 2]
        last = self.row_places[end - 1] if end > start else self.anchors[sentence]
        later = (places[places > last][:1] for places in (self.comment_places, self.anchors))
        return int(np.concatenate(list(later)).min(initial=n_lines))


def find_sentences(lines: pa.Array, declared: Layout | None) -> Sentences:
    is_blank = pc.binary_length(lines).to_numpy() == 0
    is_comment = starts_with(lines, "#")
    if declared and declared.id:
        is_comment[is_comment] = ~_are_rows(lines.filter(is_comment), declared)
    row_places = np.flatnonzero(~is_blank & ~is_comment)
    rows = Rows.of(lines)[row_places]

    # A comment among a sentence's rows, or straight after them, says nothing about the next one.
    is_opening = is_comment.copy()
    is_opening[is_comment] = flags(pc.starts_with(lines.filter(is_comment), OPENING))
    paragraph = np.cumsum(is_blank | is_opening)
    row_paragraphs = np.concatenate([[-1], paragraph[row_places]])
    comment_places = np.flatnonzero(is_comment)
    follows_row = row_paragraphs[np.searchsorted(row_places, comment_places)]
    comment_places = comment_places[follows_row != paragraph[comment_places]]
    comments = comments_by_key(lines, comment_places)

    # Of several ids before one row, all but the last have lost their words.
    id_places = comments.get(SENT_ID, NO_COMMENTS).places
    next_row = np.searchsorted(row_places, id_places)
    lost = id_places[next_row == np.append(next_row[1:], len(row_places))[: len(next_row)]]

    after_blank = np.flatnonzero(np.diff(row_paragraphs))
    unnamed = after_blank[(after_blank > 0) & ~np.isin(after_blank, next_row)]
    cut_in_two, broken_word = _slips(rows, unnamed, declared or Layout(FEWEST_COLUMNS))
    first_rows = after_blank[~np.isin(after_blank, np.concatenate([cut_in_two, broken_word]))]

    anchors = np.sort(np.concatenate([row_places[first_rows], lost]))
    offsets = np.append(np.searchsorted(row_places, anchors), len(row_places))
    # A sentence starts with the paragraph that holds its id, or else its first row.
    leads = anchors.copy()
    leads[np.searchsorted(anchors, id_places)] = id_places
    ends = is_blank | np.roll(is_opening, -1)
    ends[lost] = True
    separators = np.concatenate([[-1], np.flatnonzero(ends)])
    first_lines = separators[np.searchsorted(separators, leads) - 1] + 1
    with_blank_line = np.searchsorted(offsets, cut_in_two, "right") - 1
    return Sentences(
        row_places, rows, offsets, first_lines, anchors, comments, comment_places, with_blank_line
    )


def last_sentence(lines: pa.Array, declared: Layout | None) -> tuple[int, int]:
    """The places where the lines of the last sentence begin and end; both 0 if there is none.

    Whether a sentence starts at a row shows in the lines since the row before. So the last lines
    tell, once they hold a whole sentence between two others.
    """
    start = max(len(lines) - _LAST_LINES, 0)
    while len(found := find_sentences(lines[start:], declared)) < 3 and start:
        start = max(len(lines) - 8 * (len(lines) - start), 0)
    cuts = [found.cut_after(n, len(lines) - start) + start for n in range(len(found))[-2:]]
    begin, end = [0, 0, *cuts][-2:]
    return begin, end


def _are_rows(comments: pa.Array, layout: Layout) -> np.ndarray:
    """Where FORM comes first, a line that starts with # may be a word."""
    n_after = layout.width - layout.id - 1
    numbered = rf"^(?:[^\t]*\t){{{layout.id}}}[0-9][-.0-9]*(?:\t[^\t]*){{{n_after}}}"
    return flags(pc.match_substring_regex(comments, numbered))


def _slips(rows: Rows, places: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Of the rows at `places`, which follow a blank line, those that go on with a sentence.

    Its first half may look like a tree. Either the numbering goes on, or a word is a line break.
    """
    before, after = rows[places - 1], rows[places]
    first_cells = after.cells_at(layout.id)
    last, following = whole_numbers(before.cells_at(layout.id)), whole_numbers(first_cells)
    goes_on = (last > 0) & (following == last + 1)
    opens = (following >= 0) | flags(pc.starts_with(first_cells, "1-"))
    is_short = before.widths < min(layout.width, FEWEST_COLUMNS)
    return places[goes_on], places[~opens & is_short]
