"""What a function of the library accepts in place of a forest."""

import os
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from udshape.errors import UdshapeError
from udshape.formats import reading
from udshape.formats.files import PathLike, name_of
from udshape.formats.word_rows import report_advice
from udshape.progress import report_skipped
from udshape.trees import SYNTAX
from udshape.trees.catalogue import INDEX, Catalogue
from udshape.trees.documents import catalogued, gather
from udshape.trees.forest import Forest

Trees = Forest | PathLike | Iterable[PathLike] | Iterable[Iterable[int]] | Iterable[int]
_WHOLE = (Forest, str, os.PathLike)


def with_index(columns: Collection[str] | None) -> Collection[str] | None:
    """A catalogue takes a stored file's hashes and units too, unless all is to be written anew."""
    return None if columns is None else {*columns, INDEX}


def given_catalogue(source: Any, columns: Collection[str] | None, threads: int | None) -> Catalogue:
    """The same as `given_trees`, but files need not fit in memory."""
    if isinstance(source, str | os.PathLike):
        pieces = reading.stream([source], columns=with_index(columns), threads=threads)
        found = catalogued(pieces, threads)
        report_skipped(name_of(source), found.rejected)
        report_advice(name_of(source), found.rejected, len(found))
        return found
    if isinstance(source, list | tuple) and source and all(isinstance(s, _WHOLE) for s in source):
        return Catalogue.concatenate([given_catalogue(each, columns, threads) for each in source])
    if isinstance(source, Catalogue):
        return source
    return Catalogue.of(given_trees(source, columns), threads)


def given_trees(source: Any, columns: Collection[str] | None = SYNTAX) -> Forest:
    """A forest, a path, a list of either, a table, lists of heads, or the heads of one tree.

    Of a file, only the `columns` are read, or with None all.
    """
    if isinstance(source, Forest):
        return source
    if isinstance(source, str | os.PathLike):
        forest = gather(reading.stream([source], columns=columns))
        report_skipped(name_of(source), forest.rejected)
        report_advice(name_of(source), forest.rejected, len(forest))
        return forest
    if hasattr(source, "columns"):  # a table of pandas or Arrow
        forest = reading.Forest.from_frame(source)
        report_skipped("The table", forest.rejected)
        return forest
    if not np.iterable(source) or isinstance(source, bytes | Mapping):
        raise UdshapeError(
            f"Expected a Forest, a path, or lists of heads, not {type(source).__name__}"
        )
    items = list(source)
    if items and all(isinstance(item, _WHOLE) for item in items):
        return Forest.concatenate([given_trees(item, columns) for item in items])
    is_one_tree = items and all(isinstance(item, Integral) for item in items)
    return Forest.from_heads([items] if is_one_tree else items)
