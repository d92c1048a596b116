"""CSV and TSV with one row a word. `header` recognises such a table, and `reader` reads it."""

from udshape.formats.delimited.header import find_header
from udshape.formats.delimited.reader import read_delimited

__all__ = ["find_header", "read_delimited"]
