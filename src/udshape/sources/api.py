"""Asking an OpenAI-compatible server: each thing once, within a cap, and several at a time."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

from udshape.errors import UdshapeError, require
from udshape.progress import track
from udshape.sources.replies import Budget, Reply, ReplyStore
from udshape.sources.settings import Endpoint

T = TypeVar("T")
U = TypeVar("U")

MAX_FAILURES = 4  # time-outs and server errors, for one request
_FIRST_PAUSE = 1.0
_MAX_PAUSE = 60.0
_MAX_RATE_LIMITED_SECONDS = 3600
_QUOTA_CODES = {"insufficient_quota", "credit_balance_exhausted", "billing_hard_limit_reached"}


def request_for(endpoint: Endpoint, prompt: str, attempt: int = 0, **more: Any) -> dict[str, Any]:
    """All that identifies a reply. `attempt` tells a deliberate second try from a rerun."""
    asked: dict[str, Any]
    if endpoint.api == "chat":
        asked = {"messages": [{"role": "user", "content": prompt}]}
    else:
        asked = {"prompt": prompt}
    body = {**more, **endpoint.parameters, "model": endpoint.model, **asked}
    return {"endpoint": endpoint.base_url.rstrip("/"), "body": body, "attempt": attempt}


class Api:
    """`where` is the endpoint's config key. A paid endpoint is refused without `max_requests`."""

    def __init__(
        self, endpoint: Endpoint, store: ReplyStore, *, where: str, max_requests: int | None = None
    ) -> None:
        require("openai", where)
        if endpoint.is_paid and max_requests is None:
            raise UdshapeError(f"{where} is paid: it needs allow_paid=true and max_requests=N")
        self.endpoint, self._store, self._where = endpoint, store, where
        self._budget = Budget(store, max_requests or 0) if endpoint.is_paid else None
        self._key = os.environ.get(endpoint.key_variable or "", "").strip()
        self._stop = threading.Event()
        self._failure: BaseException | None = None

    @cached_property
    def _client(self) -> Any:
        from openai import OpenAI

        endpoint = self.endpoint
        if endpoint.key_variable and not self._key:
            raise UdshapeError(
                f"{self._where}: set the environment variable {endpoint.key_variable}"
            )
        # The SDK must not retry: its own requests would not count towards max_requests.
        key = self._key or "none"
        return OpenAI(
            base_url=endpoint.base_url, api_key=key, timeout=endpoint.timeout, max_retries=0
        )

    def map(self, task: Callable[[T], U], items: Sequence[T], title: str | None = None) -> list[U]:
        """Run tasks that `ask`. After a failure nothing is sent, and what is under way is kept."""

        def stop_all_on_failure(item: T) -> U:
            try:
                return task(item)
            except BaseException as error:
                self._failure = self._failure or error
                self._stop.set()
                raise self._failure from None

        with ThreadPoolExecutor(self.endpoint.concurrency) as pool:
            try:
                results = pool.map(stop_all_on_failure, items)
                return list(track(results, title, len(items)) if title else results)
            except BaseException:
                self._stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def ask(self, request: dict[str, Any]) -> Reply:
        if reply := self._store.get(request):
            return reply
        with self._store.lock(request):
            if not (reply := self._store.get(request)):
                reply = self._send_with_retries(request["body"])
                self._store.put(request, reply)
            return reply

    def _send_with_retries(self, body: dict[str, Any]) -> Reply:
        import openai

        client = self._client
        failures = 0
        waited = pause = 0.0
        while not self._stop.wait(pause):
            self._charge(1)
            pause = min(max(2 * pause, _FIRST_PAUSE), _MAX_PAUSE)
            try:
                return self._send(client, body)
            except openai.APIStatusError as error:
                self._charge(-1)
                self._raise_unless_worth_retrying(error)
                cause = f"HTTP {error.status_code}"
                if error.status_code == 429:
                    pause = _retry_after(error.response.headers) or pause
                    waited += pause
                    if waited <= _MAX_RATE_LIMITED_SECONDS:
                        continue
                    raise self._error("rate limited for over an hour. Run again later") from None
            except openai.APITimeoutError:  # may well have been billed
                cause = f"no reply within the timeout of {self.endpoint.timeout:g} s"
            except openai.APIConnectionError:
                cause = "the connection failed"
            except (ValueError, LookupError, TypeError, AttributeError):
                cause = "the reply was not in the API's format"
            failures += 1
            if failures == MAX_FAILURES:
                raise self._error(
                    f"{self.endpoint.base_url} failed {failures} times ({cause}). "
                    "The replies so far are kept; run the same command again"
                )
        raise self._error("stopped")

    def _charge(self, n_requests: int) -> None:
        if self._budget:
            self._budget.charge(n_requests)

    def _send(self, client: Any, body: dict[str, Any]) -> Reply:
        # Through extra_body, so that a server's own parameters need no support in the SDK.
        if self.endpoint.api == "completions":
            made = client.completions.create(
                model=body["model"], prompt=body["prompt"], extra_body=body
            )
            text, refusal = made.choices[0].text, None
        else:
            made = client.chat.completions.create(
                model=body["model"], messages=body["messages"], extra_body=body
            )
            text, refusal = made.choices[0].message.content, made.choices[0].message.refusal
        reason = made.choices[0].finish_reason or "stop"
        return Reply(text or "", reason, bool(refusal) or reason == "content_filter")

    def _raise_unless_worth_retrying(self, error: Any) -> None:
        status, endpoint = error.status_code, self.endpoint
        said = error.body.get("message", "") if isinstance(error.body, dict) else error.message
        if _QUOTA_CODES & {error.type, error.code}:
            raise self._error("the quota is exhausted. Add credit, then run again") from None
        if status == 401:  # the server's own words may quote the key
            remedy = f"Check {endpoint.key_variable}" if self._key else "Set api_key_env"
            raise self._error(f"the server refused the API key. {remedy}") from None
        if status == 404 or error.code == "model_not_found":
            raise self._error(
                f"{endpoint.base_url} does not serve {endpoint.model!r}, which may be retired. "
                f"Name another model. The server said: {said}",
                ".model",
            ) from None
        if status < 500 and status not in (408, 409, 429):
            raise self._error(f"the server refused the request (HTTP {status}): {said}") from None

    def _error(self, message: str, key: str = "") -> UdshapeError:
        message = message.replace(self._key, "[key]") if self._key else message
        return UdshapeError(f"{self._where}{key}: {message[:500].rstrip('.')}.")


def _retry_after(headers: Any) -> float | None:
    try:
        return max(float(headers["retry-after"]), 0.01)
    except (KeyError, ValueError):
        return None
