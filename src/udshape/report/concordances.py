"""Sentences as plain data, each with its neighbours, and lists of matches in them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from udshape.corpora.design import Design
from udshape.formats.conllu.writer import conllu_sentences
from udshape.render.result import Row, records_of
from udshape.trees.documents import own_documents
from udshape.trees.forest import Forest
from udshape.trees.groups import ALONE, blanks
from udshape.trees.surface import Surface

Place = tuple[str, int, str]  # a sentence's path, line and id
Cited = tuple[str, int]  # a corpus, and the number of a tree in it
T = TypeVar("T")

# The columns by which a table's row finds its lines.
_KEYS = (
    *("corpus", "key", "whether", "feature", "pattern", "grew"),
    *("system", "column", "gold", "parsed", "case"),
)


def concordance(
    design: Design,
    rows: pd.DataFrame,
    summary: str = "",
    *,
    labels: Sequence[str] = (),
    comments: Collection[str] = (),
) -> Row:
    """`rows` have a `corpus`, `sentence_id`, `path`, `line` and `words`, as those of `matches` do.

    `labels` are further columns to show. The sentences carry only the `comments` named, since
    others may be private.
    """
    records = records_of(rows)
    numbers: dict[Cited, int] = {}
    lines = [
        {
            "sentence": numbers.setdefault(cited, len(numbers)),
            "words": [int(word) for word in row["words"].split()],
            "labels": [(name, _label(row[name])) for name in labels if row[name] is not None],
            "where": {key: row[key] for key in (*_KEYS, *labels) if key in row},
        }
        for row, cited in zip(records, _cited(design, records), strict=True)
    ]
    sentences = sentence_records(design, list(numbers), comments)
    return {"summary": summary, "sentences": sentences, "lines": lines}


def _cited(design: Design, rows: list[Row]) -> list[Cited]:
    places = _by_corpus((row["corpus"], _place(row, "sentence_id")) for row in rows)
    trees = {name: _trees_at(design.corpora[name].whole, own) for name, own in places.items()}
    return [(row["corpus"], trees[row["corpus"]][_place(row, "sentence_id")]) for row in rows]


def _place(row: Row, id_column: str = "id") -> Place:
    return row["path"], row["line"], row[id_column]


def _by_corpus(pairs: Iterable[tuple[str, T]]) -> dict[str, list[T]]:
    found = defaultdict(list)
    for corpus, item in pairs:
        found[corpus].append(item)
    return found


def _label(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def _places_of(forest: Forest, trees: Iterable[int]) -> list[Place]:
    chosen = np.fromiter(trees, np.int64)
    lines = forest.lines[chosen].tolist()
    return list(zip(forest.paths[chosen], lines, forest.ids[chosen], strict=True))


def _trees_at(forest: Forest, places: Collection[Place]) -> dict[Place, int]:
    """For those of the places that the forest has, the number of the tree."""
    near = np.flatnonzero(np.isin(forest.lines, [line for _, line, _ in places])).tolist()
    found = dict(zip(_places_of(forest, near), near, strict=True))
    return {place: found[place] for place in places if place in found}


def sentence_records(
    design: Design, cited: Sequence[Cited], comments: Collection[str], *, in_context: bool = True
) -> list[Row]:
    """`in_context` needs corpora that were read whole, since a sample has no neighbours."""
    records: dict[Cited, Row] = {}
    for corpus, trees in _by_corpus(cited).items():
        written = _records(design.corpora[corpus].whole[trees], comments)
        for tree, record in zip(trees, written, strict=True):
            records[corpus, tree] = record | {"corpusName": corpus, "before": "", "after": ""}
    if in_context:
        _add_neighbours(design, list(records.values()))
    return [records[each] for each in cited]


def _records(whole: Forest, comments: Collection[str]) -> list[Row]:
    forest, nothing = whole.with_comments(comments), blanks(len(whole))
    withheld = [values for key, values in whole.comments.items() if key not in forest.comments]
    written, kept = (f.sentence_columns.get("comment_lines", nothing) for f in (whole, forest))
    newdocs, documents = forest.keys.get("newdoc", nothing), own_documents(forest)
    return [
        {
            "id": forest.ids[tree],
            "path": forest.paths[tree],
            "line": int(forest.lines[tree]),
            "document": documents[tree],
            "newdoc": newdocs[tree],
            "comments": [(key, each[tree]) for key, each in forest.comments.items() if each[tree]],
            "hasWithheld": any(each[tree] for each in withheld) or written[tree] != kept[tree],
            "conllu": conllu,
        }
        for tree, conllu in enumerate(_as_conllu(forest))
    ]


def _as_conllu(forest: Forest) -> Iterable[str]:
    """With no marks of documents, which depend on the sentences that are saved together."""
    marks = ("comment_lines", "newdocs", "paragraphs")
    columns = {name: each for name, each in forest.sentence_columns.items() if name not in marks}
    columns["documents"] = blanks(len(forest))
    return conllu_sentences(replace(forest, sentence_columns=columns))


def _add_neighbours(design: Design, records: list[Row]) -> None:
    """They come from the text as it was read, but never one that the user has filtered out."""
    for name, read in design.inputs.catalogues.items():
        text = read.forest
        is_own_corpus = name in design.corpora and not design.are_groups
        corpora = [name] if is_own_corpus else list(design.corpora)
        own = [record for record in records if record["corpusName"] in corpora]
        trees = _trees_at(text, list(map(_place, own)))
        found = [(record, trees[_place(record)]) for record in own if _place(record) in trees]
        for side, step in (("before", -1), ("after", 1)):
            pairs = [(each, n + step) for each, n in found if _are_adjacent(text, n, n + step)]
            neighbours = text[[tree for _, tree in pairs]]
            places = _places_of(neighbours, range(len(neighbours)))
            documents = _documents_at(design, corpora, places)
            for (record, _), place, words in zip(pairs, places, _texts(neighbours), strict=True):
                if place in documents and _is_one(documents[place], record["document"]):
                    record[side] = words


def _are_adjacent(text: Forest, tree: int, other: int) -> bool:
    if not 0 <= other < len(text):
        return False
    return text.paths[tree] == text.paths[other] and text.documents[tree] == text.documents[other]


def _documents_at(design: Design, corpora: list[str], places: list[Place]) -> dict[Place, str]:
    """For those of the places that one of the corpora holds."""
    forests = (design.corpora[name].whole for name in corpora)
    return {
        place: own_documents(forest)[tree]
        for forest in forests
        for place, tree in _trees_at(forest, places).items()
    }


def _is_one(document: str, other: str) -> bool:
    """Under `documents="none"` each sentence is one of its own, and still has its neighbours."""
    return document == other or document.startswith(ALONE)


def _texts(forest: Forest) -> list[str]:
    if not len(forest):
        return []
    surface = Surface(forest)
    first, last = forest.offsets[:-1], forest.offsets[1:] - 1
    return surface.between(surface.starts[first], surface.ends[last]).tolist()
