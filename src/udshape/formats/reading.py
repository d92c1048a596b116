"""From the paths that a user names to trees."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from udshape.errors import UdshapeError
from udshape.formats import files
from udshape.formats.conllu import read_conllu
from udshape.formats.files import PathLike, open_text, tree_files
from udshape.progress import report_skipped
from udshape.trees.documents import with_document_comments, with_documents
from udshape.trees.forest import Forest
from udshape.trees.rows import pack

CHUNK_TREES = 5000


def read_trees(
    path: PathLike,
    *more_paths: PathLike,
    encoding: str = "utf-8",
    strict: bool = False,
    documents: str | None = None,
) -> Forest:
    """Read CoNLL-U files (also compressed), folders of them, or trees Parquet files.

    "-" is standard input. A sentence that is no tree is skipped and listed in the
    result's `rejected`; with `strict` it is an error. Documents start at `# newdoc`, unless
    `documents` names them by "KEY" or "KEY=PATTERN", or is "none".
    """
    return gather(stream([path, *more_paths], encoding=encoding, strict=strict), documents)


def gather(chunks: Iterable[Forest], documents: str | None = None) -> Forest:
    """The pieces of a stream as one corpus, with what only the whole can tell."""
    return with_documents(with_document_comments(Forest.concatenate(list(chunks))), documents)


def holds_trees(path: PathLike, encoding: str = "utf-8") -> bool:
    """Whether a path is a treebank, in any format that we read. A pipe is judged by its name."""
    path = Path(path).expanduser()
    if files.holds_trees(path):
        return True
    if not path.is_file():
        return False
    with open_text(path, encoding) as file:
        return bool(re.match(r"\ufeff?(?:#.*\n|\n)*1(?:-\d+)?(?:\t.*?){6}", file.read(2**16)))


def as_forest(source: Forest | PathLike) -> Forest:
    """A forest itself, or the one at a path, with a notice of what was rejected there."""
    if isinstance(source, Forest):
        return source
    forest = read_trees(source)
    report_skipped(str(source), forest.rejected)
    return forest


def stream(
    paths: Iterable[PathLike], *, encoding: str = "utf-8", strict: bool = False
) -> Iterator[Forest]:
    """The same trees as `read_trees`, in pieces of bounded size."""
    return requiring_trees(chunks_of(paths, encoding), strict=strict)


def chunks_of(paths: Iterable[PathLike], encoding: str) -> Iterator[Forest]:
    for file in [file for path in paths for file in tree_files(path)]:
        yield from _chunks(file, encoding)


def requiring_trees(chunks: Iterable[Forest], *, strict: bool) -> Iterator[Forest]:
    """Pass chunks on. Finding no tree at all is an error, and so under `strict` is any loss."""
    n_trees, rejected = 0, []
    for chunk in chunks:
        if strict and chunk.rejected:
            raise UdshapeError(str(chunk.rejected[0]))
        n_trees += len(chunk)
        rejected += chunk.rejected[:1]
        yield chunk
    if not n_trees:
        raise UdshapeError("No sentences are trees" + (f": {rejected[0]}" if rejected else ""))


def _chunks(path: Path, encoding: str) -> Iterator[Forest]:
    if path.suffix.lower() == ".parquet":
        from udshape.formats.parquet import stream_trees

        yield from stream_trees(path, CHUNK_TREES)
    else:
        yield from map(pack, read_conllu(path, encoding))
