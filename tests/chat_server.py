"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
from contextlib import contextmanager

from helpers import serving

_JSON = {"Content-Type": "application/json"}


def reply(content, finish_reason="stop", refusal=None, **more):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "message": message, "text": content, "finish_reason": finish_reason}
    return 200, _JSON, json.dumps({"choices": [choice], **more}).encode()


def failure(status, code=None, message="No.", param=None, **headers):
    error = {"error": {"message": message, "type": code, "code": code, "param": param}}
    return status, _JSON | headers, json.dumps(error).encode()


def chain_or_prose(body):
    """A chain where a tree is asked for, and otherwise two sentences and some code."""
    if "response_format" not in body:
        return reply("The dog slept in the old barn. Stir well.\n\n```\nx = 1\n```")
    n_words = body["response_format"]["json_schema"]["schema"]["properties"]["heads"]["maxItems"]
    return reply(json.dumps({"heads": list(range(n_words))}))


@contextmanager
def chat_server(*script, then=chain_or_prose, models=None):
    """Answer with each of `script`, and afterwards by `then`. Yields the URL and the requests.

    `models` has the shutdown date, or None, of each model. Without it they cannot be looked up.
    """
    waiting, asked = list(script), []

    def describe(model):
        if models is None or model not in models:
            return failure(404, models and "model_not_found")
        return 200, _JSON, json.dumps({"id": model, "shutdown_date": models[model]}).encode()

    def answer(handler):
        if handler.command == "GET":
            return describe(handler.path.rpartition("/")[2])
        body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        asked.append(body | {"path": handler.path, "key": handler.headers["Authorization"]})
        step = waiting.pop(0) if waiting else then
        return step(body) if callable(step) else step

    with serving(answer) as url:
        yield f"{url}/v1", asked
