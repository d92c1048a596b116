"""The length control: all, matched, or a window of lengths."""

import re
from typing import Annotated

from pydantic import AfterValidator


def length_window(lengths: str) -> tuple[int, int] | None:
    """The bounds of a control such as "10-20" or "20"."""
    found = re.fullmatch(r"(\d+)(?:\s*[-\u2013]\s*(\d+))?", lengths)
    return (int(found[1]), int(found[2] or found[1])) if found else None


def _known(lengths: str) -> str:
    window = length_window(lengths)
    if lengths not in ("all", "matched") and not (window and 1 <= window[0] <= window[1]):
        raise ValueError(f"expected all, matched or a window such as 10-20, not {lengths!r}")
    return lengths


Lengths = Annotated[str, AfterValidator(_known)]
