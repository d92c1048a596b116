"""The texts in a record's field: a string, a list of answers, a chat, or a server's response.

Records are flat, with names such as `choices.0.message.content` for what was nested.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

Fields = Mapping[str, Any]

_TEXTS = ("content", "text", "value", "parts", "answer")
_SPEAKERS = ("role", "from", "author.role")
_MODEL = {"assistant", "gpt", "model", "bot", "chatgpt", "ai"}
_REASONS = ("finish_reason", "stop_reason", "done_reason", "finishReason", "stopReason")
_NO_ANSWER = ("logprobs", "tool_calls", "reasoning_details", "summary", "annotations")


class Text(NamedTuple):
    text: str
    finish_reason: str
    number: int = 0  # of an answer in a list; the turns of one chat share theirs


def is_within(name: str, field: str) -> bool:
    return name == field or name.startswith(f"{field}.")


def _nearest(fields: Fields, name: str, keys: tuple[str, ...]) -> Any:
    """The value of one of `keys` that stands beside `name`, or else beside what holds it."""
    parts = name.split(".")
    for depth in reversed(range(len(parts))):
        for key in keys:
            if value := fields.get(".".join([*parts[:depth], key])):
                return value
    return None


def finish_reason(fields: Fields, name: str) -> str:
    reason = _nearest(
        fields, name, (*_REASONS, "incomplete_details.reason", "details.finish_reason")
    )
    return reason if isinstance(reason, str) else ""


def texts_in(fields: Fields, field: str) -> Iterator[Text]:
    """Of a chat, only the model's turns. Raises TypeError for a value that is no text."""
    within = {name: value for name, value in fields.items() if is_within(name, field)}
    for name, value in within.items():
        if name != field and not _is_answer(within, name, field):
            continue
        is_list = isinstance(value, list)
        for number, item in enumerate(value if is_list else [value], 1):
            if isinstance(item, list | dict | bytes) or (
                is_list and not isinstance(item, str | None)
            ):
                raise TypeError(name)
            is_missing = item is None or (isinstance(item, float) and math.isnan(item))
            text = "" if is_missing else str(item)
            yield Text(
                text, finish_reason(fields, name), number if is_list and name == field else 0
            )


def _is_answer(within: Fields, name: str, field: str) -> bool:
    inner = name.removeprefix(f"{field}.").split(".")
    speaker, kind = _nearest(within, name, _SPEAKERS), _nearest(within, name, ("type",))
    return (
        inner[-1] in _TEXTS
        and not any(part in _NO_ANSWER for part in inner)
        and (speaker is None or str(speaker).lower() in _MODEL)
        and kind in (None, "text", "output_text", "message")
        and not _nearest(within, name, ("thought",))
        and _nearest(within, name, ("channel",)) in (None, "final")
    )
