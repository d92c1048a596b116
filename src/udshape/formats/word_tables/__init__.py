"""Tables of trees, with one row a word or one row a sentence, as rows of words.

A file's reader gives `Piece`s. `column_names` tells what the columns hold, and `by_word` or
`by_sentence` makes `WordRows` of them.
"""
