"""Each claim of the paper beside what a study measures."""

from collections.abc import Iterable

import pandas as pd

from udshape.paper.claims import CLAIMS
from udshape.paper.evidence import NotTestable, Results


def reproduction(results: Results) -> pd.DataFrame:
    rows: list[Iterable[str]] = []
    for claim in CLAIMS:
        try:
            holds, measured = claim.test(results)
            verdict = "reproduced" if holds else "not reproduced"
        except NotTestable as reason:
            verdict, measured = "not testable", str(reason)
        rows.append((claim.source, claim.text, claim.criterion, measured, verdict))
    return pd.DataFrame(rows, columns=["source", "claim", "criterion", "measured", "verdict"])
