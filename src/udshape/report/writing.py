"""The report of a user's corpora, or of a study's."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from udshape.corpora.design import Design
from udshape.corpora.options import Options, one_or_more
from udshape.corpora.reading import Corpora, Inputs, is_path
from udshape.errors import UdshapeError, unknown
from udshape.formats.files import PathLike, given_path, name_of, write_text
from udshape.formats.outputs import check_output
from udshape.formats.parquet import read_notes
from udshape.progress import gathered_notices
from udshape.render.figures.palette import Styles
from udshape.render.result import Row
from udshape.report.contents import contents
from udshape.report.pages import report_page
from udshape.report.sections import Questions
from udshape.report.skipped import Skipped, no_trees, on_reading
from udshape.study.corpus import StoredCorpus
from udshape.study.runs import Run

_MOST_POINTS, _POINTS_OF_A_STUDY = 50_000, 8000
_LARGEST_SAMPLE = 500  # a study has some hundreds of pairs
_SAMPLES_A_CORPUS = 5
# The modules whose notices the page leaves out. Those on metadata quote columns that may be
# private, skipped sentences have their own table, and the rest are about the run, not its result.
_NOT_FOR_THE_PAGE = ("metadata", "progress", "word_rows", "ted", "devices", "udpipe_models")


def write_report(
    corpora: Corpora,
    path: PathLike,
    *,
    requests: str | Sequence[str] = (),
    features: PathLike | None = None,
    comments: str | Sequence[str] = (),
    points: int = 4000,
    **options: Any,
) -> Path:
    """Write one offline page on a corpus, or on several by name. It takes the options of `compare`.

    Args:
        corpora: One corpus, or several by name.
        path: The file to write. An earlier report is replaced, and nothing else.
        requests: Requests in Grew's syntax, or names of features, to count and to list.
        features: The profile, if it is not universal: english, or a file.
        comments: The comments to show with the sentences. The page holds no others.
        points: The most sentences to map and to search.
    """
    if not (isinstance(points, int) and 1 <= points <= _MOST_POINTS):
        raise UdshapeError(f"points must be a whole number from 1 to {_MOST_POINTS:,}")
    path = check_output(given_path(path), "a report")
    questions = Questions.of(one_or_more(requests), features)
    checked = Options.given(options)
    with gathered_notices(except_from=_NOT_FOR_THE_PAGE) as notices:
        design = Design(Inputs(corpora, checked, columns=None, shorten_all=True), checked)
        shown = _comments_shown(design, one_or_more(comments))
        found = contents(design, points, {}, on_reading(design), shown, questions)
    files = [*(corpora.values() if isinstance(corpora, Mapping) else [corpora])]
    write_text(path, report_page(_with_notices(found, notices, [*files, checked.parser_model])))
    return path


def _comments_shown(design: Design, named: Sequence[str]) -> list[str]:
    known = {key for forest in design.filtered.values() for key in forest.keys}
    for key in {*named} - known:
        raise UdshapeError(unknown("comment", key, known))
    # Under a pattern, the user asked for a part of the comment, and that names the group.
    return [key.strip() for key in (*named, design.options.by, design.options.documents) if key]


def write_study_report(
    run: Run, trees: Sequence[PathLike], options: dict[str, Any], styles: Styles, path: PathLike
) -> None:
    """The first of `trees` is the reference."""
    size = min(options["sample_size"], _LARGEST_SAMPLE)
    options = options | {"sample_size": size, "metric": "embedding", "held_out": True}
    most, corpora, skipped = _SAMPLES_A_CORPUS * size, {}, []
    for file in trees:
        corpus = StoredCorpus.load(file)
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
    with gathered_notices(except_from=_NOT_FOR_THE_PAGE) as notices:
        found = contents(Design.of(corpora, options), _POINTS_OF_A_STUDY, styles, skipped)
    write_text(path, report_page(_with_notices(found, notices)))


def _with_notices(found: Row, notices: list[str], files: Iterable[Any] = ()) -> Row:
    """Those that no section shows stand at the top, without the folders of someone's machine."""
    shown = {notice for answer in found["answers"] for notice in answer["notices"]}
    own = [notice for notice in dict.fromkeys(notices) if notice not in shown]
    folders = {f"{Path(name_of(file)).parent}{os.sep}" for file in files if is_path(file)}
    for folder in sorted(folders - {f".{os.sep}", 2 * os.sep}, key=len, reverse=True):
        own = [notice.replace(folder, "") for notice in own]
    return found | {"notices": own}
