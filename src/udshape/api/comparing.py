"""The functions that compare corpora, as `udshape` offers them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from udshape.analysis.comparing.comparison import Comparison, comparisons
from udshape.analysis.comparing.conclusions import overlap_note
from udshape.analysis.comparing.corpora import Corpora
from udshape.analysis.comparing.options import Options
from udshape.analysis.explaining.explanations import Explanation, explanation
from udshape.analysis.inference.metrics import CONSTRUCTIONS
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.analysis.samples.schemes import label_note
from udshape.analysis.samples.sides import Sides
from udshape.api.results import Table
from udshape.errors import UdshapeError
from udshape.figures import drawn_by
from udshape.formats.arguments import Trees, given_trees, named_trees
from udshape.formats.files import PathLike
from udshape.trees import SYNTAX
from udshape.wording import counted, listed

if TYPE_CHECKING:
    from udshape.models.model import Model


def _two(a: Trees, b: Trees, options: Options, columns: Collection[str] = SYNTAX) -> Corpora:
    """Groups keep their names."""
    forests = [given_trees(each, columns) for each in (a, b)]
    names = [forests[0].name or "reference", forests[1].name or "other"]
    return Corpora(
        dict(zip(names if names[0] != names[1] else ["reference", "other"], forests, strict=True)),
        options,
    )


def _names(labels: object) -> list[str]:
    """One label, several, or None for no choice among them."""
    if isinstance(labels, Iterable) and not isinstance(labels, str):
        return list(map(str, labels))
    return [] if labels is None else [str(labels)]


def compare(
    a: Trees,
    b: Trees,
    *,
    metric: str = "auto",
    lengths: str = "all",
    drop_punctuation: bool = False,
    pair_by: str | None = None,
    sample_size: int | None = None,
    trials: int = 10,
    model: Model | PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Comparison:
    """How far the corpus `b` is from the reference `a`, and whether that is more than chance.

    `metric` is constructions, embedding, ted, ted-relations, ted-tags, ted-embedding, kernel or
    pq-gram; auto is the first where both have labels of one scheme, and else the second. `lengths`
    is all, matched or a window such as "10-20". `sample_size` is an upper bound. `pair_by` is
    a comment whose values pair the documents of the two.
    """
    options = Options.given(
        metric=metric,
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        pair_by=pair_by,
        sample_size=sample_size,
        trials=trials,
        model=model,
        seed=seed,
        threads=threads,
    )
    [(found, _)] = comparisons(_two(a, b, options))
    return found


def explain(
    a: Trees,
    b: Trees,
    *,
    lengths: str = "all",
    drop_punctuation: bool = False,
    model: Model | PathLike | None = None,
    seed: int = 0,
) -> Explanation:
    """What sets the corpus `b` apart from the reference `a`."""
    options = Options.given(
        metric="embedding",
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        model=model,
        seed=seed,
    )
    corpora = _two(a, b, options)
    reference, other = corpora.prepared.values()
    return explanation(Sides.of(reference, other, options.lengths), corpora.metric, options.seed)


def matrix(corpora: Mapping[str, Trees], **options: object) -> Table:
    """All pairs of the named corpora, one row each, under the options of `compare`."""
    from udshape.analysis.comparing.all_pairs import matrix_of

    if not isinstance(corpora, Mapping):
        raise UdshapeError('matrix takes corpora by name, as in {"es": a, "ca": b}')
    checked = Options.given(**options)
    forests = named_trees(corpora, "corpus")
    table, remarks = matrix_of(Corpora(forests, checked))
    n_differ = int((table.q_value < SIGNIFICANCE).sum())
    conclusion = (
        f"Among {listed(list(forests))}, the metric {table.metric[0]} tells {n_differ:,} of "
        f"{counted(len(table), 'pair')} apart (q < {SIGNIFICANCE})."
    )
    table.attrs |= {"conclusion": conclusion, "notes": remarks}
    return Table.of(table, drawn_by("heat_maps", "clustered_heat_map"))


def constructions(
    a: Trees,
    b: Trees,
    size: int = 3,
    *,
    tags: str | Collection[str] = (),
    relations: str | Collection[str] = (),
    subtypes: bool = False,
    labels: str | Collection[str] = (),
    pair_by: str | None = None,
    lengths: str = "all",
    drop_punctuation: bool = False,
    seed: int = 0,
) -> Table:
    """A row for every construction of up to `size` words, with the findings first.

    Ratios are of `b` over the reference `a`. `tags` and `relations` keep the constructions that
    have one of them, and `subtypes` tells `obl:tmod` from `obl`. `labels` tell words apart: "tag"
    unless given, "lemma", or features such as "Case".
    """
    from udshape.analysis.explaining.contrasts import contrasts, table

    options = Options.given(
        metric=CONSTRUCTIONS.name,
        lengths=lengths,
        drop_punctuation=drop_punctuation,
        pair_by=pair_by,
        seed=seed,
    )
    [findings] = contrasts(
        _two(a, b, options, (*SYNTAX, "lemma", "feats") if labels else SYNTAX),
        size=size,
        subtypes=subtypes,
        labels=_names(labels),
    )
    found = table(findings.rows(findings.ranked(_names(tags), _names(relations))))
    sides = findings.sides
    notes = [label_note(sides.reference, sides.other), overlap_note(sides)]
    found.attrs |= {"unit": sides.unit, "paired": sides.paired, "notes": list(filter(None, notes))}
    found.attrs["conclusion"] = (
        f"{sides.names[1]} against {sides.names[0]}: {found.listed.sum():,} of "
        f"{counted(len(found), 'construction')} are findings. Rates are per 100 words."
    )
    return Table.of(found, partial(drawn_by("forest_plot", "top_findings"), names=sides.names))
