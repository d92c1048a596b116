"""Running text, cut into pieces that a parser can take."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, open_text
from udshape.sources.parsers import one_line

LONGEST_PIECE = 10_000  # characters: about a second of parsing

# Where to cut a longer paragraph, best first. After a long word, a full stop is seldom that of an
# abbreviation.
_CUTS = [
    re.compile(r"\w{5}[.!?][\"'\u201d\u2019)]* (?![a-z])"),
    re.compile(r"[.!?\u0964\u061f] |[\u3002\uff01\uff1f]"),
    re.compile(" "),
]


def text_lines(path: PathLike, encoding: str) -> Iterator[str]:
    with open_text(path, encoding) as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise UdshapeError(
                    f"{path}, line {number} has a null character, so it is not {encoding.upper()} "
                    "text. Name its encoding, such as utf-16, or remove the character."
                )
            yield line


def paragraphs(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The number of each paragraph's first line, and its lines. Only a blank line ends one."""
    held: list[str] = []
    number = 0
    for number, line in enumerate(lines, 1):
        if text := one_line(line):
            held.append(text)
        elif held:
            yield number - len(held), held
            held = []
    if held:
        yield number + 1 - len(held), held


def pieces(paragraph: str) -> Iterator[str]:
    """The paragraph itself or, if it is very long, parts that end where sentences seem to."""
    start = 0
    while len(paragraph) - start > LONGEST_PIECE:
        middle, end = start + LONGEST_PIECE // 2, start + LONGEST_PIECE
        cuts = (found.end() for cut in _CUTS for found in cut.finditer(paragraph, middle, end))
        end = next(cuts, end)
        yield paragraph[start:end].strip()
        start = end
    yield paragraph[start:].strip()


def fit_for_conllu(text: str) -> str:
    """CoNLL-U wants composed accents, and forbids the mark of a character lost in decoding."""
    text = re.sub(r"[\x7f-\x9f]", " ", text.replace("\ufffd", "_"))
    return unicodedata.normalize("NFC", one_line(text))
