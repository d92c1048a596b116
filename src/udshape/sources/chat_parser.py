"""A chat model as a dependency parser."""

import json
from collections.abc import Sequence
from typing import Any

from udshape.sources.api import Api, request_for
from udshape.sources.parsers import Parse
from udshape.sources.replies import REJECTED, Reply
from udshape.sources.source_settings import Endpoint
from udshape.trees.heads import why_no_tree

_PROMPT = """\
Parse this sentence in the Universal Dependencies scheme. It has {n} words, numbered below.
Give each word's head: the number of the word that it depends on, or 0 for the root.
Exactly one word is the root, and the heads form a tree.
Answer with JSON alone: {{"heads": [...]}}, with {n} numbers in the order of the words.

{words}"""


def parse_request(endpoint: Endpoint, words: Sequence[str], attempt: int = 0) -> dict[str, Any]:
    n = len(words)
    head = {"type": "integer", "minimum": 0, "maximum": n}
    schema = {
        "type": "object",
        "properties": {"heads": {"type": "array", "items": head, "minItems": n, "maxItems": n}},
        "required": ["heads"],
        "additionalProperties": False,
    }
    form = {
        "type": "json_schema",
        "json_schema": {"name": "tree", "strict": True, "schema": schema},
    }
    prompt = _PROMPT.format(n=n, words="\n".join(f"{i} {w}" for i, w in enumerate(words, 1)))
    return request_for(endpoint, prompt, attempt, response_format=form)


def heads_in(reply: Reply, n_words: int) -> list[int] | str:
    """The tree in a reply, or the reason that there is none."""
    if reply.flaw:
        return f"reply {reply.flaw.replace('_', ' ')}"
    # Servers that ignore the schema often put the JSON in a code fence.
    text = reply.answer.strip().strip("`").removeprefix("json")
    try:
        heads = json.loads(text)["heads"]
    except (ValueError, KeyError, TypeError):
        return "malformed JSON"
    if not isinstance(heads, list) or any(type(head) is not int for head in heads):
        return "malformed JSON"
    if len(heads) != n_words:
        return "wrong number of words"
    return why_no_tree(heads) or heads


def chat_parse(api: Api, words: Sequence[str], retries: int, flaws: list[str]) -> Parse | str:
    """A tree, or why the last attempt gave none. Each reply's flaw, if any, goes to `flaws`."""
    reason = ""
    for attempt in range(retries + 1):
        reply = api.ask(parse_request(api.endpoint, words, attempt))
        if reply.flaw:
            flaws.append(reply.flaw)
        heads = heads_in(reply, len(words))
        if isinstance(heads, list):
            return Parse(words, heads)
        reason = heads
        if reply.finish_reason == REJECTED:  # the same prompt would fare no better
            break
    return reason
