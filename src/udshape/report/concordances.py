"""Sentences as plain data, each with its neighbours, and lists of matches in them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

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
Cited = tuple[str, Place]  # with its corpus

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
    numbers: dict[Cited, int] = {}
    lines = []
    for row in records_of(rows):
        cited = row["corpus"], (row["path"], row["line"], row["sentence_id"])
        lines.append(
            {
                "sentence": numbers.setdefault(cited, len(numbers)),
                "words": [int(word) for word in row["words"].split()],
                "labels": [(name, _label(row[name])) for name in labels if row[name] is not None],
                "where": {key: row[key] for key in (*_KEYS, *labels) if key in row},
            }
        )
    sentences = sentence_records(design, list(numbers), comments)
    return {"summary": summary, "sentences": sentences, "lines": lines}


def _label(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def places_of(forest: Forest, trees: Iterable[int]) -> list[Place]:
    chosen = np.fromiter(trees, np.int64)
    lines = forest.lines[chosen].tolist()
    return list(zip(forest.paths[chosen], lines, forest.ids[chosen], strict=True))


def trees_at(forest: Forest, places: Collection[Place]) -> dict[Place, int]:
    """For those of the places that the forest has, the number of the tree."""
    near = np.flatnonzero(np.isin(forest.lines, [line for _, line, _ in places])).tolist()
    found = dict(zip(places_of(forest, near), near, strict=True))
    return {place: found[place] for place in places if place in found}


def sentence_records(
    design: Design, cited: Sequence[Cited], comments: Collection[str], *, in_context: bool = True
) -> list[Row]:
    """`in_context` needs corpora that were read whole, since a sample has no neighbours."""
    places = defaultdict(list)
    for corpus, place in cited:
        places[corpus].append(place)
    records: dict[Cited, Row] = {}
    for corpus, own in places.items():
        forest = design.corpora[corpus].whole
        trees = trees_at(forest, own)
        written = _records(forest[list(trees.values())], comments)
        for place, record in zip(trees, written, strict=True):
            records[corpus, place] = record | {"corpusName": corpus, "before": "", "after": ""}
    if in_context:
        _add_neighbours(design, records)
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


def _add_neighbours(design: Design, records: dict[Cited, Row]) -> None:
    """They come from the text as it was read, but never one that the user has filtered out."""
    for name, text in design.inputs.forests.items():
        is_own_corpus = name in design.corpora and not design.are_groups
        corpora = [name] if is_own_corpus else list(design.corpora)
        cited = [(corpus, place) for corpus, place in records if corpus in corpora]
        trees = trees_at(text, [place for _, place in cited])
        for side, step in (("before", -1), ("after", 1)):
            neighbours = {
                (corpus, place): trees[place] + step
                for corpus, place in cited
                if place in trees and _are_adjacent(text, trees[place], trees[place] + step)
            }
            places = places_of(text, neighbours.values())
            documents = _documents_at(design, corpora, places)
            texts = _texts(text[list(neighbours.values())])
            for each, place, words in zip(neighbours, places, texts, strict=True):
                if place in documents and _is_one(documents[place], records[each]["document"]):
                    records[each][side] = words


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
        for place, tree in trees_at(forest, places).items()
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
