"""What --parser does to the inputs of a command that works on trees."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from udshape.sources.parsers import Parser
    from udshape.trees.forest import Forest


@dataclass
class TextReader:
    parser: str | None
    model: str | None

    @cached_property
    def _loaded(self) -> Parser:
        from udshape.sources.parsers import load_parser

        return load_parser(self.parser or "", self.model)

    def read(
        self,
        path: str,
        read_trees: Callable[[list[str]], Iterator[Forest]],
        encoding: str,
        *,
        strict: bool,
    ) -> Iterator[Forest]:
        """Parse a text. What holds trees already goes to `read_trees`."""
        from udshape.formats.reading import holds_trees, requiring_trees
        from udshape.sources.parsing import parse_text

        if not self.parser or holds_trees(path, encoding):
            return read_trees([path])
        return requiring_trees([parse_text([path], self._loaded, encoding)], strict=strict)
