"""The five cells that we need of each row, wherever its sentence keeps them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.formats.conllu.lines import Layout, flags, unquoted
from udshape.formats.conllu.sentences import FEWEST_COLUMNS

_CONLLU = Layout(10)
_CORENLP = Layout(FEWEST_COLUMNS, head=5, deprel=6)


def word_columns(
    cells: pa.ListArray, offsets: np.ndarray, declared: Layout | None
) -> tuple[list[pa.Array], dict[int, str]]:
    """ID, FORM, UPOS, HEAD and DEPREL; and why some sentences fit no layout."""
    lengths, widths = np.diff(offsets), cells.value_lengths().to_numpy()
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    usual = declared or _CONLLU
    layouts, faults = np.tile(usual, (len(lengths), 1)), {}

    if len(irregular := np.unique(sentence[widths != usual.width])):
        trimmed = pc.utf8_rtrim_whitespace(pc.binary_join(cells, "\t"))
        filled = pc.count_substring(trimmed, "\t").to_numpy() + 1
        for number in irregular.tolist():
            rows = slice(offsets[number], offsets[number + 1])
            found = set(widths[rows].tolist())
            if layout := _fitting(found, set(filled[rows].tolist()), declared):
                layouts[number] = layout
            else:
                counts = " and ".join(map(str, sorted(found)))
                faults[number] = (
                    f"wrong number of columns: {counts}, where {usual.width} are expected"
                )

    starts, columns = cells.offsets.to_numpy()[:-1], []
    for places in layouts.T[1:]:
        place = places[sentence]
        is_missing = (place < 0) | (place >= widths)
        columns.append(cells.values.take(pa.array(starts + place, mask=is_missing)).fill_null(""))
    ids, forms, tags, heads, relations = columns
    all_quoted = flags(pc.starts_with(relations, '"'))
    forms, tags, relations = (_unquoted(texts, all_quoted) for texts in (forms, tags, relations))
    return [ids, forms, tags, heads, relations], faults


def _fitting(widths: set[int], filled: set[int], declared: Layout | None) -> Layout | None:
    """The layout of a sentence whose rows have `widths` cells, or `filled` without the padding."""
    even_width = min(widths) if len(widths) == 1 else 0
    if declared:
        return declared if filled == {declared.width} or even_width > declared.width else None
    if filled == {_CORENLP.width}:
        return _CORENLP
    # An empty MISC may have lost its tab, and a spreadsheet may have added columns.
    return _CONLLU if filled <= {9, 10} or even_width >= 8 else None


def _unquoted(cells: pa.Array, all_quoted: np.ndarray) -> pa.Array:
    """A spreadsheet quotes either all text or the cells that hold a quote or a comma."""
    has_quote = flags(pc.starts_with(cells, '"'))
    if not has_quote.any():
        return cells
    plain = [
        unquoted(cell) if always or '""' in cell[1:-1] or "," in cell else cell
        for cell, always in zip(
            cells.filter(has_quote).to_pylist(), all_quoted[has_quote], strict=True
        )
    ]
    return pc.replace_with_mask(cells, pa.array(has_quote), pa.array(plain))
