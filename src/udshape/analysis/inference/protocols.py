"""How samples are drawn and compared."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from udshape.analysis.samples.lengths import Lengths
from udshape.settings import Settings

Solver = Literal["sinkhorn", "exact"]
SampleSize = Annotated[int, Field(ge=2, le=10_000)]


class Protocol(Settings):
    sample_size: SampleSize
    trials: PositiveInt = 10
    lengths: Lengths = "all"
    transport: Solver = "exact"
    seed: int = 0
