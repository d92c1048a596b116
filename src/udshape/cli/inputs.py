"""The options and the reading that the commands share."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from udshape.cli.ahead import reading_ahead
from udshape.errors import UdshapeError
from udshape.formats.files import holds_trees
from udshape.progress import report_skipped, track

if TYPE_CHECKING:
    from udshape.sources.parsers import Parser
    from udshape.trees.forest import Forest

Files = Annotated[
    list[str],
    typer.Argument(
        help="One corpus each: a CoNLL-U or Parquet file, a folder, or - for standard input."
    ),
]
Encoding = Annotated[str, typer.Option(help="The encoding of the input, such as utf-16 or cp1252.")]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on a sentence that is no tree.")]
ParserName = Annotated[
    str | None,
    typer.Option(
        help="udpipe or spacy. Input not named like CoNLL-U or Parquet is then plain text."
    ),
]
ParserModel = Annotated[
    str | None, typer.Option(help="The parser's model: a path, or a spaCy name.")
]
Seed = Annotated[int, typer.Option(help="The seed of every random choice.")]

_SUFFIXES = re.compile(r"(\.(conll[upx]?|parquet|txt))?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


def corpus_names(paths: Sequence[str]) -> list[str]:
    """File names without their endings; where those clash the paths, and failing that numbers."""
    if paths.count("-") > 1:
        raise UdshapeError("Standard input can be read only once")
    short = [
        "stdin" if path == "-" else _SUFFIXES.sub("", Path(path).absolute().name, 1)
        for path in paths
    ]
    names = [
        name if name and short.count(name) == 1 else path
        for name, path in zip(short, paths, strict=True)
    ]
    return [f"{name} ({i + 1})" if name in names[:i] else name for i, name in enumerate(names)]


def check_output(output: Path, inputs: Sequence[str]) -> None:
    """Fail before the work, and never write over an input."""
    if output.is_dir():
        raise UdshapeError(f"{output} is a folder; name a file to write")
    if output.exists() and any(Path(path).exists() and output.samefile(path) for path in inputs):
        raise UdshapeError(f"{output} is also an input; name another file to write")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UdshapeError(f"Cannot write {output}. Choose a folder that you can write to.")


def _reported(path: str, chunks: Iterable[Forest]) -> Iterator[Forest]:
    rejected = []
    for chunk in track(chunks, f"Pieces read of {path}"):
        rejected += chunk.rejected
        yield chunk
    report_skipped(path, rejected)


@dataclass
class Reader:
    encoding: str
    strict: bool
    parser: str | None
    parser_model: str | None

    @cached_property
    def _parser(self) -> Parser:
        from udshape.sources.parsers import load_parser

        return load_parser(self.parser or "", self.parser_model)

    def _read(self, path: str) -> Iterator[Forest]:
        from udshape.formats.reading import checked, stream

        if self.parser and not holds_trees(path):
            from udshape.sources.parsing import parse_text

            return checked([parse_text([path], self._parser, self.encoding)], strict=self.strict)
        return stream([path], encoding=self.encoding, strict=self.strict)

    @contextmanager
    def streams(self, paths: list[str]) -> Iterator[dict[str, Iterator[Forest]]]:
        """Each corpus in pieces. Ordinary files are read while earlier pieces are in use."""
        are_files = all(Path(path).is_file() or Path(path).is_dir() for path in paths)
        # Pipes, such as standard input, belong to this process.
        ahead = are_files and not any(path.startswith("/dev/") for path in paths)
        with (
            reading_ahead(self._read, paths)
            if ahead
            else nullcontext(map(self._read, paths)) as read
        ):
            yield dict(zip(corpus_names(paths), map(_reported, paths, read), strict=True))

    def forest(self, path: str) -> Forest:
        from udshape.formats.reading import gather

        return gather(_reported(path, self._read(path)))

    def corpora(self, paths: Sequence[str]) -> dict[str, Forest]:
        return dict(zip(corpus_names(paths), map(self.forest, paths), strict=True))
