"""A corpus that is read from a stored copy, while its tables of metadata stay with its files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class StoredCopy:
    """It serves as a path. `originals` are the files and folders that it was made from.

    The trees are in the `shards`, and each of those may have a file of `counts`.
    """

    path: str
    originals: Sequence[str]
    shards: Sequence[str]
    counts: Sequence[str] = ()

    def __fspath__(self) -> str:
        return self.path


def original_paths(corpus: object) -> Sequence[str]:
    """Where a corpus's own files are. One that is no path, such as a forest, has none."""
    if isinstance(corpus, StoredCopy):
        return corpus.originals
    return [os.fspath(corpus)] if isinstance(corpus, str | os.PathLike) else []
