"""From the paths on a command line to named corpora."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from udshape.cli.background_reading import read_in_background
from udshape.cli.encodings import encodings_by_path
from udshape.cli.text_inputs import TextReader
from udshape.errors import UdshapeError, unknown
from udshape.formats.files import given_path, name_of
from udshape.formats.folders import without_ending
from udshape.progress import console, report_skipped, track
from udshape.wording import counted

if TYPE_CHECKING:
    from udshape.analysis.comparing.corpora import Corpora
    from udshape.analysis.comparing.options import Options
    from udshape.trees.forest import Forest


def corpus_names(paths: Sequence[str]) -> list[str]:
    """File names without their endings; where those clash the paths, and failing that numbers."""
    if paths.count("-") > 1:
        raise UdshapeError("Standard input can be read only once")
    short = [
        "stdin" if path == "-" else without_ending(name_of(given_path(path).absolute().name))
        for path in paths
    ]
    names = [
        name if name and short.count(name) == 1 else name_of(path)
        for name, path in zip(short, paths, strict=True)
    ]
    return [f"{name} ({i + 1})" if name in names[:i] else name for i, name in enumerate(names)]


def _reported(path: str, chunks: Iterable[Forest]) -> Iterator[Forest]:
    from udshape.formats.rejected import report_advice

    name, rejected, n_trees = name_of(path), [], 0
    for chunk in track(chunks, f"Pieces read of {name}"):
        rejected += chunk.rejected
        n_trees += len(chunk)
        yield chunk
    report_skipped(name, rejected)
    report_advice(name, rejected, n_trees)


def encodings_of(given: Sequence[str] | None, paths: Sequence[str]) -> dict[str, str]:
    """The encoding of each path, from the values of --encoding."""
    return encodings_by_path(given or (), dict(zip(corpus_names(paths), paths, strict=True)))


@dataclass
class Reader:
    encoding: Sequence[str] | None
    strict: bool
    join_roots: bool
    parser: str | None
    parser_model: str | None
    documents: str | None = None
    by: str | None = None
    against: str | None = None
    piped: dict[str, Forest] = field(default_factory=dict, init=False)

    def settings(self) -> dict[str, Any]:
        given = {each.name: getattr(self, each.name) for each in fields(self) if each.init}
        return given | {"encoding": ", ".join(self.encoding or ["utf-8"])}

    @cached_property
    def _texts(self) -> TextReader | None:
        return (
            TextReader(self.parser, self.parser_model) if self.parser or self.parser_model else None
        )

    def _read(self, encodings: dict[str, str], path: str) -> Iterator[Forest]:
        from udshape.formats.reading import stream

        encoding = encodings[path]
        read_trees = partial(
            stream, encoding=encoding, strict=self.strict, join_roots=self.join_roots
        )
        if self._texts:
            return self._texts.read(path, read_trees, encoding, strict=self.strict)
        return read_trees([path])

    @contextmanager
    def streams(self, paths: list[str]) -> Iterator[dict[str, Iterator[Forest]]]:
        """Each corpus in pieces. Ordinary files are read while earlier pieces are in use."""
        read_one = partial(self._read, encodings_of(self.encoding, paths))
        # Pipes, such as standard input, belong to this process, and so do a parser's workers.
        with (
            nullcontext(map(read_one, paths))
            if self._texts or any(map(_is_pipe, paths))
            else read_in_background(read_one, paths)
        ) as read:
            yield dict(zip(corpus_names(paths), map(_reported, paths, read), strict=True))

    def corpora(self, paths: Sequence[str]) -> dict[str, Forest]:
        from udshape.trees.documents import gather

        forests, encodings = {}, encodings_of(self.encoding, paths)
        for name, path in zip(corpus_names(paths), paths, strict=True):
            forests[name] = gather(_reported(path, self._read(encodings, path)))
            if _is_pipe(path):
                self.piped[path] = forests[name]
        return _with_documents(forests, self.documents)

    def for_comparing(self, paths: Sequence[str], options: Options) -> Corpora:
        """The corpora or their groups, with the reference first."""
        from udshape.analysis.comparing.corpora import Corpora

        forests = self.corpora(paths)
        if self.by is not None:
            forests = _groups(forests, self.by)
        if self.against is not None:
            if self.against not in forests:
                raise UdshapeError(unknown("corpus", self.against, forests))
            forests = {self.against: forests[self.against]} | forests
        return Corpora(forests, options, are_groups=self.by is not None)


def _is_pipe(path: str) -> bool:
    found = given_path(path)
    return path.startswith("/dev/") or not (found.is_file() or found.is_dir())


def _with_documents(forests: dict[str, Forest], selector: str | None) -> dict[str, Forest]:
    """It is enough that one corpus has the key: a parser may have dropped the comments."""
    from udshape.trees.documents import with_documents

    named, faults = dict(forests), []
    for name, forest in forests.items():
        try:
            named[name] = with_documents(forest, selector)
        except UdshapeError as error:
            faults.append(f"{name}: {error}")
    if len(faults) == len(forests):
        raise UdshapeError(faults[0])
    for fault in faults:
        console.print(f"--documents does not apply to {fault}")
    return named


def _groups(forests: dict[str, Forest], by: str) -> dict[str, Forest]:
    """With several corpora, a group's name starts with its corpus's."""
    groups: dict[str, Forest] = {}
    for name, forest in forests.items():
        try:
            parts = forest.split(by)
        except UdshapeError as error:
            raise UdshapeError(f"{name}: {error}") from None
        if n_left := len(forest) - sum(map(len, parts.values())):
            console.print(f"{name}: left out {counted(n_left, 'sentence')} in no group of {by}")
        prefix = f"{name}/" if len(forests) > 1 else ""
        groups |= {prefix + group: part for group, part in parts.items()}
    return groups
