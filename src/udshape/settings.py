"""The base of every group of settings."""

from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from udshape.errors import UdshapeError


class Settings(BaseModel):
    """Immutable, and strict about spelling."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                spellings = {name.lower(): name for name in cls.model_fields}
                close = get_close_matches(str(key).lower(), spellings, n=1)
                hint = f"; did you mean {spellings[close[0]]!r}?" if close else ""
                raise ValueError(f"unknown key {key!r}{hint}")
        return given

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Self:
        """Validate a user's values; the error names each key at fault."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            faults = "".join(f"\n  {_describe(fault)}" for fault in error.errors())
            raise UdshapeError(f"Invalid settings:{faults}") from None


def _describe(fault: Any) -> str:
    where = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"]).lstrip(".")
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] != "value_error" and not isinstance(fault["input"], dict):
        message += f" (got {fault['input']!r})"
    return f"{where}: {message}" if where else message
