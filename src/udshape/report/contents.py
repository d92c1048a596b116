"""All that the page shows, as plain data."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from udshape import __version__
from udshape.analysis.comparing import conclusions
from udshape.analysis.comparing.corpora import Corpora
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.analysis.samples.prepared import Prepared
from udshape.figures.palette import COLOURS, REFERENCE_COLOUR, Styles
from udshape.report import prose
from udshape.report.details import Details
from udshape.report.pairs import Pairs
from udshape.report.questions import Asked, sections
from udshape.report.sentences import Sentences
from udshape.report.skipped import Skipped, on_comparing
from udshape.trees.groups import ALONE
from udshape.trees.statistics import LABELS, statistics


def contents(
    corpora: Corpora,
    points: int,
    styles: Styles,
    skipped: Sequence[Skipped],
    comments: Sequence[str] = (),
    asked: Asked | None = None,
) -> dict[str, Any]:
    """Corpora, sentences and constructions refer to each other by their places in these lists."""
    options, pairs = corpora.options, Pairs(corpora)
    names = pairs.names
    sentences = Sentences(corpora, names, pairs.sides.values(), points)
    details = Details(pairs, sentences)
    records = details.records()
    further = list(sections(pairs, sentences, asked)) if asked else []
    colours = [REFERENCE_COLOUR, *(c for c, _ in zip(cycle(COLOURS), names[1:], strict=False))]
    has_blocks = any(row.unit == "block" for row in pairs.rows)
    remarks = [pairs.remark, conclusions.BLOCKS_NOTE.replace("`", "") if has_blocks else ""]
    remarks += [corpora.training_note] if records else []
    return {
        "title": prose.title(names),
        "madeBy": f"udshape {__version__}, seed {options.seed}",
        "answer": prose.answer(pairs, details.most_telling(records)),
        "remarks": list(filter(None, remarks)),
        "significance": SIGNIFICANCE,
        "decimals": corpora.metric.decimals,
        "measures": LABELS,
        "methods": prose.methods(corpora, pairs),
        "corpora": [
            _corpus(corpora.trees[name]) | {"colour": styles[name][0] if name in styles else colour}
            for name, colour in zip(names, colours, strict=True)
        ],
        "skipped": [
            row._asdict() for row in (*skipped, *on_comparing(corpora, names)) if row.sentences
        ],
        "clusters": pairs.clusters(),
        "pairs": records,
        "sections": further,
        "constructions": list(details.constructions.values()),
        "sentences": sentences.records(comments),
        "points": sentences.points,
    }


def _corpus(corpus: Prepared) -> dict[str, Any]:
    forest = corpus.whole
    is_marked = [bool(name) and not name.startswith(ALONE) for name in forest.documents]
    return {
        "name": corpus.name,
        "sentences": len(forest),
        "words": len(forest.heads),
        "documents": len(set(forest.documents[is_marked])),
        "statistics": statistics(corpus.forest),
    }
