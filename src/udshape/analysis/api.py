"""The functions that compare corpora, as `udshape` offers them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from udshape.analysis.comparison import Comparison, comparisons
from udshape.analysis.corpora import Corpora
from udshape.analysis.explanations import Explanation, explanation
from udshape.analysis.labels import label_note
from udshape.analysis.metrics import CONSTRUCTIONS
from udshape.analysis.notes import overlap_note
from udshape.analysis.options import Options
from udshape.analysis.sides import Sides
from udshape.errors import UdshapeError
from udshape.formats.files import PathLike
from udshape.formats.reading import as_forest
from udshape.trees.forest import Forest

if TYPE_CHECKING:
    import pandas as pd


def _two(a: Forest | PathLike, b: Forest | PathLike, options: Options) -> Corpora:
    return Corpora({"reference": as_forest(a), "other": as_forest(b)}, options)


def compare(
    a: Forest | PathLike,
    b: Forest | PathLike,
    *,
    metric: str = "embedding",
    lengths: str = "all",
    drop_punctuation: bool = False,
    sample_size: int | None = None,
    trials: int = 10,
    model: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Comparison:
    """How far the corpus `b` is from the reference `a`, and whether that is more than chance.

    `metric` is embedding, constructions, ted, ted-relations, ted-tags, ted-embedding, kernel or
    pq-gram. `lengths` is all, matched or a window such as "10-20". `sample_size` is an upper
    bound, 500 unless given.
    """
    options = Options.given(
        metric=metric,
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        sample_size=sample_size,
        trials=trials,
        model=model,
        seed=seed,
        threads=threads,
    )
    [(found, _)] = comparisons(_two(a, b, options))
    return found


def explain(
    a: Forest | PathLike,
    b: Forest | PathLike,
    *,
    lengths: str = "all",
    drop_punctuation: bool = False,
    model: PathLike | None = None,
    seed: int = 0,
) -> Explanation:
    """What sets the corpus `b` apart from the reference `a`."""
    options = Options.given(
        lengths=lengths, drop_punctuation=drop_punctuation, model=model, seed=seed
    )
    reference, other = _two(a, b, options).pools.values()
    return explanation(Sides.of(reference, other, options.lengths), options.metric, options.seed)


def matrix(corpora: Mapping[str, Forest | PathLike], **options: object) -> pd.DataFrame:
    """All pairs of the named corpora, one row each, under the options of `compare`."""
    from udshape.analysis.matrix import matrix_of

    if not isinstance(corpora, Mapping):
        raise UdshapeError('matrix takes corpora by name, as in {"es": a, "ca": b}')
    checked = Options.given(**options)
    forests = {str(name): as_forest(corpus) for name, corpus in corpora.items()}
    table, remarks = matrix_of(Corpora(forests, checked))
    table.attrs["notes"] = remarks
    return table


def constructions(
    a: Forest | PathLike,
    b: Forest | PathLike,
    size: int = 3,
    *,
    tags: str | Collection[str] = (),
    relations: str | Collection[str] = (),
    subtypes: bool = False,
    lengths: str = "all",
    drop_punctuation: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for every construction of up to `size` words, with the findings first.

    Ratios are of `b` over the reference `a`. `tags` and `relations` keep the constructions that
    have one of them, and `subtypes` tells `obl:tmod` from `obl`.
    """
    from udshape.analysis.constructions.contrasts import contrasts, table

    options = Options.given(
        metric=CONSTRUCTIONS, lengths=lengths, drop_punctuation=drop_punctuation, seed=seed
    )
    [findings] = contrasts(_two(a, b, options), size=size, subtypes=subtypes)
    tags, relations = ([names] if isinstance(names, str) else names for names in (tags, relations))
    found = table(findings.rows(findings.ranked(tags, relations)))
    sides = findings.sides
    notes = [label_note(sides.reference, sides.other), overlap_note(sides)]
    found.attrs |= {"unit": sides.unit, "paired": sides.paired, "notes": list(filter(None, notes))}
    return found
