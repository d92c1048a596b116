"""CoNLL-U, and the neighbouring formats that parsers, editors and spreadsheets save.

Reading works on columns, in three steps: `lines` tidies blocks of lines, `sentences` finds where
sentences start, and `reader` cuts them into rows of words. docs/formats.md lists what is taken.
"""

from udshape.formats.conllu.reader import read_conllu
from udshape.formats.conllu.writer import write_conllu

__all__ = ["read_conllu", "write_conllu"]
