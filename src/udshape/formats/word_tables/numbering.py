"""spaCy's way to number words, turned into CoNLL's."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.formats.word_rows import NO_NUMBER, WordRows, labels_of, whole_numbers
from udshape.trees.labels import BLANKS


def numbered_from_one(rows: WordRows, id_before: int = NO_NUMBER) -> WordRows:
    """Words may count from 0 or through a whole document, and a root may be its own head, or -1.

    `rows` hold words alone, and `id_before` is the ID of the word before the first.
    """
    ids, heads = whole_numbers(rows["id"]), whole_numbers(rows["head"])
    lengths = np.diff(rows.offsets)
    starts = np.repeat(rows.offsets[:-1], lengths)
    first, before = ids[starts], np.append(id_before, ids)[starts]
    shift = np.where((first == 0) | ((before >= 0) & (first == before + 1)), first - 1, 0)
    is_root = (heads == ids) | (heads == -1)
    if is_root.any():  # with another relation, such a head is a fault
        relations = labels_of(rows["deprel"])
        is_root &= relations.where(lambda name: name.lower() == "root" or name in BLANKS)
    if not is_root.any() and not shift.any():
        return rows

    is_root |= (heads == 0) & (first != 0)
    new_heads = np.where(is_root, 0, np.where(heads > shift, heads - shift, -1))
    return rows.with_columns(
        id=_written(ids - shift, rows["id"], ids), head=_written(new_heads, rows["head"], heads)
    )


def _written(numbers: np.ndarray, cells: pa.Array, old: np.ndarray) -> pa.Array:
    """Cells that held no number stay as they were, to be quoted in the reason for a rejection."""
    return pc.if_else(
        old == NO_NUMBER, cells.cast(pa.string()), pa.array(numbers).cast(pa.string())
    )
