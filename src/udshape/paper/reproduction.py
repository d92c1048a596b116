"""`reproduction.csv`: each claim of the paper beside what a study measures."""

import pandas as pd

from udshape.paper.claims import CLAIMS, Claim
from udshape.paper.evidence import NotTestable, Results


def reproduction(results: Results) -> pd.DataFrame:
    return pd.DataFrame([_row(claim, results) for claim in CLAIMS])


def _row(claim: Claim, results: Results) -> dict[str, str]:
    try:
        holds, measured = claim.test(results)
        verdict = "reproduced" if holds else "not reproduced"
    except NotTestable as reason:
        verdict, measured = "not testable", str(reason)
    return {
        "source": claim.source,
        "claim": claim.text,
        "criterion": claim.criterion,
        "measured": measured,
        "verdict": verdict,
    }
