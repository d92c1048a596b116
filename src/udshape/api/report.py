"""The report, without a command line."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from udshape.analysis.comparing.corpora import Corpora
from udshape.analysis.comparing.options import Options
from udshape.analysis.samples.choosing import require_comments
from udshape.errors import require_counts
from udshape.formats.arguments import Trees, named_trees
from udshape.formats.files import PathLike, given_path
from udshape.formats.replacing import refuse_other_kind
from udshape.report import write_report as write_page
from udshape.report.questions import Asked
from udshape.report.skipped import on_reading
from udshape.trees.forest import with_short_paths


def write_report(
    corpora: Trees | Mapping[str, Trees],
    path: PathLike,
    *,
    requests: str | Sequence[str] = (),
    features: PathLike | None = None,
    comments: str | Sequence[str] = (),
    points: int = 4000,
    against: str | None = None,
    **options: object,
) -> Path:
    """One offline page on one corpus, or on several by name, under the options of `compare`.

    It holds a sample of up to `points` sentences, and of their comments only those named.
    """
    requests, comments = (
        [each] if isinstance(each, str) else each for each in (requests, comments)
    )
    require_counts(points=points)
    refuse_other_kind(path := given_path(path), "a report")
    checked, asked = Options.given(**options), Asked.of(requests, features)
    given = corpora if isinstance(corpora, Mapping) else [corpora]
    forests = with_short_paths(named_trees(given, "corpus", columns=None))
    require_comments(comments, forests)
    found = Corpora(forests, checked, against=against)
    skipped = on_reading(forests, found)
    write_page(found, path, points=points, skipped=skipped, comments=comments, asked=asked)
    return path
