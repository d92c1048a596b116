"""One self-contained HTML page: distances, explanations and an interactive map."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from udshape import wording
from udshape.analysis import notes
from udshape.analysis.comparison import comparisons
from udshape.analysis.corpora import Corpora
from udshape.analysis.explanations import explanation
from udshape.analysis.maps import layout
from udshape.analysis.metrics import CONSTRUCTIONS
from udshape.analysis.options import Options
from udshape.errors import UdshapeError
from udshape.figures.palette import REFERENCE_COLOUR, Styles, nth_style
from udshape.formats.files import PathLike
from udshape.formats.writing import write_text
from udshape.progress import console
from udshape.seeds import generator
from udshape.study.corpus import Corpus
from udshape.study.runs import Run
from udshape.trees.statistics import LABELS

_STUDY_POINTS = 8000


def write_report(
    corpora: Corpora, path: PathLike, *, points: int, styles: Styles | None = None
) -> None:
    options, names = corpora.options, list(corpora.trees)
    rows = [
        (row, explanation(sides, options.metric, options.seed, differ=row.differs))
        for row, sides in (comparisons(corpora) if names[1:] else [])
    ]
    looks = [[REFERENCE_COLOUR, "o"], *map(nth_style, range(len(names) - 1))]
    legend = []
    for name, look in zip(names, looks, strict=True):
        colour, marker = (styles or {}).get(name, look)
        legend.append({"name": name, "colour": colour, "marker": marker})
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    decimals = 4 if options.metric == CONSTRUCTIONS else 3
    templates.filters |= {
        "figure": partial(wording.figure, decimals=decimals),
        "rate": wording.rate,
        "probability": wording.probability,
    }
    remarks = [notes.FLOOR_NOTE, notes.training_note(corpora.training)]
    remarks += [notes.BLOCKS_NOTE] if any(row.unit == "block" for row, _ in rows) else []
    page = templates.get_template("page.html").render(
        reference=names[0],
        options=options,
        model=corpora.model.hash,
        rows=rows,
        remarks=list(filter(None, remarks)),
        labels=LABELS,
        corpora=legend,
        points=_points(corpora, points),
    )
    write_text(path, page)


def _points(corpora: Corpora, most: int) -> list[list[Any]]:
    """For each tree on the map: corpus, x, y, id, words, heads and relations."""
    options, records, clouds = corpora.options, [], []
    for number, pool in enumerate(corpora.embedded.values()):
        chosen = generator(options.seed, "map", number).permutation(pool.eligible(options.lengths))
        chosen = np.sort(chosen[: max(most // len(corpora.embedded), 1)])
        forest = pool.forest[chosen]
        clouds.append(np.asarray(pool.items(chosen)))
        columns = (forest.ids, forest.words, forest.to_lists(), forest.relations)
        records += [(number, *tree) for tree in zip(*columns, strict=True)]
    if not records:
        raise UdshapeError(f"No sentences to show with lengths={options.lengths}")
    console.print(f"Placing {len(records):,} trees on the map")
    places = layout(np.concatenate(clouds), options.seed).astype(np.float64).round(2).tolist()
    # Shuffled, so that no corpus is drawn over all the others.
    order = generator(options.seed, "map").permutation(len(records))
    return [[records[i][0], *places[i], *records[i][1:]] for i in order]


def write_study_report(
    run: Run, trees: Sequence[PathLike], options: Options, styles: Styles, path: PathLike
) -> None:
    """The page for a study's held-out trees, with the reference first."""
    corpora = {}
    for corpus in map(Corpus.load, trees):
        held_out = corpus.held_out(run)
        # Ranks are in a random order that a reparse shares with its gold corpus, so pairs stay.
        first = np.argsort(corpus.ranks[~corpus.is_trained(run)])[: 5 * options.sample_size]
        corpora[corpus.name] = held_out[np.sort(first)]
    write_report(Corpora(corpora, options), path, points=_STUDY_POINTS, styles=styles)
