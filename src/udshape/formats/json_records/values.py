"""The values in a file of JSON or JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from udshape.errors import UdshapeError
from udshape.formats.opening import Source

MAX_VALUE_CHARACTERS = 250_000_000  # Python holds ten times as many bytes
# What may stand between values: also a remark, or the fence of a block of code.
FILLER = re.compile(r"(?:[\s\x1a]|(?://|```).*)*+")


class Broken(NamedTuple):
    """In the place of a line's value."""

    reason: str


def limited(text: str, path: str) -> str:
    if len(text) > MAX_VALUE_CHARACTERS:
        raise UdshapeError(
            f"{path} has a JSON value of over the limit of {MAX_VALUE_CHARACTERS:,} "
            "characters. Save it as JSON Lines, with a document or a sentence on each line."
        )
    return text.lstrip("\ufeff")


def values_in(source: Source) -> Iterator[tuple[int, Any]]:
    """Each with its line if the file is JSON Lines, and else with 0."""
    file = source.text()
    lines = iter(lambda: limited(file.readline(MAX_VALUE_CHARACTERS + 1), source.name), "")
    filled = ((n, line) for n, line in enumerate(lines, 1) if not FILLER.fullmatch(line))
    first = list(islice(filled, 2))
    values = list(values_of_lines(first))
    if not isinstance(values[0][1], Broken):
        yield from values if len(values) > 1 else [(0, values[0][1])]
        yield from values_of_lines(filled)
        return
    above = first[-1][0] - len(first)
    text = "".join(["\n" * above, *(line for _, line in first), file.read(MAX_VALUE_CHARACTERS)])
    for value in _one_after_another(limited(text, source.name), source.name):
        yield 0, value


def values_of_lines(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    return ((number, parsed(line)) for number, line in lines if not FILLER.fullmatch(line))


def blocks_of_lines(source: Source, size: int) -> Iterator[str]:
    file = source.text()
    while text := file.read(size) + limited(file.readline(MAX_VALUE_CHARACTERS + 1), source.name):
        yield text.removesuffix("\n")


def parsed(line: str) -> Any:
    try:
        return json.loads(line.lstrip("\ufeff"))
    except ValueError as error:
        return Broken(f"not JSON: {getattr(error, 'msg', error)}")


def _one_after_another(text: str, path: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(), 0
    while (start := FILLER.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = decoder.raw_decode(text, start)
        except ValueError as error:
            raise UdshapeError(f"{path} is damaged or cut off, or is not JSON: {error}") from None
        yield value
