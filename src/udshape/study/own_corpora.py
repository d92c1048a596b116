"""The corpora that questions are asked of. Each is stored as the commands would read it."""

from collections.abc import Sequence
from pathlib import Path

from udshape.formats.files import PathLike
from udshape.formats.parquet import write_parquet
from udshape.formats.reading import chunks_of
from udshape.formats.word_rows import report_advice, requiring_trees
from udshape.progress import log, report_skipped
from udshape.sources.parsed import by_file, parsed_stream
from udshape.sources.texts import Texts
from udshape.study.entries import Files
from udshape.study.parser_corpora import errors_in_config_terms, pool_of
from udshape.study.question_config import OwnText
from udshape.study.text_shards import FinishedPool, Shard, write_shard
from udshape.trees.catalogue import Catalogue
from udshape.trees.documents import catalogued
from udshape.wording import counted


def store_trees(entry: Files, files: Sequence[str], output: PathLike, *, is_shard: bool) -> None:
    """Which comments hold for a whole document shows only when all the shards are together."""
    pieces = chunks_of(files, entry.encoding, join_roots=entry.join_roots, threads=1)
    if is_shard:
        _store(entry.name, Catalogue.shelved(pieces, threads=1), output, is_shard=True)
    else:
        _store(entry.name, catalogued(requiring_trees(pieces, strict=False), threads=1), output)


def parse_shard(entry: OwnText, shard: Shard, model: str, output: PathLike) -> None:
    texts = _no_texts(entry)
    for file in shard.files:
        texts.add_member(Path(file), entry.encoding)
    pool = pool_of(entry, model)
    with errors_in_config_terms():
        pool.check_language(by_file(texts.documents))
        write_shard(texts, shard, pool, output)


def store_parsed(
    entry: OwnText, paths: Sequence[str], shards: Sequence[str], model: str, output: PathLike
) -> None:
    texts = _no_texts(entry)
    for path in paths:
        texts.add(Path(path), path, entry.encoding)
    # Each shard's job has checked the language of its files.
    pool = FinishedPool(pool_of(entry, model).model, any_language=True, shards=shards)
    _store(entry.name, catalogued(parsed_stream(texts, pool), threads=1), output)


def _no_texts(entry: OwnText) -> Texts:
    return Texts(entry.field, markdown=entry.markdown, lines=entry.lines)


def _store(name: str, sentences: Catalogue, output: PathLike, *, is_shard: bool = False) -> None:
    """Files keep their whole paths: only a question knows which namesakes must be told apart."""
    report_skipped(name, sentences.rejected)
    report_advice(name, sentences.rejected, len(sentences))
    write_parquet(output, sentences, is_shard=is_shard)
    log.info(f"{name}: stored {counted(len(sentences), 'sentence')}")
