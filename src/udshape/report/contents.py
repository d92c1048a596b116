"""All that the page shows, as plain data."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from udshape._version import __version__
from udshape.corpora.design import Design
from udshape.corpora.unit_table import BLOCKS_NOTE
from udshape.render.figures.palette import COLOURS, REFERENCE_COLOUR, Styles
from udshape.report import prose
from udshape.report.details import Details
from udshape.report.figures import drawn
from udshape.report.ranking import Ranking
from udshape.report.sections import Questions, sections
from udshape.report.sentences import Sentences
from udshape.report.skipped import Skipped, on_comparing
from udshape.report.terms import IN_PROSE, TERMS
from udshape.tasks.matrix import Matrix
from udshape.trees.forest import Forest
from udshape.trees.groups import ALONE
from udshape.trees.statistics import LABELS, statistics
from udshape.wording import SIGNIFICANCE

_OF_SAMPLES = "This page is made from samples, so it has no scores, profile or atlas."


def contents(
    design: Design,
    points: int,
    styles: Styles,
    skipped: Sequence[Skipped],
    comments: Sequence[str] = (),
    questions: Questions | None = None,
) -> dict[str, Any]:
    """Corpora, sentences and constructions refer to each other by their places in these lists.

    The page holds only the `comments` named, since others may be private. Without `questions`, as
    for samples of corpora, it has no scores, profile or atlas.
    """
    matrix = Matrix(design, any_pairs=True)
    names, corpora = matrix.names, matrix.comparer.design.corpora
    sentences = Sentences(matrix, points)
    details = Details(matrix, sentences)
    records = details.records()
    answers, left_out = sections(matrix, questions, comments) if questions else ([], [_OF_SAMPLES])
    colours = [REFERENCE_COLOUR, *(c for c, _ in zip(cycle(COLOURS), names[1:], strict=False))]
    has_blocks = any(pair.unit == "block" for pair in matrix.pairs)
    remarks = [matrix.remark, BLOCKS_NOTE if has_blocks else "", *left_out]
    remarks += [matrix.comparer.training_note] if records else []
    return {
        "title": f"Syntax of {prose.subject(names)}",
        "subject": prose.subject(names),
        "madeBy": f"udshape {__version__}, seed {design.options.seed}",
        "summary": prose.summary(matrix, details.most_telling(records)),
        "ranking": drawn(Ranking(matrix)) if len(names) > 2 else None,
        "terms": TERMS | IN_PROSE,
        "isInBits": not matrix.comparer.metric.draws_samples,
        "remarks": list(filter(None, remarks)),
        "significance": SIGNIFICANCE,
        "decimals": matrix.comparer.metric.decimals,
        "measures": LABELS,
        "methods": prose.methods(matrix),
        "corpora": [
            _corpus(name, corpora[name].whole, corpora[name].forest)
            | {"colour": styles[name][0] if name in styles else colour}
            for name, colour in zip(names, colours, strict=True)
        ],
        "skipped": [row._asdict() for row in (*skipped, *on_comparing(matrix)) if row.sentences],
        "clusters": matrix.clusters(),
        "pairs": records,
        "answers": answers,
        "constructions": list(details.constructions.values()),
        "sentences": sentences.records(comments, in_context=questions is not None),
        "points": sentences.points,
    }


def _corpus(name: str, forest: Forest, measured: Forest) -> dict[str, Any]:
    is_marked = [bool(each) and not each.startswith(ALONE) for each in forest.documents]
    return {
        "name": name,
        "sentences": len(forest),
        "words": len(forest.heads),
        "documents": len(set(forest.documents[is_marked])),
        "statistics": statistics(measured),
    }
