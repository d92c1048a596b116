"""Texts that are parsed in shards, each a job of its own.

A shard holds only what the parser made of each passage. The sentences are named and gathered
when the shards are joined, by the code of `udshape parse`, so the trees are that command's.
"""

import gzip
import json
import math
import os
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, atomic, damaged
from udshape.progress import track
from udshape.seeds import seed_for
from udshape.sources.parser_pool import Analysis, ParserPool
from udshape.sources.parsers import Parse, Token
from udshape.sources.passages import Passage
from udshape.sources.texts import Texts

_COMPRESSED, _COMPRESSION = (".gz", ".bz2", ".xz", ".zst", ".parquet"), 3
_MOST_PARTS = 64  # of one file, since the job of each part reads all of it


class Shard(NamedTuple):
    """Of the passages of the `files`, a run that is one of `n_parts`."""

    files: list[str]
    size: int  # about how many bytes of text it parses
    part: int = 0
    n_parts: int = 1


def _text_size(file: str) -> int:
    is_compressed = file.lower().endswith(_COMPRESSED)
    return Path(file).stat().st_size * (_COMPRESSION if is_compressed else 1)


def shards_of(files: Sequence[str], size: float, most_parts: int = _MOST_PARTS) -> dict[str, Shard]:
    """The shards by name, in the order of the files. On average they have `size` bytes.

    Whether a shard ends after a file depends on that file alone, by a hash of its name. So a new
    file changes one shard, and all the others keep their files and their names.
    """
    runs: list[list[str]] = [[]]
    sizes = {file: _text_size(file) for file in files}
    for file in files:
        if sizes[file] > size:
            runs.append([])
        runs[-1].append(file)
        if seed_for(0, os.fsencode(file)) / 2**63 * size < sizes[file]:
            runs.append([])
    shards = {}
    for run in filter(None, runs):
        total = sum(sizes[file] for file in run)
        n_parts = min(math.ceil(total / size), most_parts) if sizes[run[0]] > size else 1
        for part in range(n_parts):
            name = f"{seed_for(0, os.fsencode(run[0])):016x}-{part + 1}"
            shards[name] = Shard(run, total // n_parts, part, n_parts)
    return shards


def _mark(passage: Passage) -> int:
    return seed_for(0, ascii(passage.text))


def write_shard(texts: Texts, shard: Shard, pool: ParserPool, output: PathLike) -> None:
    """`texts` are those of the shard's files. The output has a line of JSON for each passage."""
    passages = [passage for document in texts.documents for passage in document.passages]
    start, end = (len(passages) * n // shard.n_parts for n in (shard.part, shard.part + 1))
    passages = passages[start:end]
    results = track(pool.analyses(passages), "Passages parsed", len(passages))
    with atomic(output) as scratch, gzip.open(scratch, "wt", 3, "ascii") as file:
        for passage, analyses in zip(passages, results, strict=True):
            file.write(json.dumps([_mark(passage), analyses]) + "\n")


@dataclass
class FinishedPool(ParserPool):
    """Hands out what the `shards` hold, and never loads the parser."""

    shards: Sequence[PathLike] = ()

    def analyses(self, passages: Sequence[Passage]) -> Generator[list[Analysis], None, None]:
        for passage, line in zip_longest(passages, self._lines()):
            if passage is None or line is None or line[0] != _mark(passage):
                raise UdshapeError("The texts have changed while they were parsed. Run again.")
            yield [_analysis(*each) for each in line[1]]

    def _lines(self) -> Iterator[Any]:
        for path in self.shards:
            try:
                with gzip.open(path) as file:
                    yield from map(json.loads, file)
            except (OSError, EOFError, ValueError) as error:
                raise damaged(path, "a shard of parsed text", error) from None


def _analysis(tokens: list[list[Any]], parse: list[Any] | str) -> Analysis:
    return Analysis(
        [Token(text, tuple(words), space_after) for text, words, space_after in tokens],
        parse if isinstance(parse, str) else Parse(*parse),
    )
