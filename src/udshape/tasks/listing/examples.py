"""The sentences behind a feature's figure."""

from dataclasses import replace

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import Side
from udshape.corpora.design import Design
from udshape.queries.clauses import Request
from udshape.queries.graph import Graph
from udshape.tasks.counting.counters import tallied
from udshape.tasks.counting.features import Feature
from udshape.tasks.counting.measures import Measure
from udshape.tasks.explaining.examples import preference
from udshape.tasks.listing.found import Found

_COLUMNS = ["corpus", "sentence_id", "path", "line", "words"]


def examples_of(feature: Feature, design: Design, most: int) -> pd.DataFrame:
    """Matches are drawn at random, from those that count. `words` are numbered from 1."""
    rows = []
    for name, (_, side) in design.sides.items():
        cases = _cases(feature, design, side, most)
        forest = side.corpus.sentences[[tree for tree, _ in cases]].forest
        for tree, (_, words) in enumerate(cases):
            numbers = " ".join(map(str, sorted({*words} - {0})))
            rows.append((name, forest.ids[tree], forest.paths[tree], forest.lines[tree], numbers))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _cases(feature: Feature, design: Design, side: Side, most: int) -> list[tuple[int, list[int]]]:
    """Trees, each with its words. A corpus that does not annotate the feature has none."""
    definition, graph = feature.definition, design.graphs[side.corpus.name]
    if isinstance(definition, Measure):
        trees = [] if definition.lacks(graph) else _typical(definition, graph, side)[:most].tolist()
        return [(tree, []) for tree in trees]
    if not (requests := definition.requests_for(graph)):
        return []
    found = Found.of(design, side, list(map(_only_yes, requests)), most)
    return list(zip(found.trees.tolist(), found.words.to_numpy().tolist(), strict=True))


def _only_yes(request: Request) -> Request:
    if request.whether is None:
        return request
    return replace(request, filters=(*request.filters, request.whether), whether=None)


def _typical(measure: Measure, graph: Graph, side: Side) -> np.ndarray:
    """For a mean, the sentences nearest to it. For a share, those that have the trait."""
    tally = tallied({"": measure.order({"": graph})}, {"": graph})[""].found[""]
    counts, totals = (each.toarray().ravel()[side.trees] for each in (tally.counts, tally.totals))
    merit = preference(graph.sentences.lengths[side.trees])
    if measure.kind != "mean":
        return side.trees[counts > 0][np.argsort(merit[counts > 0], kind="stable")]
    counted = totals > 0
    gaps = np.abs(counts[counted] / totals[counted] - counts.sum() / max(totals.sum(), 1))
    return side.trees[counted][np.lexsort((merit[counted], gaps))]
