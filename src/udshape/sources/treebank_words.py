"""A treebank's words, to be parsed again. Its own heads do not matter, and may be missing."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from udshape.formats.archives import is_archive
from udshape.formats.opening import open_source
from udshape.formats.reading import chunks_of, tree_files
from udshape.formats.recognition import rows_in
from udshape.formats.rejected import requiring_trees
from udshape.formats.word_rows import NO_NUMBER, WordRows, pack, whole_numbers
from udshape.trees.documents import gather
from udshape.trees.forest import Forest


def treebank_words(path: Path, encoding: str) -> Forest:
    chunks: list[Forest] = []
    for file in tree_files(path, encoding, report=True):
        with open_source(file, encoding) as source:
            if is_archive(source) or source.start.startswith(b"PAR1"):  # these give only trees
                chunks += chunks_of([file], encoding, join_roots=True)
            else:
                chunks += (pack(_on_first_word(rows)) for rows in rows_in(source))
    return gather(requiring_trees(chunks, strict=False))


def _on_first_word(rows: WordRows) -> WordRows:
    """Heads that make a tree of any sentence. Ranges and empty nodes keep theirs."""
    numbers = whole_numbers(rows.word_ids)
    heads = pc.if_else(pa.array(numbers == 1), "0", "1")
    return replace(rows, heads=pc.if_else(pa.array(numbers == NO_NUMBER), rows.heads, heads))
