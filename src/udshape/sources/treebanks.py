"""Finding treebanks and their files in a folder laid out like a UD release."""

from collections.abc import Sequence
from pathlib import Path

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, given_path, name_of
from udshape.formats.folders import tree_files, without_ending
from udshape.trees.groups import split_of


def treebank_files(folder: PathLike, splits: Sequence[str] | None) -> list[Path]:
    """The files of the `splits`, or all of them."""
    files = tree_files(folder)
    if splits is None:
        return files
    if missing := set(splits) - set(map(split_of, files)):
        raise UdshapeError(f"{folder} has no {' or '.join(sorted(missing))} split")
    return [file for file in files if split_of(file) in splits]


def treebank_folders(roots: Sequence[PathLike]) -> dict[str, Path]:
    """By name, the files of trees at the top of each root, or else its folders that hold some."""
    found: dict[str, Path] = {}
    for root in map(given_path, roots):
        if not root.is_dir():
            raise UdshapeError(f"{name_of(root)} is no folder of treebanks")
        within = {file.relative_to(root).parts[0] for file in tree_files(root)}
        for entry in sorted(within):
            name = without_ending(entry).removeprefix("UD_")
            if found.setdefault(name, root / entry) != root / entry:
                raise UdshapeError(f"Two treebanks are named {name}; keep one")
    return found
