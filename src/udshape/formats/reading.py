"""From the paths that a user names to trees."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

from udshape.errors import NoTreebank
from udshape.formats.archives import is_archive, read_archive
from udshape.formats.files import PathLike, given_path, name_of
from udshape.formats.folders import is_conll_name, tree_files
from udshape.formats.opening import open_source
from udshape.formats.recognition import Part, forests_of, is_treebank, parts_in
from udshape.formats.word_rows import pack, requiring_trees
from udshape.formats.word_tables.frames import frame_rows
from udshape.progress import track
from udshape.trees import forest as trees
from udshape.trees.documents import gather
from udshape.wording import counted


class Forest(trees.Forest):
    """A corpus of dependency trees, as `read_trees` and `parse` give it.

    >>> forest = read_trees("corpus.conllu")
    >>> forest[:100]             # by a slice, indices or a mask; a notebook draws forest[0]
    >>> forest.split("genre")    # a forest for each value of a comment
    >>> forest.text(0)           # one sentence

    `ids`, `lengths`, `words`, `tags`, `relations` and `documents` are arrays with one value a tree.
    `keys` has all that the trees can be grouped by, and `rejected` the sentences that were no
    trees. `from_heads` and `from_frame` make a forest without a file.
    """

    @classmethod
    def from_frame(
        cls, frame: Any, *, documents: str | None = None, join_roots: bool = False
    ) -> Self:
        """The trees of a pandas or Arrow table, with one row a word or lists in one row a sentence.

        Columns are known by their names, as in a file, and the options are those of `read_trees`.
        A sentence that is no tree is listed in `rejected`, with its row as its line.
        """
        chunks = (pack(rows, join_roots=join_roots) for rows in frame_rows(frame, "The frame"))
        return cls.of(gather(requiring_trees(chunks, strict=False), documents))

    @classmethod
    def of(cls, forest: trees.Forest) -> Self:
        return cls(*(getattr(forest, each.name) for each in fields(forest)))


def read_trees(
    path: PathLike,
    *more_paths: PathLike,
    encoding: str = "utf-8",
    strict: bool = False,
    documents: str | None = None,
    join_roots: bool = False,
) -> Forest:
    """Read CoNLL-U and its relatives, tables, JSON or Parquet; or folders and archives of them.

    >>> forest = read_trees("train.conllu", "dev.conllu.gz")

    The result is one `Forest`. A file's contents tell its format, and "-" is standard input.

    - A sentence that is no tree is skipped and listed in `rejected`. With `strict` it is an error.
    - Documents start at `# newdoc`. `documents` takes them from a comment instead, as "KEY" or
      "KEY=PATTERN", and "none" makes each sentence a document.
    - With `join_roots`, a sentence's further roots hang on its first.
    """
    chunks = stream([path, *more_paths], encoding=encoding, strict=strict, join_roots=join_roots)
    return Forest.of(gather(chunks, documents))


def holds_trees(path: PathLike, encoding: str = "utf-8") -> bool:
    """Whether a path is a treebank, in any format that we read. A pipe is judged by its name."""
    path = given_path(path)
    if path.is_dir():
        try:
            return bool(tree_files(path, encoding))
        except NoTreebank:
            return False
    if is_conll_name(path.name):
        return True
    if not path.is_file():
        return path.suffix.lower() == ".parquet"
    with open_source(path, encoding) as source:
        return is_archive(source) or is_treebank(source)


def stream(
    paths: Iterable[PathLike],
    *,
    encoding: str = "utf-8",
    strict: bool = False,
    join_roots: bool = False,
    columns: Collection[str] | None = None,
    threads: int | None = None,
) -> Iterator[trees.Forest]:
    """The same trees as `read_trees`, in pieces of bounded size; with `columns`, only those."""
    chunks = chunks_of(paths, encoding, join_roots=join_roots, columns=columns, threads=threads)
    return requiring_trees(chunks, strict=strict)


def chunks_of(
    paths: Iterable[PathLike],
    encoding: str,
    *,
    join_roots: bool = False,
    columns: Collection[str] | None = None,
    threads: int | None = None,
) -> Iterator[trees.Forest]:
    files = [file for path in paths for file in tree_files(path, encoding, report=True)]
    sizes = [Path(file).stat().st_size if Path(file).is_file() else 0 for file in files]
    n_read, total = 0, sum(sizes)  # bytes, as they are on disk

    def parts() -> Iterator[Part]:
        nonlocal n_read
        for file, before, size in zip(files, accumulate(sizes, initial=0), sizes, strict=False):
            with open_source(file, encoding) as source:
                source.columns = columns
                read = read_archive if is_archive(source) else parts_in
                for part in read(source, join_roots=join_roots):
                    n_read = before + min(source.position(), size)
                    yield part

    title = f"Reading {name_of(files[0]) if len(files) == 1 else counted(len(files), 'file')}"
    share_done = (lambda: n_read / total) if files and all(sizes) else None
    yield from track(forests_of(parts(), threads), title, share_done=share_done)
