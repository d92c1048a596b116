"""The one way out for trees: CoNLL-U or Parquet, by the name's ending."""

from collections.abc import Iterable
from pathlib import Path

from udshape.formats.arguments import Trees, given_trees
from udshape.formats.conllu.writer import write_conllu
from udshape.formats.files import PathLike, given_path
from udshape.formats.parquet import write_parquet
from udshape.formats.replacing import kind_of_trees, refuse_other_kind
from udshape.trees.documents import gather
from udshape.trees.forest import Forest, with_short_paths


def write_trees(forest: Trees, path: PathLike) -> None:
    """Write all that the trees hold: to Parquet if `path` ends in .parquet, and else to CoNLL-U.

    An earlier file of that kind is replaced, and no other.
    """
    path = given_path(path)
    refuse_other_kind(path, kind_of_trees(path))
    write_pieces([given_trees(forest, columns=None)], path)


def write_pieces(pieces: Iterable[Forest], path: Path) -> None:
    """CoNLL-U is written as the pieces come."""
    if path.suffix.lower() == ".parquet":
        write_parquet(path, with_short_paths({"": gather(pieces)})[""])
    else:
        write_conllu(path, pieces)
