"""The options that every comparison of a user's corpora takes."""

import os
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, PositiveInt, field_validator

from udshape.analysis.inference.metrics import METRICS
from udshape.analysis.inference.protocols import Protocol, SampleSize
from udshape.analysis.samples.lengths import Lengths
from udshape.errors import UdshapeError, unknown
from udshape.models.devices import DeviceName, choose_device
from udshape.settings import Settings

if TYPE_CHECKING:
    from udshape.models.model import Model


AUTO = "auto"
_SAMPLE_SIZE = 500


def as_model(model: object, device: str | None = None) -> "Model":
    """A loaded model as it is, or the one with a name or path on `device`."""
    from udshape.models.model import Model, load_model

    if isinstance(model, str | os.PathLike):
        return load_model(model, device=device)
    if not isinstance(model, Model):
        raise UdshapeError(f"model must be a name, a path or a Model, not {type(model).__name__}")
    return model


class Options(Settings):
    metric: str = AUTO
    lengths: Lengths = "all"
    drop_punctuation: bool = False
    pair_by: str | None = None
    sample_size: SampleSize | None = None
    trials: PositiveInt = 10
    model: Any = None  # a name, a path or a loaded Model
    seed: int = 0
    device: DeviceName = Field(default="auto", exclude=True)  # of a model given by its name
    threads: PositiveInt | None = None

    @field_validator("metric")
    @classmethod
    def _known(cls, metric: str) -> str:
        if metric not in (AUTO, *METRICS):
            raise ValueError(unknown("metric", metric, [AUTO, *METRICS]))
        return metric

    @field_validator("model", mode="before")
    @classmethod
    def _name_or_model(cls, model: Any) -> Any:
        if model is None or isinstance(model, str | os.PathLike):
            return model and os.fspath(model)
        return as_model(model)

    @classmethod
    def given(cls, **options: Any) -> Self:
        """A caller's options, where None stands for the default."""
        checked = cls.checked({name: value for name, value in options.items() if value is not None})
        if checked.model and checked.metric != AUTO and not METRICS[checked.metric].model:
            raise UdshapeError(f"The metric {checked.metric} uses no model")
        if checked.device != "auto":
            choose_device(checked.device)  # fails now, whichever metric it comes to
        return checked

    @property
    def protocol(self) -> Protocol:
        size = self.sample_size or _SAMPLE_SIZE
        return Protocol(sample_size=size, **self.model_dump(include={"trials", "lengths", "seed"}))
