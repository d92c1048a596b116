"""Finding a treebank's files in a folder laid out like a UD release."""

import re
from collections.abc import Sequence
from pathlib import Path

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike


def split_of(path: PathLike) -> str | None:
    """Train, dev or test, from a name such as cs_pdt-ud-train-la.conllu."""
    found = re.findall(r"(?<![a-z])(train|dev|test)(?![a-z])", Path(path).name.lower())
    return found[-1] if found else None


def treebank_files(folder: PathLike, splits: Sequence[str] | None) -> list[Path]:
    """The files of the `splits`, or all of them."""
    from udshape.formats.reading import tree_files  # loads pandas, which planning can do without

    files = tree_files(folder)
    if splits is None:
        return files
    if missing := set(splits) - set(map(split_of, files)):
        raise UdshapeError(f"{folder} has no {' or '.join(sorted(missing))} split")
    return [file for file in files if split_of(file) in splits]
