"""The one way out for trees: CoNLL-U or Parquet, by the name's ending.

A treebank is replaced only where nothing is lost: the new file is the same, or the old one was
written from the same inputs and has not been edited since. CoNLL-U has no place for a record of
that, since it must come back byte for byte, so the records are hashes in the user's cache folder.
"""

import filecmp
import hashlib
import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from udshape.errors import UdshapeError
from udshape.formats.arguments import Trees, given_catalogue
from udshape.formats.conllu.writer import Pieces, write_conllu
from udshape.formats.files import PathLike, given_path, name_of, sha256, write_text
from udshape.formats.joining import with_borders, with_unique_ids
from udshape.formats.parquet import write_parquet
from udshape.formats.reading import chunks_of
from udshape.formats.replacing import kind_of_trees, refuse_other_kind
from udshape.trees.catalogue import Catalogue
from udshape.trees.documents import catalogued, settled, with_short_paths
from udshape.trees.forest import Forest


def write_trees(forest: Trees, path: PathLike, *, overwrite: bool = False) -> None:
    """Save trees with all their columns and comments.

    >>> write_trees(read_trees("corpus.conllu")[:100], "sample.conllu")

    The file is Parquet if `path` ends in .parquet, and else CoNLL-U. An earlier output from the
    same files is replaced, unless it was edited. Any other treebank is replaced only with
    `overwrite=True`, and a file of another kind never is.

    Of several files, each that marks no documents becomes one, and ids that they share gain the
    file's name.
    """
    trees = given_catalogue(forest, columns=None, threads=None)
    inputs = [forest] if isinstance(forest, str | os.PathLike) else set(trees.paths)
    write_corpus(trees, path, inputs, overwrite=overwrite)


def write_corpus(
    sentences: Catalogue, path: PathLike, inputs: Iterable[PathLike], *, overwrite: bool = False
) -> None:
    """Write the trees of one file or of many. Parquet keeps their files, and needs no marks."""
    sentences = with_unique_ids(sentences)
    if kind_of_trees(given_path(path)) == "CoNLL-U":
        sentences = with_borders(sentences)
    write_pieces(sentences, path, inputs, overwrite=overwrite)


def write_pieces(
    pieces: Pieces, path: PathLike, inputs: Iterable[PathLike], *, overwrite: bool = False
) -> None:
    """Write trees that come from the files `inputs`. CoNLL-U is written as the pieces come."""
    path = given_path(path)
    kind, origin = kind_of_trees(path), _origin(inputs, path)
    is_stream = path.parent in (Path("/dev"), Path("/dev/fd"))
    is_guarded = False
    if not is_stream and path.is_file() and path.stat().st_size:
        refuse_other_kind(path, kind)
        is_guarded = not overwrite and not _is_own_output(path, origin)
    if is_guarded:
        with tempfile.TemporaryDirectory() as folder:
            _write(_starting_like(path, pieces), new := Path(folder, path.name))
            if not filecmp.cmp(new, path, shallow=False):
                raise _refusal(path)
    else:
        _write(pieces, path)
    if origin and not is_stream and path.is_file():
        with suppress(UdshapeError):  # without a record, the next write is only more careful
            write_text(_record_of(path), origin + sha256(path))


def _write(pieces: Pieces, path: Path) -> None:
    if kind_of_trees(path) == "CoNLL-U":
        write_conllu(path, pieces)
    else:
        whole = (
            settled(pieces.with_files_apart())
            if isinstance(pieces, Catalogue)
            else catalogued(pieces)
        )
        write_parquet(path, with_short_paths({"": whole})[""])


def _origin(inputs: Iterable[PathLike], output: Path) -> str:
    """A hash of the inputs' full names, or "" if they cannot be read again, as a pipe cannot."""
    names = [os.fspath(each) for each in inputs]
    if not names or any(name in ("", "-") for name in names):
        return ""
    files = {given_path(name).resolve() for name in names}
    if output.resolve() in files or not all(file.is_file() or file.is_dir() for file in files):
        return ""
    return _hash("\0".join(sorted(map(str, files))))


def _is_own_output(path: Path, origin: str) -> bool:
    try:
        return bool(origin) and _record_of(path).read_bytes() == (origin + sha256(path)).encode()
    except OSError:
        return False


def _record_of(path: Path) -> Path:
    cache = given_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return cache / "udshape" / "outputs" / _hash(str(path.resolve()))


def _hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def _starting_like(path: Path, pieces: Pieces) -> Pieces:
    """Refuse at the first sentence if it is not the old file's, and not after hours of parsing."""
    old = next((chunk.words[0] for chunk in chunks_of([path], "utf-8") if len(chunk)), "")
    rest = iter([]) if isinstance(pieces, Catalogue) else iter(pieces)
    first = pieces if isinstance(pieces, Catalogue) else next(rest, Forest.from_heads([]))
    if len(first) and first[0].words[0] not in ("", old):
        raise _refusal(path)
    return first if isinstance(first, Catalogue) else chain([first], rest)


def _refusal(path: Path) -> UdshapeError:
    return UdshapeError(
        f"{name_of(path)} holds a treebank that would be lost, so it is not replaced. Name another "
        "file to write, or add --overwrite (overwrite=True in Python)."
    )
