"""Replies from an API, kept for good, and the count of paid requests."""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, check_version, damaged
from udshape.formats.writing import atomic, cannot_write

FORMAT_VERSION = 1
# The `finish_reason` of a prompt that got HTTP 400. The reply's text is then the server's message.
REJECTED = "rejected"

_REASONING = re.compile(
    r"""<(think|thinking)>.*?</\1>      # a whole block
    | \A\s*<think(ing)?>.*              # one that the token limit cut off
    | \A((?!<think>).)*?</think>        # one that the chat template opened""",
    re.DOTALL | re.VERBOSE,
)


def without_reasoning(text: str) -> str:
    """Some servers leave a model's reasoning in the text of its answer."""
    return _REASONING.sub("", text)


def text_of(content: str | list[str | dict[str, Any]] | None) -> str:
    """A message's content is text, or a list of parts of which only some are text."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = [{"text": part} if isinstance(part, str) else part for part in content]
    return "".join(part["text"] for part in parts if part.get("type", "text") == "text")


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str = "stop"
    refused: bool = False

    @property
    def answer(self) -> str:
        return without_reasoning(self.text)

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length"

    @property
    def flaw(self) -> str | None:
        if self.refused:
            return "refused"
        if not self.answer.strip():
            return "empty"
        return "cut_off" if self.cut_off else None


class ReplyStore:
    """One JSON file a request, named by its hash, so that jobs can share a network folder."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)

    def path(self, request: dict[str, Any]) -> Path:
        key = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return self.folder / key[:2] / f"{key}.json"

    def get(self, request: dict[str, Any]) -> Reply | None:
        path = self.path(request)
        if not path.exists():
            return None
        try:
            stored = json.loads(path.read_bytes())
            check_version(path, stored["format_version"], FORMAT_VERSION)
            return Reply(**stored["reply"] | {"text": text_of(stored["reply"]["text"])})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise damaged(path, "a stored reply", error) from None

    def has_replies_of(self, base_url: str, model: str) -> bool:
        for path in self.folder.glob("*/*.json"):
            with suppress(ValueError, KeyError, TypeError):  # `get` reports a damaged one
                request = json.loads(path.read_bytes())["request"]
                if (request["endpoint"], request["body"]["model"]) == (base_url.rstrip("/"), model):
                    return True
        return False

    def put(self, request: dict[str, Any], reply: Reply) -> None:
        stored = {"format_version": FORMAT_VERSION, "request": request, "reply": asdict(reply)}
        with atomic(self.path(request)) as scratch:
            scratch.write_text(json.dumps(stored), encoding="utf-8")

    def lock(self, request: dict[str, Any]) -> FileLock:
        """Held while asking, so that two threads or jobs never buy the same reply."""
        path = self.path(request).with_suffix(".lock")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()  # find out before paying that the reply could not be kept
        except OSError as error:
            raise cannot_write(path, error) from None
        return FileLock(path)


class Budget:
    """A cap on all the paid requests of one store, across jobs, retries and runs."""

    def __init__(self, store: ReplyStore, max_requests: int) -> None:
        self._ledger, self._max_requests = store.folder / "paid_requests", max_requests

    @property
    def spent(self) -> int:
        return self._ledger.stat().st_size if self._ledger.exists() else 0

    def charge(self, n_requests: int) -> None:
        """Count a request before it is sent; -1 takes back one that the server turned away."""
        try:
            with FileLock(f"{self._ledger}.lock"), self._ledger.open("ab") as ledger:
                if n_requests > 0 and self.spent + n_requests > self._max_requests:
                    raise UdshapeError(
                        f"max_requests ({self._max_requests:,}) is reached: {self.spent:,} paid "
                        f"requests are on record in {self._ledger.parent}. Their replies are "
                        "kept. Raise max_requests to go on."
                    )
                # The count is the file's size, which a kill cannot leave half-written.
                ledger.truncate(self.spent + n_requests)
                os.fsync(ledger.fileno())
        except OSError as error:
            raise cannot_write(self._ledger, error) from None
