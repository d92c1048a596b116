"""Which files make up the corpus of a folder or an archive, and the treebanks of a UD release."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from udshape.errors import NoTreebank, UdshapeError
from udshape.formats.files import PathLike, given_path, name_of, reading_errors
from udshape.progress import log
from udshape.wording import listed

_COMPRESSED = r"(\.(?:gz|bz2|xz|zst))?"
# Where one corpus is there in several formats, the earliest of these is read.
_CONLL_ENDINGS = ("conllu", "conllup", "cupt", "conllx", "conll", "conll09", "conll2009")
_OTHER_ENDINGS = ("parquet", "tsv", "csv", "jsonl", "ndjson", "json", "spacy", "vert", "vrt", "txt")
_ENDINGS = _CONLL_ENDINGS + _OTHER_ENDINGS
_NAME = re.compile(rf"(.+?)\.({'|'.join(_ENDINGS)}){_COMPRESSED}", re.IGNORECASE | re.DOTALL)
_ENDING = re.compile(rf"(\.({'|'.join(_ENDINGS)}|zip|tar|tgz))?{_COMPRESSED}$", re.IGNORECASE)
# What a release of UD keeps beside each treebank.
_PAPERS = re.compile(r"(?i)(readme|licen[cs]e|contributing)(\.(md|txt))?|stats\.xml|eval\.log")


class Choice(NamedTuple):
    """Names as in an archive: with a slash after each folder."""

    chosen: list[str]
    copies: dict[str, str]  # each with the name that is read in its place
    others: list[str]

    def notices(self) -> list[str]:
        copies = [f"{name} (beside {read})" for name, read in self.copies.items()]
        are_papers = all(_PAPERS.fullmatch(name.rpartition("/")[2]) for name in self.others)
        others = [] if are_papers else self.others
        return [
            f"passed over{why}: {listed(names, most=10)}"
            for why, names in ((", as the same corpus again", copies), ("", others))
            if names
        ]


def tree_files(path: PathLike, encoding: str = "utf-8", *, report: bool = False) -> list[Path]:
    """The path itself, or a folder's treebanks: those at its top or else those of its folders.

    With `report`, a notice names what is passed over.
    """
    folder = given_path(path)
    with reading_errors(name_of(folder), encoding):
        if not folder.is_dir():
            return [folder]
        files = {name_of(file.name) + "/" * file.is_dir(): file for file in folder.iterdir()}

    def holds_trees(name: str) -> bool:
        # Planning a study lists folders, and most need no reader. These are slow to load.
        from udshape.formats.opening import open_source
        from udshape.formats.recognition import is_treebank

        with open_source(files[name], encoding) as source:
            return is_treebank(source)

    try:
        choice = choose(list(files), holds_trees, f"The folder {name_of(folder)}")
    except NoTreebank:
        below: list[Path] = []
        for each in subfolders(folder):
            with suppress(NoTreebank):
                below += tree_files(each, encoding, report=report)
        if not below:
            raise
        return below
    for notice in choice.notices() if report else ():
        log.warning(f"{name_of(folder)}: {notice}")
    return [files[name] for name in choice.chosen]


def subfolders(folder: Path) -> list[Path]:
    """Without hidden ones, and links that lead back to where they are."""
    above = {each.resolve() for each in (folder.absolute(), *folder.absolute().parents)}
    found = (each for each in folder.iterdir() if each.is_dir() and not is_hidden(each.name))
    return sorted(each for each in found if each.resolve() not in above)


def without_ending(name: str) -> str:
    return _ENDING.sub("", name, count=1)


def is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.split("/") if part.strip("."))


def is_metadata(name: str) -> bool:
    """As ParlaMint names the tables beside its files."""
    return name.endswith(("-meta.tsv", "-meta-en.tsv"))


def is_conll_name(name: str) -> bool:
    found = _NAME.fullmatch(name)
    return bool(found and found[2].lower() in _CONLL_ENDINGS)


def rank(name: str) -> tuple[bool, int] | None:
    """Only the files of the lowest rank are read: CoNLL's before others, and those nearest the top.

    A UD treebank keeps statistics beside its files, and working copies in a folder below them.
    """
    if is_hidden(name) or not _NAME.fullmatch(name):
        return None
    return not is_conll_name(name), name.count("/")


def choose(names: Sequence[str], holds_trees: Callable[[str], bool], where: str) -> Choice:
    """`holds_trees` is asked of the files whose ending leaves that open."""
    names = sorted(name for name in names if not (is_hidden(name) or is_metadata(name)))
    ranks = {name: found for name in names if (found := rank(name))}
    for lowest in sorted(set(ranks.values())):
        of_rank = [name for name in ranks if ranks[name] == lowest]
        if treebanks := [name for name in of_rank if is_conll_name(name) or holds_trees(name)]:
            break
    else:
        contents = f". It has {listed(names)}" if names else ""
        raise NoTreebank(f"{where} has no CoNLL-U files or other treebanks{contents}")

    by_stem: dict[str, str] = {}
    copies = {}
    for name in sorted(treebanks, key=_preference):
        if (read := by_stem.setdefault(without_ending(name), name)) != name:
            copies[name] = read
    return Choice(sorted(by_stem.values()), copies, sorted(set(names) - set(treebanks)))


def _preference(name: str) -> tuple[int, bool]:
    found = _NAME.fullmatch(name)
    assert found
    return _ENDINGS.index(found[2].lower()), bool(found[3])


def _absolute(path: PathLike) -> str:
    return os.path.normpath(given_path(path).absolute())


def corpus_names(paths: Sequence[PathLike]) -> list[str]:
    """The shortest that tell the inputs apart: with endings or folders only where needed."""
    from udshape.trees.groups import short_names

    if paths.count("-") > 1:
        raise UdshapeError("Standard input can be read only once")
    whole = ["stdin" if path == "-" else name_of(_absolute(path)) for path in paths]
    bare = [without_ending(path) for path in whole]
    # Files that differ in their endings alone keep them.
    n_files = Counter(map(without_ending, set(whole)))
    chosen = [
        x if n_files[a] > 1 or a.endswith("/") else a for a, x in zip(bare, whole, strict=True)
    ]
    short = short_names(chosen)
    names = [short[path] or "corpus" for path in chosen]
    return [f"{name} ({i + 1})" if name in names[:i] else name for i, name in enumerate(names)]


def treebank_files(folder: PathLike, splits: Sequence[str] | None) -> list[Path]:
    """The files of the `splits`, or all of them."""
    from udshape.trees.groups import split_of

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
