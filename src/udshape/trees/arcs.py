"""One tree as SVG, for a notebook: an arc from each head to its dependent, and tags below."""

import re
import unicodedata
from collections.abc import Sequence
from html import escape

_WORD, _LABEL, _LEVEL, _GAP = 15, 11, 19, 18  # pixels
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def _width(text: str, size: int) -> float:
    """A generous guess, since the reader's browser chooses the font."""
    ems = (
        1.05
        if unicodedata.east_asian_width(c) in "WF" or c in "MW@"
        else 0.8
        if c.isupper() or c in "mw"
        else 0.62
        for c in text
        if not unicodedata.combining(c)
    )
    return size * sum(ems)


def _text(text: str, x: float, y: float, size: int, colour: str) -> str:
    shown = escape(_NOT_IN_XML.sub("\ufffd", text))
    return f'<text x="{x:.1f}" y="{y}" font-size="{size}" fill="{colour}">{shown}</text>'


def _runs_from_right(words: Sequence[str]) -> bool:
    kinds = [{*map(unicodedata.bidirectional, word)} for word in words]
    n_right = sum(bool(each & {"R", "AL"}) for each in kinds)
    return n_right > 0 and 2 * n_right >= sum("L" in each for each in kinds)


def tree_svg(
    heads: Sequence[int], words: Sequence[str], tags: Sequence[str], relations: Sequence[str]
) -> str:
    tags, relations = (["" if each == "_" else each for each in own] for own in (tags, relations))
    ends = [sorted((word, head - 1 if head else word)) for word, head in enumerate(heads)]
    centres, edge = list[float](), 0.0
    for word, head in enumerate(heads):
        root_label = 0 if head else _width(relations[word], _LABEL)
        half = (max(_width(words[word], _WORD), _width(tags[word], _LABEL), root_label) + _GAP) / 2
        for_labels = (
            centres[first] + _width(relation, _LABEL) + 30
            for (first, last), relation in zip(ends, relations, strict=True)
            if first < last == word
        )
        centres.append(max([edge + half, *for_labels]))
        edge = centres[-1] + half
    if _runs_from_right(words):
        centres = [edge - x for x in centres]

    # Shorter arcs first, each one level above those that it spans. The root's is the highest.
    spans = [(a, b) if a < b else (0, len(heads)) for a, b in ends]
    heights, levels = [0] * len(heads), [0] * len(heads)
    for word in sorted(range(len(heads)), key=lambda n: spans[n][1] - spans[n][0]):
        first, last = spans[word]
        levels[word] = max(heights[first:last]) + 1
        heights[first:last] = [levels[word]] * (last - first)

    base, arcs, texts = max(levels) * _LEVEL + 12, [], []
    for word, (head, x) in enumerate(zip(heads, centres, strict=True)):
        top, side = base - levels[word] * _LEVEL, 1 if x > centres[head - 1] else -1
        start = centres[head - 1] + side * (2 + 9 / levels[word]) if head else x
        stem = f"M{start:.1f},{base}V{top}H{x:.1f}" if head else f"M{x:.1f},{top}"
        arcs.append(f'<path d="{stem}V{base}m-3,-6l3,6l3,-6"/>')
        room, middle = _width(relations[word], _LABEL), (start + x) / 2
        behind = f"M{middle - room / 2:.1f},{top - 6}h{room:.1f}v12h{-room:.1f}z"
        texts += [
            f'<path d="{behind}" fill="#fff"/>',
            _text(relations[word], middle, top + 4, _LABEL, "#5d636b"),
            _text(words[word], x, base + 19, _WORD, "#22252a"),
            _text(tags[word], x, base + 36, _LABEL, "#14609b"),
        ]
    width, height = round(edge), base + 45
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" '
        f'text-anchor="middle"><rect width="100%" height="100%" fill="#fff"/>'
        f'<g fill="none" stroke="#5d636b" stroke-linejoin="round">{"".join(arcs)}</g>'
        f"{''.join(texts)}</svg>"
    )
