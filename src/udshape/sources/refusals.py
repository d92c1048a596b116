"""Telling a prompt that a server will not take from a request that it never takes.

Both get HTTP 400. The first is one failed item, and is remembered. The second is a fault of the
settings or of the server, and remembering it would spoil the corpus for good.
"""

import threading
from pathlib import Path
from typing import Any

from udshape.sources.replies import Reply, ReplyStore

# Rejections in a row that stop a job. One document can hold many sentences that a filter dislikes.
MOST_BEFORE_ANY_ANSWER = 8
MOST_IN_A_ROW = 100


class Rejections:
    """Holds rejected prompts back from the store until an answer shows that the server works."""

    def __init__(self, store: ReplyStore) -> None:
        self._store = store
        self._held: dict[Path, tuple[dict[str, Any], Reply]] = {}
        self._lock = threading.Lock()
        self.n_answers = 0  # stored ones too

    def get(self, request: dict[str, Any]) -> Reply | None:
        held = self._held.get(self._store.path(request))
        return held[1] if held else None

    def hold(self, request: dict[str, Any], reply: Reply) -> None:
        with self._lock:
            self._held[self._store.path(request)] = request, reply

    @property
    def too_many(self) -> bool:
        return len(self._held) >= (MOST_IN_A_ROW if self.n_answers else MOST_BEFORE_ANY_ANSWER)

    def remember(self) -> None:
        with self._lock:
            for request, reply in self._held.values():
                self._store.put(request, reply)
            self._held.clear()
