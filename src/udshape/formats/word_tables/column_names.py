"""What a table's columns hold, told by the names that R, pandas and the parsers give them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.errors import NoTreebank, UdshapeError
from udshape.formats.word_rows import MAX_COMMENT_KEYS, flags, on_one_line, texts
from udshape.wording import listed

# Each role's names, the likeliest first. Letter case and all but letters and digits are ignored.
WORD_ROLES = {
    "id": "token_id word_id tok_id tid id ids token_index word_index i index",
    "form": "form token word forms tokens words orth text",
    "upos": "upos upos_tag upos_tags cpos_tag pos pos_tag pos_tags tag tags",
    "xpos": "xpos xpos_tag tag tags",
    "head": "head_token_id head_id head_index head_idx head_i tid_source head heads governor",
    "deprel": "dep_rel dep_rels relation relations dep rel dependency",
    "lemma": "lemma lemmas",
    "feats": "feats morph",
    "deps": "deps",
    "misc": "misc",
}
NEEDED_ROLES = ("id", "form", "upos", "head", "deprel")
SENTENCE_ROLES = {
    "sentence": "sent_id sentence_id sid sent_index sentence_index sent_idx sent sentence",
    "document": "doc_id document_id newdoc_id newdoc doc document",
}
_OTHER_WORD_COLUMNS = (
    "entity ner multi_ner start end start_char end_char term_id whitespace unnamed_0"
)


class Piece(NamedTuple):
    """Some rows of a table, with the line of each, and what is wrong with those that are broken."""

    table: pa.Table
    lines: np.ndarray
    faults: Mapping[int, str] = {}


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def names_of(spellings: str) -> list[str]:
    return [plain(name) for name in spellings.split()]


_NAMES = {role: names_of(names) for role, names in (WORD_ROLES | SENTENCE_ROLES).items()}
_ABOUT_WORDS = {"", *names_of(" ".join([*WORD_ROLES.values(), _OTHER_WORD_COLUMNS]))}


def roles_of(names: Sequence[str], roles: Iterable[str] = _NAMES) -> dict[str, int]:
    """For each role that a column has, that column's place."""
    spelt = [plain(name) for name in names]
    places: dict[str, int] = {}
    for role in roles:
        found = (spelt.index(name) for name in _NAMES[role] if name in spelt)
        if (
            place := next((each for each in found if each not in places.values()), None)
        ) is not None:
            places[role] = place
    return places


def word_table_roles(names: Sequence[str], path: str) -> dict[str, int]:
    """The same, for a table with one row a word, which must have what a tree needs."""
    roles = roles_of(names)
    if missing := [role for role in ("id", "head") if role not in roles]:
        needed = {
            "id": "each word's number (id or token_id)",
            "head": "its head's number (head or head_token_id)",
        }
        raise NoTreebank(
            f"{path} is no table of trees: it has no column for "
            f"{' or '.join(needed[role] for role in missing)}. Its columns are "
            f"{listed([repr(name[:30]) for name in names], most=15) or 'none'}. "
            "Rename them or, if it holds plain text, parse it first."
        )
    spelt = [plain(name) for name in names]
    for place in roles.values():
        if spelt.count(spelt[place]) > 1:
            raise UdshapeError(f"{path} has two columns named {names[place]!r}. Rename one.")
    return roles


def is_about_words(name: str) -> bool:
    return plain(name) in _ABOUT_WORDS


def key_columns(names: Sequence[str]) -> dict[str, int]:
    """The columns that may say something of a whole sentence, and so serve as keys to group by."""
    keys: dict[str, int] = {}
    taken = roles_of(names, WORD_ROLES).values()
    for place, name in enumerate(names):
        is_ours = name.strip() in ("sent_id", "doc_id")  # a forest has these without a comment
        is_spare = plain(name) in ("id", "text", "index") and place not in taken
        if (is_spare or not is_about_words(name)) and not is_ours and len(keys) < MAX_COMMENT_KEYS:
            keys.setdefault(" ".join(name.split()), place)
    return keys


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind)


def as_text(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """With "" for a missing value."""
    if pa.types.is_nested(cells.type):
        return text_of_values(cells.to_pylist())
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    return cells.cast(pa.string()).fill_null("")


def text_of_values(values: Sequence[object]) -> pa.Array:
    """The same for Python's values, which may be of several types."""
    try:
        cells = pa.array(values, from_pandas=True)
        if not pa.types.is_nested(cells.type):
            return as_text(cells)
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    # NaN alone differs from itself.
    return pa.array(["" if v is None or (v != v) is True else str(v) for v in values], pa.string())


def tidy_values(cells: pa.Array) -> np.ndarray:
    """Values that look the same make one group, however their accents are stored."""
    values = texts(pc.utf8_trim_whitespace(on_one_line(cells)))
    for place in np.flatnonzero(~flags(pc.string_is_ascii(cells))):
        values[place] = unicodedata.normalize("NFC", values[place])
    return values


def without_na(labels: pa.Array) -> pa.Array:
    """R writes NA for a missing tag or relation."""
    is_missing = pc.equal(labels, "NA")
    return pc.if_else(is_missing, "", labels) if pc.any(is_missing).as_py() else labels


def fields_of_comments(comments: Iterable[object], place: int) -> dict[str, str]:
    """A sentence's CoNLL-U comments, which some formats keep as a list, as columns."""
    fields = {}
    for comment in comments:
        key, equals, value = (part.strip() for part in str(comment).lstrip("#").partition("="))
        if plain(key) in ("newdoc", "newdocid"):
            fields["doc_id"] = value or f"newdoc at sentence {place}"
        elif equals and not is_about_words(key):
            fields[key] = value
    return fields


class Naming:
    """Ids and documents for the sentences of one table, piece after piece."""

    def __init__(self) -> None:
        self.n_sentences = 0
        self._document = ""

    def ids(self, given: np.ndarray) -> np.ndarray:
        """A sentence without an id gets its position. pandas writes 7.0 if a column has gaps."""
        ids = [name or str(place) for place, name in enumerate(given, self.n_sentences + 1)]
        self.n_sentences += len(ids)
        return np.array(
            [n[:-2] if n.endswith(".0") and n[:-2].isdigit() else n for n in ids], object
        )

    def documents(self, given: np.ndarray) -> np.ndarray:
        """A document goes on until another is named."""
        names = np.concatenate([np.array([self._document], object), given])
        names = names[np.maximum.accumulate(np.where(names != "", np.arange(len(names)), 0))]
        self._document = names[-1]
        return names[1:]
