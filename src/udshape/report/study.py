"""The page for a study's held-out trees."""

from collections.abc import Sequence

import numpy as np

from udshape.analysis.comparing.corpora import Corpora
from udshape.analysis.comparing.options import Options
from udshape.figures.palette import Styles
from udshape.formats.files import PathLike
from udshape.formats.parquet import read_notes
from udshape.report import write_report
from udshape.report.skipped import Skipped, no_trees
from udshape.study.corpus import Corpus
from udshape.study.runs import Run

_POINTS = 8000
_LARGEST_SAMPLE = 500  # a study has some hundreds of pairs
_SAMPLES_A_CORPUS = 5


def write_study_report(
    run: Run, trees: Sequence[PathLike], options: Options, styles: Styles, path: PathLike
) -> None:
    """The first of `trees` is the reference."""
    size = min(options.protocol.sample_size, _LARGEST_SAMPLE)
    options = options.model_copy(update={"sample_size": size, "metric": "embedding"})
    most, corpora, skipped = _SAMPLES_A_CORPUS * size, {}, []
    for file in trees:
        corpus = Corpus.load(file)
        name, held_out = corpus.name, corpus.held_out(run)
        # Ranks are in a random order that a reparse shares with its gold corpus, so pairs stay.
        first = np.argsort(corpus.ranks[~corpus.is_trained(run)])[:most]
        corpora[name] = held_out[np.sort(first)]
        skipped += [
            *no_trees(name, corpus.forest),
            Skipped(name, read_notes(file).get("too_long", 0), "Longer than the study's max_words"),
            Skipped(name, len(corpus.forest) - len(held_out), "The model was trained on them"),
            Skipped(name, len(held_out) - len(first), f"The report takes {most:,} at random"),
        ]
    write_report(
        Corpora(corpora, options, held_out=True),
        path,
        points=_POINTS,
        styles=styles,
        skipped=skipped,
    )
