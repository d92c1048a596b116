"""What `evaluate`, `count`, `profile` and `atlas` say of the corpora, each where it applies."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from udshape.analysis.atlas.counts import Atlas
from udshape.analysis.atlas.placing import Placement
from udshape.analysis.counting.concordance import Concordance, summary
from udshape.analysis.counting.counts import count_table
from udshape.analysis.counting.evidence import Evidence
from udshape.analysis.counting.features import Feature, read_features
from udshape.analysis.counting.profiles import Profile
from udshape.analysis.counting.tallies import Question
from udshape.analysis.samples.prepared import Prepared
from udshape.analysis.scoring.evaluation import Evaluation
from udshape.errors import UdshapeError
from udshape.figures.terminal.atlas_text import nearest_cells
from udshape.figures.terminal.rate_text import rate_cells
from udshape.figures.terminal.score_text import contrast_cells, side_by_side
from udshape.formats.files import PathLike
from udshape.report.pairs import Pairs
from udshape.report.sentences import Sentences
from udshape.trees.universal import has_universal_relations
from udshape.wording import cell

Record = dict[str, Any]
_MOST_UNASKED = 12  # corpora; with more, a profile and the atlas would drown the page
_MATCHES, _MOST_ROWS, _NEAREST = 50, 500, 5
_WHOLE = "Counted in every sentence of the files, with punctuation."


@dataclass(frozen=True)
class Asked:
    """Requests by their text, and the features of a profile other than the usual one."""

    questions: Mapping[str, Question] = field(default_factory=dict)
    features: Mapping[str, Feature] | None = None

    @classmethod
    def of(cls, requests: Sequence[str], features: PathLike | None) -> "Asked":
        questions = {text: Question.of([text]) for text in requests}
        return cls(questions, read_features(features) if features else None)


def sections(pairs: Pairs, sentences: Sentences, asked: Asked) -> Iterator[Record]:
    options, corpora = pairs.corpora.options, {n: pairs.corpora.trees[n] for n in pairs.names}
    if options.drop_punctuation:
        corpora = {n: Prepared.of(n, c.whole, pair_by=options.pair_by) for n, c in corpora.items()}
    forests = {name: corpus.whole for name, corpus in corpora.items()}
    evidence, is_few = Evidence(forests, prepared=corpora), len(corpora) <= _MOST_UNASKED
    gold = pairs.names[0]
    parses = [r.corpus for r in pairs.rows if r.reference == gold and r.uas is not None]
    if parses and is_few:
        yield _scores(Evaluation(forests[gold], {name: forests[name] for name in parses}), gold)
    for number, (text, question) in enumerate(asked.questions.items(), 1):
        found = _request(question, evidence, sentences, options.seed)
        yield found | {"title": f"Request {number}", "code": text}
    if asked.features or (is_few and all(map(has_universal_relations, forests.values()))):
        rates = Profile(asked.features or read_features("universal"), evidence).differences
        yield _section("Profile", rates, [_table("Features", _clearest_first(rates), rate_cells)])
    if is_few and (place := _atlas([c for name, c in corpora.items() if name not in parses])):
        yield place


def _plain(row: Record) -> dict[str, str]:
    return {name: cell(value) for name, value in row.items()}


def _table(title: str, rows: pd.DataFrame, cells: Callable[[Record], Record] = _plain) -> Record:
    """`cells` are what a reader sees, and `records` what is saved."""
    if len(rows) > _MOST_ROWS:
        title, rows = f"{title}: the first {_MOST_ROWS} of {len(rows):,}", rows[:_MOST_ROWS]
    shown = [cells(row) for row in rows.to_dict("records")]
    return {
        "title": title,
        "headings": list(shown[0]) if shown else [],
        "cells": [list(row.values()) for row in shown],
        "records": json.loads(rows.to_json(orient="records", force_ascii=False)),
    }


def _section(title: str, rates: pd.DataFrame, tables: list[Record]) -> Record:
    notes = [note.replace("`", "") for note in rates.attrs["notes"]]
    said = {"answer": [rates.attrs["conclusion"]], "notes": notes}
    return {"title": title, "method": _WHOLE, "tables": tables, **said}


def _clearest_first(rates: pd.DataFrame) -> pd.DataFrame:
    if "q_value" not in rates:
        return rates
    least = rates.groupby("feature").q_value.transform("min")
    ranked = rates.assign(least=least).sort_values(["least", "feature"], kind="stable")
    return ranked.drop(columns="least")


def _scores(found: Evaluation, gold: str) -> Record:
    """A text that was changed gets no score, but its differences are listed."""
    answer, tables = [], []
    if all(counts.alignment.has_one_text for counts in found.counts.values()):
        wide = side_by_side(found.scores, "metric").add_prefix(" ").reset_index()
        answer, tables = [found.conclusion], [_table("F1 in percent, with 95% intervals", wide)]
        for (a, b), rows in found.contrasts.groupby(["a", "b"], sort=False):
            tables.append(_table(f"{a} less {b}", rows, contrast_cells))
    tables.append(_table("Kinds of difference", found.changes))
    words = found.differences[["system", "path", "line", "word", "column", "gold", "parsed"]]
    tables.append(_table("Words that differ", words))
    method = f"As the CoNLL 2018 shared task counts, over every word, with {gold} as gold."
    said = {"answer": answer, "notes": found.notes, "method": method}
    return {"title": "Scores" if answer else "Changes", "tables": tables, **said}


def _request(question: Question, evidence: Evidence, sentences: Sentences, seed: int) -> Record:
    rates = count_table(question, evidence)
    tables = [_table("Rates", rates, rate_cells)]
    for name, graph in evidence.graphs.items():
        found = Concordance.of(question.requests[0], graph, _MATCHES, seed)
        lines = found.table()
        table = _table(
            summary(name, found).rstrip("."), lines, lambda row: {"id": row["sentence_id"]}
        )
        table["matches"] = [
            {"sentence": sentences.cite(name, row), "words": list(map(int, row["words"].split()))}
            for row in lines.to_dict("records")
        ]
        tables.append(table)
    return _section("", rates, tables)


def _atlas(corpora: list[Prepared]) -> Record | None:
    """Of those that have UD's labels."""
    atlas, places = Atlas.read(), {}
    for corpus in corpora:
        with suppress(UdshapeError):
            places[corpus.name] = Placement(corpus, atlas)
    if not places:
        return None
    nearest = pd.concat(p.nearest[:_NEAREST].assign(corpus=name) for name, p in places.items())
    odd = pd.concat(
        place.oddities.drop_duplicates("pattern")[:_MATCHES].assign(corpus=name)
        for name, place in places.items()
    )
    return {
        "title": "Atlas",
        "answer": [place.nearest.attrs["conclusion"] for place in places.values()],
        "notes": [],
        "method": f"Bits between two-word constructions, beside {len(atlas)} treebanks. {_WHOLE}",
        "tables": [
            _table(
                "Nearest treebanks", nearest, lambda r: {"corpus": r["corpus"]} | nearest_cells(r)
            ),
            _table(
                "What the nearest treebanks almost never do",
                odd[["corpus", "pattern", "sentence", "count"]],
            ),
        ],
    }
