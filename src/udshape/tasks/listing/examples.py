"""The sentences behind a feature's figure."""

from dataclasses import replace

import numpy as np
import pandas as pd

from udshape.corpora.contrasts import Side
from udshape.corpora.design import Design
from udshape.queries.clauses import Request
from udshape.queries.graph import Graph
from udshape.tasks.counting.features import Feature
from udshape.tasks.counting.measures import Measure
from udshape.tasks.explaining.examples import preference
from udshape.tasks.listing.found import Found

_COLUMNS = ["corpus", "sentence_id", "path", "line", "words"]


def examples_of(feature: Feature, design: Design, most: int) -> pd.DataFrame:
    """Matches are drawn at random, from those that count. `words` are numbered from 1."""
    definition, rows = feature.definition, []
    for name, (_, side) in design.sides.items():
        graph, cases = design.graphs[name], []
        if isinstance(definition, Measure):
            if not definition.lacks(graph):
                cases = [(tree, []) for tree in _typical(definition, graph, side)[:most]]
        elif requests := definition.requests_for(graph):
            found = Found.of(design, side, list(map(_only_yes, requests)), most)
            cases = list(zip(found.trees, found.words.to_numpy().tolist(), strict=True))
        forest = graph.forest
        for tree, words in cases:
            numbers = " ".join(map(str, sorted({*words} - {0})))
            rows.append((name, forest.ids[tree], forest.paths[tree], forest.lines[tree], numbers))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _only_yes(request: Request) -> Request:
    if request.whether is None:
        return request
    return replace(request, filters=(*request.filters, request.whether), whether=None)


def _typical(measure: Measure, graph: Graph, side: Side) -> np.ndarray:
    """For a mean, the sentences nearest to it. For a share, those that have the trait."""
    tally = measure.tally(graph)
    counts, totals = (each.toarray().ravel()[side.trees] for each in (tally.counts, tally.totals))
    merit = preference(graph.forest.lengths[side.trees])
    if measure.kind != "mean":
        return side.trees[counts > 0][np.argsort(merit[counts > 0], kind="stable")]
    counted = totals > 0
    gaps = np.abs(counts[counted] / totals[counted] - counts.sum() / max(totals.sum(), 1))
    return side.trees[counted][np.lexsort((merit[counted], gaps))]
