"""Which words go with a form, with a slot, or with each other."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import Side
from udshape.corpora.design import Design
from udshape.corpora.options import GROUPING
from udshape.corpora.reading import Corpora, request_text
from udshape.errors import UdshapeError
from udshape.formats.files import PathLike
from udshape.queries.clauses import Request, YesOrNo
from udshape.queries.graph import FRAME, Graph
from udshape.queries.lacking import NotAnnotated
from udshape.queries.parsing import parse_request
from udshape.queries.syntax import require_text
from udshape.tasks.collocating import cases
from udshape.tasks.collocating.results import Collocations, Forms, Pairs, Sketch, Slot
from udshape.tasks.collocating.tables import table_of
from udshape.tasks.counting.tallies import Question
from udshape.tasks.task import made_from, table_task
from udshape.wording import listed


@table_task(GROUPING)
def collocations(
    corpus: Corpora,
    request: PathLike | None = None,
    key: str | Sequence[str] | None = None,
    whether: str | None = None,
    *,
    lemma: str | None = None,
    **options: Any,
) -> Collocations:
    """Which words prefer a form, which fill a slot, and which go together.

    With --whether, it finds the values of the key that prefer each of two forms. With one key
    alone, it finds those that the slot attracts. With two, it finds the pairs that go together.
    With --lemma and no request, it gives a sketch of that word. Each corpus is taken by itself.

    Args:
        corpus: One corpus, or several by name.
        request: A request in Grew's syntax, such as 'pattern { V -[obj]-> O }', or a file with one.
        key (KEY): What the rows are about, such as O.lemma. There may be one key or two.
        whether (CLAUSE): A yes-or-no question that tells two forms apart, such as 'O << V'.
        lemma (LEMMA): The word to sketch: its typical partners in each relation, and its frames.

    Returns:
        A row for each value of the `key`. Of its `total` cases, `count` have the form, the slot or
        the partner, where chance would give `expected`. `log_ratio` is the log2 odds ratio, with
        its 95% interval from `low` to `high`, its `p_value` and its `q_value`. Under `whether` it
        is positive if the value prefers yes. `documents` and `largest_share` tell the spread, and
        there is an `example`. Pairs and sketches have `log_dice`.
    """
    if lemma is not None:
        if request is not None or key or whether is not None:
            raise UdshapeError(
                "--lemma gives a word sketch, which takes no request, key or whether"
            )
        return _sketches(corpus, lemma, options)
    if request is None:
        raise UdshapeError(
            "Collocations need a request and a key, such as 'pattern { V -[obj]-> O }' with "
            "--key O.lemma, or else a --lemma to sketch"
        )
    asked = parse_request(request_text(request), whether, key)
    _check_keys(asked)
    design = Design.of(corpus, options, asked.columns).apart()
    question = Question((asked,), "words")
    notes, lacking = question.check(design.graphs), question.lacking(design.graphs)
    notes += [f"{reason}, so it is left out." for reason in lacking.values()]
    kind: type[Forms | Pairs | Slot] = (
        Forms if asked.whether else Pairs if len(asked.keys) == 2 else Slot
    )
    cases_of = {Forms: cases.of_forms, Pairs: cases.of_pairs, Slot: cases.of_slot}[kind]
    tables = {}
    for name, (_, side) in design.sides.items():
        if name in lacking:
            continue
        graph = design.graphs[name]
        if found := cases_of(asked, graph, _kept(side)):
            tables[name] = table_of(found, graph, side, of_forms=kind is Forms)
        else:
            notes.append(f"The request has no matches in {name}.")
    if not tables:
        raise UdshapeError(" ".join(notes))
    return made_from(kind(tables, design, notes, asked, whether), design)


def _check_keys(request: Request) -> None:
    keys, node = request.keys, next(reversed(request.pattern.nodes), "X")
    if not keys:
        raise UdshapeError(f"Collocations need a key, such as --key {node}.lemma")
    if len(keys) > 2:
        names = listed([key.name for key in keys])
        raise UdshapeError(f"Collocations take one key or two, and these are {len(keys)}: {names}")
    first = keys[0]
    if len(keys) == 2 and first.name == keys[1].name:
        raise UdshapeError(f"Both keys are {first.name}, and a pair needs two that differ")
    is_of_word = len(first.nodes) == 1 and not first.of_sentence and not isinstance(first, YesOrNo)
    if len(keys) == 1 and not request.whether and not is_of_word:
        raise UdshapeError(
            f"One key alone must be about one node, as {node}.lemma is, since it is set against "
            f"other words. {first.name} is not, so add a second key or --whether"
        )


def _kept(side: Side) -> np.ndarray:
    """For each tree, whether it counts. A copy does not."""
    return np.isin(np.arange(len(side.corpus.sentences)), side.trees)


def _sketches(corpus: Corpora, lemma: str, options: dict[str, Any]) -> Collocations:
    require_text(lemma, "lemma")
    lemma = unicodedata.normalize("NFC", lemma.strip())
    design, tables, notes = Design.of(corpus, options, ["lemma"]).apart(), {}, []
    for name, (_, side) in design.sides.items():
        graph = design.graphs[name]
        for column in ("lemma", "deprel"):
            if reason := graph.annotation.lacks_column(column):
                raise NotAnnotated(f"{name} {reason}, so it gets no word sketch")
        parts = cases.of_sketch(lemma, graph, _kept(side)) if lemma else {}
        if FRAME in parts:
            tables[name] = _sketch(parts, graph, side)
        else:
            close = get_close_matches(lemma, sorted(graph.names("lemma")), 1, 0.7)
            advice = f" Did you mean {close[0]!r}?" if close and close != [lemma] else ""
            notes.append(f"No word of {name} has the lemma {lemma!r}.{advice}")
    if not tables:
        raise UdshapeError(" ".join(notes))
    return made_from(Sketch(tables, design, notes, lemma), design)


def _sketch(parts: dict[str, cases.Cases], graph: Graph, side: Side) -> pd.DataFrame:
    tables = []
    for role, found in parts.items():
        if np.any(found.outcomes):  # type: ignore[arg-type]
            table = table_of(found, graph, side)
            split = table.key.str.rpartition("\t")
            table.insert(0, "relation", split[0])
            table.insert(0, "role", role)
            tables.append(table.assign(key=split[2]))
    return pd.concat(tables, ignore_index=True)
