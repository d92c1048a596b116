"""How samples are drawn and compared."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from udshape.analysis.inference.metrics import METRICS
from udshape.errors import unknown
from udshape.settings import Settings


def length_window(lengths: str) -> tuple[int, int] | None:
    """The bounds of a control such as "10-20" or "20"."""
    found = re.fullmatch(r"(\d+)(?:\s*[-\u2013]\s*(\d+))?", lengths)
    return (int(found[1]), int(found[2] or found[1])) if found else None


def _known_lengths(lengths: str) -> str:
    window = length_window(lengths)
    if lengths not in ("all", "matched") and not (window and 1 <= window[0] <= window[1]):
        raise ValueError(f"expected all, matched or a window such as 10-20, not {lengths!r}")
    return lengths


def _known_metric(name: str) -> str:
    if name not in METRICS:
        raise ValueError(unknown("metric", name, METRICS))
    return name


Lengths = Annotated[str, AfterValidator(_known_lengths)]
MetricName = Annotated[str, AfterValidator(_known_metric)]
Solver = Literal["sinkhorn", "exact"]
SampleSize = Annotated[int, Field(ge=2, le=10_000)]


class Protocol(Settings):
    sample_size: SampleSize
    trials: PositiveInt = 10
    lengths: Lengths = "all"
    transport: Solver = "exact"
    seed: int = 0
