"""Several files' trees as those of one file, which must itself say what their names said."""

import re

import numpy as np

from udshape.formats.folders import without_ending
from udshape.trees.catalogue import Catalogue
from udshape.trees.columns import Rows
from udshape.trees.groups import blanks, changes, file_names, numbered, split_of
from udshape.trees.hashing import hashes
from udshape.trees.sentences import Texts

_ID_LINE = re.compile(r"^#\s*sent_id(\s*=.*|[ \t]+\S+)\n", re.MULTILINE)


def with_unique_ids(sentences: Catalogue) -> Catalogue:
    """In each file that shares an id with another, the ids start with the file's name."""
    if not sentences.files.any():
        return sentences
    names = _names(sentences)
    prefixes, own_ids = np.full(len(names), "", object), sentences.texts("ids")

    def ids(rows: Rows) -> np.ndarray:
        return prefixes[sentences.files[rows]] + own_ids(rows)

    # A new id may be a third file's.
    while (clashing := _sharing_an_id(sentences, ids) & (prefixes == "")).any():
        prefixes[clashing] = names[clashing] + "-"
    if not any(prefixes):
        return sentences
    if "comment_lines" not in sentences.sentence_columns:
        return sentences.with_columns(ids=ids)

    def comment_lines(rows: Rows) -> np.ndarray:
        lines, new = sentences.texts("comment_lines")(rows).copy(), ids(rows)
        for tree in np.flatnonzero((prefixes[sentences.files[rows]] != "") & (lines != "")):
            lines[tree] = _with_id(lines[tree], new[tree])
        return lines

    return sentences.with_columns(ids=ids, comment_lines=comment_lines)


def with_borders(sentences: Catalogue) -> Catalogue:
    """A file that marks no documents becomes one. A treebank's train, dev and test are none."""
    if not sentences.files.any() or all(map(split_of, numbered(sentences.paths)[1])):
        return sentences
    documents = sentences.keys.get("newdoc", blanks(len(sentences)))
    if not (is_unmarked := documents == "").any():
        return sentences
    marked = set(documents)
    names = np.array([f"{n} (file)" if n in marked else n for n in _names(sentences)], object)
    return sentences.with_columns(newdocs=np.where(is_unmarked, names[sentences.files], documents))


def _names(sentences: Catalogue) -> np.ndarray:
    """For each file its name, as an id can have it, and unlike any other file's."""
    files = file_names(np.array(numbered(sentences.paths)[1], object))
    names: dict[str, None] = {}
    for file in files:
        name = re.sub(r"[\s/]", "_", without_ending(file)) or "file"
        while name in names:
            name += f"_{len(names) + 1}"
        names[name] = None
    return np.array(list(names), object)


def _sharing_an_id(sentences: Catalogue, ids: Texts) -> np.ndarray:
    """For each file. Hashes stand for the ids, which need not fit in memory."""
    keys = np.concatenate([hashes(ids(rows)) for rows in sentences.parts])
    order = np.argsort(keys)
    files, starts = sentences.files[order], np.flatnonzero(changes(keys[order]))
    is_shared = np.minimum.reduceat(files, starts) < np.maximum.reduceat(files, starts)
    found = np.zeros(int(files.max()) + 1, bool)
    found[files[np.repeat(is_shared, np.diff(starts, append=len(keys)))]] = True
    return found


def _with_id(comment_lines: str, id_: str) -> str:
    line = f"# sent_id = {id_}\n"
    changed, n_ids = _ID_LINE.subn(lambda _: line, comment_lines)
    return changed if n_ids else comment_lines.lstrip("\n") + line
