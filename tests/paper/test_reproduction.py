"""The criteria, tried on the paper's own Table 2."""

import pandas as pd

from udshape.paper.claims import CLAIMS
from udshape.paper.evidence import Results, published_table2


def verdicts(table):
    table = table.reset_index().assign(stands_for=None)
    distances = pd.DataFrame({"reference": ["English-EWT"]})
    results = Results({"table2": table, "table6": table[:1], "distances": distances})
    return [
        bool(claim.test(results)[0])
        for claim in CLAIMS
        if claim.source in ("Table 2", "Section 6.1")
    ]


def test_the_printed_table_meets_its_claims_and_its_opposite_none():
    printed = published_table2()
    assert verdicts(printed) == [True] * 7
    opposite = printed.assign(ted_mean=-printed.ted_mean, embedding_mean=-printed.embedding_mean)
    assert verdicts(opposite) == [False] * 7
