"""Finding a treebank's files in a folder laid out like a UD release."""

from collections.abc import Sequence
from pathlib import Path

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike
from udshape.formats.folders import tree_files
from udshape.trees.groups import split_of


def treebank_files(folder: PathLike, splits: Sequence[str] | None) -> list[Path]:
    """The files of the `splits`, or all of them."""
    files = tree_files(folder)
    if splits is None:
        return files
    if missing := set(splits) - set(map(split_of, files)):
        raise UdshapeError(f"{folder} has no {' or '.join(sorted(missing))} split")
    return [file for file in files if split_of(file) in splits]
