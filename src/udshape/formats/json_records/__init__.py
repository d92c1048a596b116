"""JSON and JSON Lines from Hugging Face, pandas, Stanza and spaCy, and spaCy's DocBin.

`records` finds the words or sentences in a value, however they are nested, and `reader` makes a
table of them.
"""

from udshape.formats.json_records.reader import FILLER, read_docbin, read_json

__all__ = ["FILLER", "read_docbin", "read_json"]
