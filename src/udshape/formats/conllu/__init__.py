"""CoNLL-U, and the neighbouring formats that parsers, editors and spreadsheets save.

Reading works on columns, in three steps: `lines` tidies blocks of lines, `boundaries` finds where
sentences start, and `reader` cuts them into rows of words. docs/formats.md lists what is taken.
"""
