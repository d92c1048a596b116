"""Which reader a file goes to. Its contents decide, since names say little and a pipe has none."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from udshape.errors import NoTreebank, UdshapeError
from udshape.formats.conllu.reader import read_conllu
from udshape.formats.delimited.header import find_header
from udshape.formats.delimited.reader import read_delimited
from udshape.formats.json_records.reader import read_docbin, read_json
from udshape.formats.json_records.values import FILLER
from udshape.formats.opening import Source
from udshape.formats.word_rows import WordRows, pack
from udshape.parallel import Ready, in_order
from udshape.progress import log
from udshape.trees.forest import Forest
from udshape.trees.universal import misspelt_tags

_JSON = re.compile(FILLER.pattern + r'[\[\s]*(\{\s*["}]|\]\s*$)')
_HEADS_IN_JSON = re.compile(FILLER.pattern + r'"heads?"\s*:\s*[\[\d]')
_BEFORE_WORDS = re.compile(r'\s*$|"?#|<[^\t]*>\s*$')
_WORD_LINE = re.compile(
    r'"?\d[-.\d]*"?(\t[^\t]*){6}'  # CoNLL's
    r"|1( +\S+){4,5} +\d+( +\S+){1,3}\s*$"  # the same with spaces
    r"|([^\t]+\t){1,6}1\t\d+\t[^\t\s]+$"  # a vertical, whose word comes first
    r"|(?i:\s*ID\s+FORM\s.*HEAD)"
)
_FOREIGN = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "a Python pickle, which could run code when opened. Save a DataFrame with to_csv, "
        "and Stanza's document with json.dump(doc.to_dict(), file)"
    ),
    (b"X\n\0", b"RDX2", b"RDX3"): "a file of R's own. Save the data frame with write.csv",
    (b"ARROW1", b"\xff\xff\xff\xff"): "an Arrow file. Save the dataset with to_parquet",
    (b"\xd0\xcf\x11\xe0",): "a spreadsheet or another office document. Save its table as CSV",
    (b"7z\xbc\xaf", b"Rar!\x1a"): "an archive that is neither zip nor tar. Unpack it",
}


class Part(NamedTuple):
    """A bounded part of a file. Parts may be read side by side, but must be started in order."""

    file: str
    read: Callable[[], Forest]


def parts_in(source: Source, *, join_roots: bool = False) -> Iterator[Part]:
    def packed(rows: Callable[[], WordRows]) -> Callable[[], Forest]:
        def read() -> Forest:
            return pack(rows(), join_roots=join_roots, wants=source.wants)

        return Ready(read()) if isinstance(rows, Ready) else read

    if _is_parquet(source):
        from udshape.formats.word_tables.frames import read_parquet

        reads = read_parquet(source, join_roots=join_roots)
    else:
        reads = map(packed, rows_in(source))
    is_empty = True
    for read in reads:
        is_empty = False
        yield Part(source.name, read)
    if is_empty:
        raise NoTreebank(f"{source.name} has no sentences")


def forests_of(parts: Iterable[Part], threads: int | None = None) -> Iterator[Forest]:
    """The trees of each part. The next ones are read meanwhile, whichever file they are in."""

    def read(part: Part) -> tuple[str, Forest, tuple[str, ...]]:
        return part.file, (chunk := part.read()), chunk.tag_labels.names

    tags = defaultdict[str, set[str]](set)
    for file, chunk, names in in_order((partial(read, part) for part in parts), threads):
        tags[file].update(names)
        yield chunk
    for file, used in tags.items():
        for tag, meant in misspelt_tags(used).items():
            log.warning(f"{file}: the tag {tag!r} is counted apart from {meant}")


def is_treebank(source: Source) -> bool:
    """Whether a file is meant as trees, even if it is damaged or its words are not yet parsed."""
    if _is_docbin(source):
        return True
    try:
        if _is_parquet(source) or _JSON.match(source.start_text):
            next(parts_in(source)).read()
            return True
        return find_header(source) is not None or _has_word_lines(source.start_text)
    except NoTreebank:
        return False
    except UdshapeError:
        return not _JSON.match(source.start_text) or bool(_HEADS_IN_JSON.search(source.start_text))


def rows_in(source: Source) -> Iterator[Callable[[], WordRows]]:
    if _is_docbin(source):
        return map(Ready, read_docbin(source))
    for signatures, what in _FOREIGN.items():
        if source.start.startswith(signatures):
            raise NoTreebank(f"{source.name} is {what}.")
    if _JSON.match(source.start_text):
        source.check_encoding()
        return map(Ready, read_json(source))
    if header := find_header(source):
        source.check_encoding()
        return map(Ready, read_delimited(source, header))
    return read_conllu(source)


def _is_parquet(source: Source) -> bool:
    return source.start.startswith(b"PAR1") or source.name.lower().endswith(".parquet")


def _is_docbin(source: Source) -> bool:
    return source.start.startswith(b"x\x9c") or source.name.lower().endswith(".spacy")


def _has_word_lines(text: str) -> bool:
    if re.search(r"^#\s*global\.columns\s*=", text, re.MULTILINE):
        return True
    first = next((line for line in text.split("\n") if not _BEFORE_WORDS.match(line)), "")
    return bool(_WORD_LINE.match(first))
