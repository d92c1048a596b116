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


_BULLET = re.compile(
    r"(?m)^([ \t]*)[\u2022\u2023\u2043\u2219\u25a0\u25aa\u25b8\u25ba\u25cb\u25cf\u25e6"
    r"\u27a2\u27a4\u2713\u2714\u00b7\uf0b7][ \t]*"
)
_BREAK = re.compile(r"(?<!`)<br\s*/?>", re.IGNORECASE)
# Joiners and spaces of no width have their use within a word or between two, in several scripts.
_INVISIBLE = re.compile(
    r"[\u00ad\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]"
    r"|(?<![^\x00-\x7f])\u200b+|\u200b+(?![^\x00-\x7f])"
    r"|(?<!\S)[\u200b-\u200d]+"
)


def as_it_shows(text: str, *, line_break: str = " ") -> str:
    """Without characters that a reader does not see, and with HTML's line breaks as white space."""
    return _BREAK.sub(line_break, _INVISIBLE.sub("", re.sub(r"\r\n?", "\n", text)))


def with_dashes_for_bullets(text: str) -> str:
    return _BULLET.sub(r"\1- ", text)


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
    """The number of each paragraph's first line, and its lines. A bullet starts one too."""
    held: list[str] = []
    number = 0
    for number, line in enumerate(lines, 1):
        if _BULLET.match(line) and held:
            yield number - len(held), held
            held = []
        if text := one_line(_BULLET.sub("", line)):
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
