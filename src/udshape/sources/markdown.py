"""The prose in a Markdown answer."""

import re
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from udshape.errors import require

if TYPE_CHECKING:
    from markdown_it.token import Token

_LEFT_OUT = {
    "fence": "code_blocks",
    "code_block": "code_blocks",
    "table_open": "tables",
    "heading_open": "headings",
    "html_block": "html_blocks",
}
_INDENTED_PROSE = re.compile(
    r"(?m)^[ \t]+(?=[\"\u201c]?[^\W\d_a-z][^\n{}=;]* [^\n{}=;]* [^\n{}=]*$)"
)
_FORMULA = re.compile(r"(\\\[|\$\$).*(\\\]|\$\$)", re.DOTALL)


class Prose(NamedTuple):
    paragraphs: list[tuple[int, str]]  # each with the line at which it starts
    left_out: Counter[str]
    comes_last: bool  # whether the answer ends in its last paragraph, and not in code, say


def prose_of(markdown: str, *, keep_lines: bool = False) -> Prose:
    """Paragraphs, list items and quotations, without their markup."""
    require("markdown_it", "Reading Markdown")
    from markdown_it import MarkdownIt

    # People indent paragraphs, and models put their code in fences.
    reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = reader.parse(_INDENTED_PROSE.sub("", markdown))
    paragraphs, left_out, comes_last = [], Counter[str](), False
    line_break = "\n" if keep_lines else " "
    for index, token in enumerate(tokens):
        is_paragraph = token.type == "paragraph_open"
        kind = _kind_left_out(tokens[index + 1]) if is_paragraph else _LEFT_OUT.get(token.type)
        if kind:
            left_out[kind] += 1
            comes_last = False
        elif is_paragraph and (text := _without_markup(tokens[index + 1], line_break)):
            paragraphs.append((token.map[0] + 1 if token.map else 1, text))
            comes_last = True
    return Prose(paragraphs, left_out, comes_last)


def _kind_left_out(inline: "Token") -> str | None:
    """What a paragraph is counted as, if it is only code, a heading or a formula."""
    parts = [p.type for p in inline.children or [] if p.type != "text" or p.content.strip(" :")]
    if parts == ["code_inline"]:
        return "code_blocks"
    if parts == ["strong_open", "text", "strong_close"] and not is_finished(
        _without_markup(inline)
    ):
        return "headings"  # chat models often set a heading as a bold line
    return "formulas" if _FORMULA.fullmatch(inline.content) else None


def _without_markup(inline: "Token", line_break: str = " ") -> str:
    """Code within a sentence stays, as one of its words."""
    pieces = []
    for part in inline.children or []:
        if part.type in ("text", "code_inline"):
            pieces.append(part.content)
        elif part.type in ("softbreak", "hardbreak"):
            pieces.append(line_break)
    return "".join(pieces).strip()


def is_finished(sentence: str) -> bool:
    return bool(re.search(r"[.!?\u3002\uff01\uff1f][\s\"'\u201d\u2019)\]]*$", sentence))
