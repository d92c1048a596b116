"""The error that a user can cause, and helpers that word it."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec
from numbers import Integral

_EXTRAS = {
    "torch": "workflow",
    "snakemake": "workflow",
    "ufal": "parsers",
    "spacy": "parsers",
    "py3langid": "parsers",
    "openai": "llm",
    "transformers": "llm",
    "markdown_it": "llm",
    "flask": "serve",
}


class UdshapeError(Exception):
    """Base of every error that a user can cause. The message gives cause and remedy."""


class NoTreebank(UdshapeError):
    """A file holds something else than trees, such as text that is yet to be parsed."""


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is not among `known`, and what was probably meant."""
    known = list(known)
    if close := get_close_matches(str(name), known, n=1):
        return f"unknown {what} {name!r}; did you mean {close[0]!r}?"
    return f"unknown {what} {name!r}; choose from {', '.join(known)}"


def require_counts(**counts: object) -> None:
    for name, count in counts.items():
        if not isinstance(count, Integral) or int(count) < 1:
            raise UdshapeError(f"{name} must be 1 or more, and a whole number, not {count!r}")


def require(module: str, purpose: str) -> None:
    """Fail, without importing it, if an optional library is not installed."""
    if find_spec(module) is None:
        extra = _EXTRAS[module]
        raise UdshapeError(
            f"{purpose} needs the '{extra}' extra ({module} is not installed). "
            f"In a clone of udshape, run: pip install '.[{extra}]'"
        )
