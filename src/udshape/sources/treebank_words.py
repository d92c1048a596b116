"""A treebank's words, to be parsed again. Its own heads do not matter, and may be missing."""

from collections.abc import Sequence
from dataclasses import replace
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
from udshape.formats.word_rows import (
    NO_NUMBER,
    WordRows,
    labels_of,
    pack,
    requiring_trees,
    whole_numbers,
)
from udshape.sources.parsers import Parse
from udshape.trees.documents import gather
from udshape.trees.forest import Forest, has_words
from udshape.trees.labels import Labels
from udshape.trees.sentences import Rejected


def treebank_words(path: Path, encoding: str) -> Forest:
    chunks: list[Forest] = []
    for file in tree_files(path, encoding, report=True):
        with open_source(file, encoding) as source:
            if is_archive(source) or source.start.startswith(b"PAR1"):  # these give only trees
                chunks += chunks_of([file], encoding, join_roots=True)
            else:
                chunks += (pack(_on_first_word(read())) for read in rows_in(source))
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
    is_tree = np.array([not isinstance(parse, str) for parse in parses], bool)
    trees, kept = [parse for parse in parses if not isinstance(parse, str)], gold[is_tree]
    rejected = [
        Rejected(gold.paths[tree], int(gold.lines[tree]), reason)
        for tree, reason in enumerate(parses)
        if isinstance(reason, str)
    ]
    of_tokens = {
        name: each for name, each in kept.word_columns.items() if name.startswith("multiword")
    }
    return replace(
        kept,
        heads=np.array([head for parse in trees for head in parse.heads], np.int16),
        word_columns=parsed_columns(trees) | of_tokens,
        sentence_columns={k: v for k, v in kept.sentence_columns.items() if k != "empty_nodes"},
        rejected=rejected,
    ), is_tree


def parsed_columns(parses: Sequence[Parse]) -> dict[str, Labels]:
    columns = {}
    for name in ("upos", "deprel", "lemma", "xpos", "feats"):
        cells = [cell for each in parses for cell in getattr(each, name) or [""] * len(each.heads)]
        if any(cells):
            columns[name] = labels_of(pa.array(cells))
    return columns
