"""A client for one server. What the environment holds for another server never reaches it."""

import ipaddress
import os
from typing import Any
from urllib.parse import urlsplit

from udshape.errors import UdshapeError
from udshape.sources.source_settings import OPENAI_URL, Endpoint


def connect(endpoint: Endpoint, key: str, where: str) -> Any:
    import openai

    home = os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI_URL
    is_home = _server(endpoint.base_url) == _server(home)
    if endpoint.key_variable and not endpoint.api_key_env and not is_home:
        raise UdshapeError(
            f"{where}: OPENAI_BASE_URL is set, so OPENAI_API_KEY is for {urlsplit(home).hostname} "
            f"and not for {endpoint.base_url}. Give that address as base_url, with api_key_env: "
            "OPENAI_API_KEY, or unset the variable."
        )
    if endpoint.key_variable and not key:
        raise UdshapeError(f"{where}: set the environment variable {endpoint.key_variable}")
    headers: dict[str, Any] = {}
    if not is_home:  # the SDK adds these from the environment, whatever the address
        lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
        names = [line.partition(":")[0].strip() for line in lines if ":" in line]
        names = [name for name in names if name.lower() != "authorization"]
        headers = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.omit)
    try:
        http = openai.DefaultHttpxClient(
            trust_env=not _is_nearby(endpoint.base_url), follow_redirects=False
        )
    except (ImportError, ValueError) as error:
        raise UdshapeError(
            f"{where}: cannot use the proxy that the environment names: {error}"
        ) from None
    return openai.OpenAI(
        base_url=endpoint.base_url,
        api_key=key or "none",
        default_headers=headers | {"Authorization": f"Bearer {key or 'none'}"},
        http_client=http,
        timeout=endpoint.timeout,
        max_retries=0,  # the SDK's own retries would not count towards max_requests
    )


def _server(url: str) -> tuple[str, str]:
    address = urlsplit(url)
    return address.scheme, address.netloc.lower()


def _is_nearby(url: str) -> bool:
    """On this machine or its own network, and so never reached through a proxy."""
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local"))
