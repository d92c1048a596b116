"""A treebank's words, to be parsed again. Its own heads do not matter, and may be missing."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.errors import UdshapeError
from udshape.formats.archives import is_archive
from udshape.formats.folders import tree_files
from udshape.formats.opening import open_source
from udshape.formats.reading import chunks_of
from udshape.formats.recognition import rows_in
from udshape.formats.rejected import requiring_trees
from udshape.formats.word_rows import (
    NO_NUMBER,
    Sentence,
    WordRows,
    pack,
    pack_sentences,
    whole_numbers,
)
from udshape.sources.parsers import Parse
from udshape.trees.documents import gather
from udshape.trees.forest import Forest, has_words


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
    numbers = whole_numbers(rows["id"])
    heads = pc.if_else(pa.array(numbers == 1), "0", "1")
    return rows.with_columns(head=pc.if_else(pa.array(numbers == NO_NUMBER), rows["head"], heads))


def require_words(gold: Forest, name: str) -> Forest:
    if not any(map(has_words, gold.words)):
        raise UdshapeError(f"{name} has no words to parse")
    return gold


def reparsed(gold: Forest, parses: Sequence[Parse | str]) -> tuple[Forest, np.ndarray]:
    """The trees with all that `gold` knows of their sentences, and which sentences have one.

    In place of a tree, `parses` may have the reason that there is none.
    """
    sentences = []
    for tree, parse in enumerate(parses):
        place = gold.paths[tree], int(gold.lines[tree]), gold.documents[tree]
        if isinstance(parse, str):
            sentences.append(Sentence([], gold.ids[tree], (), (), (), *place, fault=parse))
        else:
            words = gold.words[tree].split("\t") if gold.words[tree] else ()
            labels = words, parse.tags, parse.relations
            sentences.append(Sentence(parse.heads, gold.ids[tree], *labels, *place))
    is_tree = np.array([not sentence.fault for sentence in sentences], bool)
    return pack_sentences(sentences, gold.comments), is_tree
