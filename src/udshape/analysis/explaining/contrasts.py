"""Which corpora are set against which: two with each other, or each group with the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from udshape.analysis.comparing.corpora import Corpora
from udshape.analysis.explaining.findings import COLUMNS, Findings
from udshape.analysis.samples.prepared import Prepared
from udshape.analysis.samples.sides import Sides, TooFewTrees
from udshape.analysis.samples.subsamples import with_matched_lengths
from udshape.errors import UdshapeError
from udshape.progress import console, track
from udshape.trees.forest import Forest

if TYPE_CHECKING:
    import pandas as pd

REST = "the rest"


def contrasts(
    corpora: Corpora, *, size: int, subtypes: bool, labels: Sequence[str] = ()
) -> Iterator[Findings]:
    """One at a time, since each holds a copy of the corpora."""
    if size not in (2, 3):
        raise UdshapeError(f"size must be 2 or 3 words, not {size!r}")
    options, prepared = corpora.options, list(corpora.trees.values())
    if len(prepared) < 2:
        raise UdshapeError("Comparing needs two corpora, or one with --by")
    against_rest = corpora.are_groups and corpora.against is None and not options.pair_by
    others = prepared if against_rest else prepared[1:]
    # One table has one kind of unit.
    in_blocks = corpora.are_groups and any(corpus.units.kind == "block" for corpus in prepared)
    for other in track(others, "Contrasts", len(others)):
        reference = prepared[0]
        if against_rest:
            rest = Forest.concatenate([corpus.whole for corpus in prepared if corpus is not other])
            reference = Prepared.of(REST, rest, drop_punctuation=options.drop_punctuation)
        sides = Sides.of(reference, other, options.lengths)
        sides = with_matched_lengths(sides.in_blocks() if in_blocks else sides, options.seed)
        try:
            sides.require(min(map(len, sides.both)), 1)
        except TooFewTrees:
            if not corpora.are_groups:
                raise
            console.print(f"Left out {other.name}: too few of its sentences can be compared")
            continue
        yield Findings(sides, size=size, subtypes=subtypes, labels=labels)


def table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    import pandas as pd

    found = pd.DataFrame(rows, columns=COLUMNS)
    return found.astype({"q_value": float, "contribution": float, "listed": bool})
