"""Strings and regular expressions as Grew writes them."""

import re
import warnings

from udshape.queries.clauses import Place, Value

_IN_EMACS = re.compile(r"\[\^?\]?[^\]]*\]|\\.|.", re.DOTALL)


def value_of(written: str, place: Place) -> Value:
    if written.startswith("/"):
        source, _, flag = written[1:].rpartition("/")
        return Value(written, _compiled(f"(?i){source}" if flag else source, place), place)
    if written.startswith('re"'):
        return Value(written, _compiled(_from_emacs(unquoted(written[2:])), place), place)
    return Value(unquoted(written), None, place)


def unquoted(written: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", written[1:-1]) if written.startswith('"') else written


def as_in_perl(value: Value) -> re.Pattern | None:
    """What someone who does not know the dialect of `re"..."` probably meant."""
    source = unquoted(value.text[2:])
    if not value.text.startswith("re") or not re.search(r"(?<!\\)[|({]|\\[dws]", source):
        return None
    try:
        return re.compile(source)
    except (re.error, OverflowError, RecursionError):
        return None


def _from_emacs(source: str) -> str:
    r"""In OCaml's Str, as in Emacs, `\(`, `\)` and `\|` are special, and `(`, `)` and `|` plain."""

    def translated(found: re.Match) -> str:
        part = found[0]
        if len(part) > 2:
            negation = "^" if part[1] == "^" else ""
            members = re.sub(r"[\\\[\]&~|]", r"\\\g<0>", part[1 + len(negation) : -1])
            return f"[{negation}{members}]"
        if len(part) == 1:
            return part if part in ".*+?^$[" else re.escape(part)
        return (
            part[1] if part[1] in "()|" else part if part[1] in "b123456789" else re.escape(part[1])
        )

    return _IN_EMACS.sub(translated, source)


def _compiled(source: str, place: Place) -> re.Pattern:
    try:
        with warnings.catch_warnings(action="error"):  # such as for [[:upper:]], which Python lacks
            return re.compile(source)
    except (re.error, Warning, OverflowError, RecursionError, ValueError) as error:
        reason = getattr(error, "msg", error)
        raise place.mistake(
            f"this is no regular expression that udshape can use: {reason}"
        ) from None
