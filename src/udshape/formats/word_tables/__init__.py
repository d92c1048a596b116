"""Tables of trees, with one row a word or one row a sentence, as rows of words.

A file's reader gives `Piece`s. `columns` tells from their names what the columns hold, and `words`
or `sentences` makes `WordRows` of them.
"""
