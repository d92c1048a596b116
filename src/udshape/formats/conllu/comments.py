"""Comments of the form `# KEY = VALUE`."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.formats.conllu.markup import OPENING
from udshape.formats.word_rows import flags, texts

SENT_ID, NEWDOC, NEWPAR = "sent_id", "newdoc", "newpar"
_SPELLINGS = {"newdoc id": NEWDOC, "newdoc_id": NEWDOC}
# Older files leave out the equals sign. A remark such as `# sent_id was changed` is no id.
_BARE = re.compile(r"(sent_id|newdoc[ _]id|newdoc|newpar[ _]id|newpar)(?:\s+(\S+))?")


class Comments(NamedTuple):
    """For each key, the places of the lines that have it, and its values there."""

    places: np.ndarray
    values: np.ndarray


NO_COMMENTS = Comments(np.zeros(0, np.int64), np.zeros(0, object))


def comments_by_key(lines: pa.Array, places: np.ndarray) -> dict[str, Comments]:
    """Read the comments at `places`. Those that give no value are passed over."""
    comments = lines.take(places)
    if pc.any(pc.starts_with(comments, OPENING)).as_py():  # a tag has one for each attribute
        parts = pc.split_pattern(comments, OPENING)
        comments, places = parts.flatten(), np.repeat(places, parts.value_lengths().to_numpy())
    bodies = pc.utf8_trim(comments, "# \t\x1a")
    has_value = flags(pc.match_substring(bodies, "="))
    bodies = pc.if_else(has_value, pc.utf8_ltrim(comments, "#"), bodies)
    is_bare = ~has_value & flags(pc.match_substring_regex(bodies, "^(?:sent_id|newdoc|newpar)"))
    if is_bare.any():
        completed = [_with_equals_sign(body) for body in bodies.filter(is_bare).to_pylist()]
        bodies = pc.replace_with_mask(bodies, pa.array(is_bare), pa.array(completed))

    halves = pc.split_pattern(bodies.filter(has_value | is_bare), "=", max_splits=1)
    places = places[has_value | is_bare]
    keys = pc.utf8_trim_whitespace(pc.list_element(halves, 0)).dictionary_encode()
    values = texts(pc.utf8_trim_whitespace(pc.list_element(halves, 1)))
    names = [_SPELLINGS.get(key, key) for key in keys.dictionary.to_pylist()]
    first_spelling = {name: number for number, name in reversed(list(enumerate(names)))}
    key = np.array([first_spelling[name] for name in names], np.int64)[keys.indices.to_numpy()]
    groups = np.split(np.argsort(key, kind="stable"), np.cumsum(np.bincount(key)))
    return {
        name: Comments(places[group], values[group])
        for name, group in zip(names, groups, strict=False)
        if name and len(group)
    }


def _with_equals_sign(body: str) -> str:
    found = _BARE.fullmatch(body)
    if not found or (found[1] == SENT_ID and not found[2]):
        return "="
    return f"{found[1]}={found[2] or ''}"
