"""The cells that we need of each row, wherever its sentence keeps them."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.formats.conllu.boundaries import FEWEST_COLUMNS
from udshape.formats.conllu.lines import Dialect, Layout, unquoted
from udshape.formats.conllu.rows import Rows
from udshape.formats.word_rows import NO_NUMBER, are_words, flags, starts_with, whole_numbers
from udshape.wording import listed

_CONLLU = Layout(10)
_CORENLP = Layout(FEWEST_COLUMNS, xpos=-1, head=5, deprel=6, feats=-1, deps=-1, misc=-1)
# ID FORM LEMMA PLEMMA POS PPOS FEAT PFEAT HEAD PHEAD DEPREL PDEPREL. P is for a parser's own.
_CONLL_2009 = Layout(12, upos=4, xpos=-1, head=8, deprel=10, feats=6, deps=-1, misc=-1)


def word_columns(
    rows: Rows, offsets: np.ndarray, dialect: Dialect, wants: Callable[[str], bool]
) -> tuple[dict[str, pa.Array], dict[int, str]]:
    """The columns that a `Layout` names; and why some sentences fit no layout."""
    lengths, widths = np.diff(offsets), rows.widths
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    usual = dialect.declared or _CONLLU
    layouts, faults = np.tile(usual, (len(lengths), 1)), {}

    if len(irregular := np.unique(sentence[widths != usual.width])):
        trimmed = pc.utf8_rtrim_whitespace(rows.lines())
        filled = pc.count_substring(trimmed, "\t").to_numpy() + 1
        is_sound = ~_run_together(rows, usual)
        is_ragged = is_sound & _reach_their_heads(rows, usual)
        first_rows = rows[offsets[irregular]].to_lists()
        for number, first_row in zip(irregular.tolist(), first_rows, strict=True):
            own = slice(offsets[number], offsets[number + 1])
            found = set(widths[own].tolist())
            layout = _fitting(found, set(filled[own].tolist()), dialect.declared)
            if not layout and is_ragged[own].all():
                layout = usual
            if not dialect.declared and min(found) >= _CONLL_2009.width:
                layout = _conll_2009(first_row) or layout
            if layout and is_sound[own].all():
                layouts[number] = layout
            else:
                counts = listed([str(width) for width in sorted(found)])
                faults[number] = (
                    f"wrong number of columns: {counts}, where {usual.width} are expected"
                )

    places = dict(zip(Layout._fields[1:], layouts.T[1:], strict=True))
    columns = {
        name: rows.cells_at(at[sentence] if len(irregular) else getattr(usual, name))
        for name, at in places.items()
        if wants(name) or name == "deprel"
    }
    all_quoted = starts_with(columns["deprel"], '"')
    if dialect.is_quoted or all_quoted.any():
        for name in columns.keys() - {"id", "head"}:
            columns[name] = _unquoted(columns[name], all_quoted, dialect.is_quoted)
    # CoNLL-X has a second tree where CoNLL-U has DEPS and MISC.
    if "deps" in columns and pc.any(pc.utf8_is_digit(columns["deps"])).as_py():
        columns = {name: each for name, each in columns.items() if name not in ("deps", "misc")}
    return columns | {"id": columns["id"].dictionary_encode()}, faults


def _fitting(widths: set[int], filled: set[int], declared: Layout | None) -> Layout | None:
    """The layout of a sentence whose rows have `widths` cells, or `filled` without the padding."""
    even_width = min(widths) if len(widths) == 1 else 0
    if declared:
        return declared if filled == {declared.width} or even_width > declared.width else None
    if filled == {_CORENLP.width}:
        return _CORENLP
    # An empty MISC may have lost its tab, and a spreadsheet may have added columns.
    return _CONLLU if filled <= {9, 10} or even_width >= 8 else None


def _reach_their_heads(rows: Rows, layout: Layout) -> np.ndarray:
    """Whether each row has all its columns, and no stray tab has moved its head."""
    ids, heads = rows.cells_at(layout.id), rows.cells_at(layout.head)
    has_head = (whole_numbers(heads) != NO_NUMBER) | ~are_words(ids, heads)
    n_needed = layout.width - (layout == _CONLLU)
    return has_head & (rows.widths >= n_needed)


def _run_together(rows: Rows, layout: Layout) -> np.ndarray:
    """Whether a row's further columns are in fact the next word, whose line break was lost."""
    found = np.zeros(len(rows), bool)
    wide = np.flatnonzero(rows.widths >= layout.width + _last_needed(layout))
    for place, row in zip(wide, rows[wide].to_lists(), strict=True):
        if re.fullmatch("[0-9]{1,4}", row[layout.id]):
            found[place] = any(
                row[start + layout.id].endswith(str(int(row[layout.id]) + 1))
                and row[start + layout.head].isdigit()
                and row[start + layout.deprel][:1].isalpha()
                for start in range(layout.width - 1, len(row) - _last_needed(layout))
            )
    return found


def _last_needed(layout: Layout) -> int:
    return max(layout.id, layout.form, layout.upos, layout.head, layout.deprel)


def _conll_2009(row: list[str]) -> Layout | None:
    """A sentence's layout, if its first row shows it. A parser fills the P columns alone."""
    head, parsed_head = row[_CONLL_2009.head : _CONLL_2009.head + 2]
    tag = _CONLL_2009.upos + (row[_CONLL_2009.upos] == "_")
    if row[_CONLLU.head].isdigit():
        return None
    if head.isdigit() and (parsed_head.isdigit() or parsed_head in ("_", "-1")):
        return _CONLL_2009._replace(upos=tag)
    if head in ("_", "-1") and parsed_head.isdigit():
        return _CONLL_2009._replace(upos=tag, head=9, deprel=11)
    return None


def _unquoted(cells: pa.Array, all_quoted: np.ndarray, is_from_spreadsheet: bool) -> pa.Array:
    """A spreadsheet quotes either all text or the cells that hold a quote or a comma.

    Elsewhere such a cell is a word with its quotes.
    """
    has_quote = flags(pc.starts_with(cells, '"'))
    if not has_quote.any():
        return cells
    plain = [
        unquoted(cell)
        if always or (is_from_spreadsheet and re.search('""|,', cell[1:-1]))
        else cell
        for cell, always in zip(
            cells.filter(has_quote).to_pylist(), all_quoted[has_quote], strict=True
        )
    ]
    return pc.replace_with_mask(cells, pa.array(has_quote), pa.array(plain))
