"""From what a user gives, be it paths, texts, tables or forests, to named forests."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from udshape.corpora.metadata import Metadata
from udshape.corpora.options import Options
from udshape.corpora.stored_copy import StoredCopy
from udshape.errors import UdshapeError, unknown
from udshape.formats.arguments import Trees, given_catalogue, with_index
from udshape.formats.conllu.writer import conllu_sentences
from udshape.formats.files import PathLike, given_path, name_of, sha256, utf8_text
from udshape.formats.folders import corpus_names
from udshape.formats.reading import stream
from udshape.formats.sentence_counts import with_counts
from udshape.formats.word_rows import report_advice
from udshape.progress import log, report_skipped
from udshape.sources.text_files import input_files, is_treebank, on_disk
from udshape.trees import SYNTAX
from udshape.trees.catalogue import Catalogue
from udshape.trees.documents import catalogued, with_short_paths
from udshape.trees.forest import Forest
from udshape.trees.groups import short_names

if TYPE_CHECKING:
    from udshape.sources.parser_pool import ParserPool

Corpora = Trees | Mapping[str, Trees]  # one corpus, or several by name


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def named(corpora: Sequence[Any], unnamed: str = "corpus") -> dict[str, Any]:
    """Corpora go by the names of their groups or files, and failing that by `unnamed`."""
    files = corpus_names([each if is_path(each) else _file_of(each) or unnamed for each in corpora])
    names = [_group_of(each) or file for each, file in zip(corpora, files, strict=True)]
    unique = [f"{name} ({n + 1})" if name in names[:n] else name for n, name in enumerate(names)]
    return dict(zip(unique, corpora, strict=True))


def reference_and_others(a: Trees, b: Trees | None, *more: Trees) -> dict[str, Any]:
    """Two forests may be parts of one file, so without names they go by their roles."""
    given = [a] if b is None else [a, b, *more]
    if len(given) != 2 or all(map(is_path, given)):
        return named(given)
    names = [_group_of(a) or "reference", _group_of(b) or "other"]
    return dict(zip(names if names[0] != names[1] else ["reference", "other"], given, strict=True))


def _group_of(source: object) -> str:
    return source.name if isinstance(source, Forest) else ""


def _file_of(source: object) -> str:
    paths = {*source.paths} - {"The frame"} if isinstance(source, Forest) else set()
    return paths.pop() if len(paths) == 1 else ""


def encodings_of(given: Sequence[str] | None, paths: Sequence[str]) -> dict[str, str]:
    """The encoding of each path. CORPUS=NAME names a corpus by its name, its file's or its path."""
    general = [option for option in given or () if "=" not in option]
    found = dict.fromkeys(paths, general[-1] if general else "utf-8")
    path_of = dict(zip(corpus_names(paths), paths, strict=True))
    for option in (option for option in given or () if "=" in option):
        corpus, _, encoding = option.rpartition("=")
        place = Path(corpus).expanduser().absolute()
        meant = [path for path in paths if Path(path).expanduser().absolute() == place] or [
            path for name, path in path_of.items() if corpus in (name, Path(path).name)
        ]
        if not meant:
            raise UdshapeError(f"--encoding {option}: {unknown('corpus', corpus, path_of)}")
        found |= dict.fromkeys(meant, encoding)
    return found


def parser_pool(options: Options, cores: int | None = None) -> "ParserPool":
    from udshape.sources.parser_models import ParserModel
    from udshape.sources.parser_pool import ParserPool

    model = ParserModel.chosen(options.parser, options.parser_model, options.language)
    return ParserPool(model, cores, options.any_language)


class Inputs:
    """The corpora as they were given. Of a file only the `columns` are read, or with None all."""

    def __init__(
        self,
        corpora: Corpora,
        options: Options,
        columns: Collection[str] | None = SYNTAX,
        *,
        shorten_all: bool = False,
    ) -> None:
        given = corpora if isinstance(corpora, Mapping) else named([corpora])
        self._sources: dict[str, Any] = {str(name): each for name, each in given.items()}
        if len(self._sources) < len(given):
            raise UdshapeError(f"Two of the names {list(given)} read the same; rename one")
        if not given:
            raise UdshapeError("Name a corpus or more")
        self._options, self._columns, self._shorten_all = options, columns, shorten_all
        self._paths = {n: os.fspath(each) for n, each in self._sources.items() if is_path(each)}
        self._shards = {s.path: s.shards for s in given.values() if isinstance(s, StoredCopy)}
        self.metadata = Metadata(options, self._sources.values())
        encodings = self.metadata.encodings_of_corpora
        self._encodings = encodings_of(encodings, list(self._paths.values()))

    @cached_property
    def catalogues(self) -> dict[str, Catalogue]:
        """Files go by their shortest names, since results are passed on.

        A forest that the user read keeps its paths, unless `shorten_all`.
        """
        threads = self._options.threads
        read = with_short_paths(
            {n: catalogued(each, threads) for n, each in self.streams().items()}
        )
        for name, copy in self._sources.items():
            if isinstance(copy, StoredCopy) and copy.counts:
                read[name] = with_counts(read[name], copy.counts)
        found = {
            name: read[name] if name in read else given_catalogue(source, self._columns, threads)
            for name, source in self._sources.items()
        }
        return with_short_paths(found) if self._shorten_all and len(read) < len(found) else found

    @cached_property
    def forests(self) -> dict[str, Forest]:
        """The same trees in memory."""
        return {name: each.forest.loaded() for name, each in self.catalogues.items()}

    def streams(self) -> dict[str, Iterator[Forest]]:
        """Each corpus that is a path, in pieces that are read as they are asked for."""
        return {name: _reported(path, self._pieces(path)) for name, path in self._paths.items()}

    def hashes(self) -> dict[str, str]:
        """Each file's SHA-256. What cannot be read again, such as a pipe, has its trees hashed."""
        on_disk = {name: path for name, path in self._paths.items() if not _is_pipe(path)}
        paths = [each for path in on_disk.values() for each in self._shards.get(path, [path])]
        files = {name_of(file): file for path in paths for file in input_files(path)}
        found = {short: sha256(files[path]) for path, short in short_names(files).items()}
        for name in [name for name in self._sources if name not in on_disk]:
            digest = hashlib.sha256()
            for sentence in conllu_sentences(self.catalogues[name]):
                digest.update(sentence.encode(errors="replace"))
            shown = Path(self._paths[name]).name if name in self._paths else name
            found[shown] = digest.hexdigest()
        return found

    @cached_property
    def _pool(self) -> "ParserPool":
        return parser_pool(self._options)

    def file_of(self, name: str) -> tuple[str, str] | None:
        """The path and encoding of a corpus, if it can be read again."""
        path = self._paths.get(name)
        return None if path is None or _is_pipe(path) else (path, self._encodings[path])

    def _trees(self, path: str, encoding: str) -> Iterator[Forest]:
        options = self._options.model_dump(include={"strict", "join_roots", "threads"})
        files = self._shards.get(path, [path])
        return stream(files, encoding=encoding, columns=with_index(self._columns), **options)

    def _pieces(self, path: str) -> Iterator[Forest]:
        """With a parser, a text is parsed as `udshape parse` does it."""
        encoding = self._encodings[path]
        if not (self._options.language or self._options.parser or self._options.parser_model):
            yield from self._trees(path, encoding)
            return
        from udshape.sources.parsed import parsed_stream
        from udshape.sources.texts import Texts

        texts = Texts()
        with on_disk(path) as file:
            if is_treebank(file, encoding):
                for trees in self._trees(str(file), encoding):
                    yield _as_from(name_of(path), name_of(file), trees)
                log.warning(
                    f"{name_of(path)} holds trees, so the parser is not used on it. "
                    "`udshape parse` parses a treebank's words again."
                )
                return
            texts.add(file, path, encoding)
        yield from parsed_stream(texts, self._pool, strict=self._options.strict)


def _reported(path: str, chunks: Iterable[Forest]) -> Iterator[Forest]:
    name, rejected, n_trees = name_of(path), [], 0
    for chunk in chunks:
        rejected += chunk.rejected
        n_trees += len(chunk)
        yield chunk
    report_skipped(name, rejected)
    report_advice(name, rejected, n_trees)


def _as_from(path: str, copy: str, forest: Forest) -> Forest:
    """Trees that were read from the copy of a pipe name the pipe."""
    forest = forest.loaded()  # the copy will be gone
    paths = forest.paths.copy()
    paths[paths == copy] = path
    rejected = [replace(lost, path=lost.path.replace(copy, path)) for lost in forest.rejected]
    return replace(forest.with_columns(paths=paths), rejected=rejected)


def _is_pipe(path: str) -> bool:
    found = given_path(path)
    return path.startswith("/dev/") or not (found.is_file() or found.is_dir())


def request_text(request: PathLike) -> str:
    """A file's name may stand in for the request that it holds."""
    if not isinstance(request, str | os.PathLike):
        raise UdshapeError(f"A request is text in Grew's syntax, not {type(request).__name__}")
    text = os.fspath(request)
    if "{" in text or not os.path.isfile(os.path.expanduser(text)):  # noqa: PTH111, PTH113 (Path refuses a long text)
        return text
    return utf8_text(text)
