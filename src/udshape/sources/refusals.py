"""Telling a prompt that a server will not take from a request that it never takes.

Both get HTTP 400. The first is one failed item, and is remembered. The second is a fault of the
settings, the account or the server, and remembering it would spoil the corpus for good.
"""

import re
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

from udshape.sources.replies import REJECTED, Reply, ReplyStore

# Rejections in a row that stop a job. One document can hold many sentences that a filter dislikes.
MOST_BEFORE_ANY_ANSWER = 8
MOST_IN_A_ROW = 100
_ACCOUNT = re.compile(
    r"(?i)credit|balance|billing|quota|payment|funds|budget|(usage|spend\w*) limit"
)
_PROMPT = re.compile(r"(?i)prompt|content|filter|policy|context|safety|flagged|moderat|too long")


def blames_account(message: str) -> bool:
    return bool(_ACCOUNT.search(message))


def blames_prompt(message: str) -> bool:
    return bool(_PROMPT.search(message)) and not blames_account(message)


def sound_reply(store: ReplyStore, request: dict[str, Any]) -> Reply | None:
    """The stored reply, unless it tells only of a fault of the server or the account."""
    if (reply := store.get(request)) is None or reply.failed:
        return None
    is_doubtful = reply.finish_reason == REJECTED and not blames_prompt(reply.text)
    return None if is_doubtful and not store.is_checked(request) else reply


class _Held(NamedTuple):
    request: dict[str, Any]
    reply: Reply
    since: float


class Rejections:
    """Holds rejected prompts back from the store until it is clear that they are at fault."""

    def __init__(self, store: ReplyStore) -> None:
        self._store = store
        self._held: dict[Path, _Held] = {}
        self._lock = threading.Lock()
        self.n_answers = 0  # stored ones too

    def get(self, request: dict[str, Any]) -> Reply | None:
        held = self._held.get(self._store.path(request))
        return held.reply if held else None

    def hold(self, request: dict[str, Any], reply: Reply) -> None:
        with self._lock:
            self._held[self._store.path(request)] = _Held(request, reply, time.monotonic())

    @property
    def too_many(self) -> bool:
        with self._lock:
            n_unclear = sum(not blames_prompt(held.reply.text) for held in self._held.values())
        most = MOST_IN_A_ROW if self.n_answers else MOST_BEFORE_ANY_ANSWER
        return len(self._held) >= most or n_unclear >= MOST_BEFORE_ANY_ANSWER

    def remember(self, answered_since: float = 0) -> None:
        """Store those that name the prompt, and those after which another was sent and answered."""
        with self._lock:
            for path, (request, reply, since) in list(self._held.items()):
                if since < answered_since or blames_prompt(reply.text):
                    self._store.put(request, reply, is_checked=True)
                    del self._held[path]
