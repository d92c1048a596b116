"""Everything but the trees that decides a model's weights. The defaults are the paper's."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from udshape.errors import unknown
from udshape.models import ENCODERS
from udshape.settings import Settings


def _known_encoder(name: str) -> str:
    if name not in ENCODERS:
        raise ValueError(unknown("encoder", name, ENCODERS))
    return name


EncoderName = Annotated[str, AfterValidator(_known_encoder)]
MaxWords = Annotated[int, Field(ge=1, le=1000)]
Objective = Literal["paper", "ted"]

# On a CPU, the paper's model learns from a batch in this many parts, which threads share.
N_PARTS = 4


class Layers(Settings):
    n_layers: PositiveInt = 2
    n_heads: PositiveInt = 4
    feedforward_width: PositiveInt = 256


class Training(Settings):
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 3e-4
    weight_decay: NonNegativeFloat = 1e-4
    clip_norm: PositiveFloat = 1.0
    mask_rate: float = Field(default=0.3, gt=0, le=1)


class Recipe(Settings):
    objective: Objective = "paper"
    encoder: EncoderName = "transformer"
    H: PositiveInt = 128
    alpha: NonNegativeFloat = 0.8
    max_words: MaxWords = 256
    layers: Layers = Layers()
    training: Training = Training()
    seed: int = 0

    @property
    def trains_in_parts(self) -> bool:
        """Whether `cpu/` can train it. Other models train in torch."""
        return self.objective == "paper" and self.encoder == "transformer"

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.H % self.layers.n_heads:
            raise ValueError(f"H ({self.H}) must be a multiple of n_heads ({self.layers.n_heads})")
        return self
