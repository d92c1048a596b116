"""JSON and JSON Lines from Hugging Face, pandas, Stanza and spaCy, and spaCy's DocBin.

`values` parses a file, `flattening` finds the words or sentences in a value, however they are
nested, and `reader` makes a table of them.
"""
