"""JSON and JSON Lines from Hugging Face, pandas, Stanza and spaCy, and spaCy's DocBin.

`values` parses a file, `records` finds the words or sentences in a value, however they are nested,
and `reader` makes a table of them.
"""

from udshape.formats.json_records.docbin import read_docbin
from udshape.formats.json_records.reader import read_json
from udshape.formats.json_records.values import FILLER

__all__ = ["FILLER", "read_docbin", "read_json"]
