"""One self-contained HTML page: distances, explanations and an interactive map."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from udshape.analysis.comparison import Comparer, Options
from udshape.analysis.maps import layout
from udshape.errors import UdshapeError
from udshape.figures.palette import REFERENCE_COLOUR, Styles, nth_style
from udshape.formats.files import PathLike, write_text
from udshape.paper.evaluation import sample
from udshape.progress import console
from udshape.seeds import generator
from udshape.study.corpus import Corpus
from udshape.study.runs import Run
from udshape.trees.statistics import LABELS

_STUDY_POINTS = 8000


def write_report(
    comparer: Comparer, path: PathLike, *, points: int, styles: Styles | None = None
) -> None:
    names = [pool.name for pool in comparer.trees]
    rows = (
        list(zip(comparer.comparisons(), comparer.explanations(), strict=True)) if names[1:] else []
    )
    looks = [[REFERENCE_COLOUR, "o"], *map(nth_style, range(len(names) - 1))]
    corpora = [
        dict(
            zip(("name", "colour", "marker"), (name, *(styles or {}).get(name, look)), strict=True)
        )
        for name, look in zip(names, looks, strict=True)
    ]
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html").render(
        reference=names[0],
        options=comparer.options,
        model=comparer.embedded[0][1].model,
        rows=rows,
        labels=LABELS,
        corpora=corpora,
        points=_points(comparer, points),
    )
    write_text(path, page)


def _points(comparer: Comparer, most: int) -> list[list[Any]]:
    """For each tree on the map: corpus, x, y, id, words, heads and relations."""
    options, records, clouds = comparer.options, [], []
    for number, (trees, vectors) in enumerate(comparer.embedded):
        chosen = generator(options.seed, "map", number).permutation(trees.eligible(options.lengths))
        chosen = np.sort(chosen[: max(most // len(comparer.embedded), 1)])
        forest = trees.forest[chosen]
        clouds.append(np.asarray(vectors.items[chosen]))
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
        corpora[corpus.name] = sample(held_out, 5 * options.sample_size, options.seed, corpus.name)
    write_report(Comparer(corpora, options), path, points=_STUDY_POINTS, styles=styles)
