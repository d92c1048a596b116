"""How often a request matches."""

from collections.abc import Sequence
from typing import Any

from udshape.corpora.design import Design
from udshape.corpora.options import ADJUSTING, GROUPING, one_or_more
from udshape.corpora.reading import Corpora, request_text
from udshape.formats.files import PathLike
from udshape.tasks.counting.rate_results import Rates
from udshape.tasks.counting.rate_tables import RateTable, Thing, table_rows
from udshape.tasks.counting.tallies import Question
from udshape.tasks.task import made_from, table_task
from udshape.wording import listed


@table_task((*ADJUSTING, "seed", *GROUPING))
def count(
    corpora: Corpora,
    request: PathLike,
    whether: str | None = None,
    key: str | Sequence[str] | None = None,
    per: PathLike = "words",
    against: str | None = None,
    **options: Any,
) -> Rates:
    """How often a request matches in each corpus, and whether the corpora differ in that.

    Named corpora are set against the first. Three groups or more are each set against the rest.

    Args:
        corpora: One corpus, or several by name.
        request: A request in Grew's syntax, such as 'pattern { V -[obj]-> O }', a file with one,
            or the name of a profile's feature, such as passives.
        whether (CLAUSE): A yes-or-no question on each match, such as 'O << V'. The rate is then
            the percentage of the matches for which it holds.
        key (KEY): What sorts the matches into rows, such as O.upos.
        per (TOTAL): What the rate is per 100 of: words, sentences, or another request's matches.
        against (NAME): The corpus or group that the others are set against.

    Returns:
        A row for each corpus and value of the key, with its `count`, `total` and `rate`, and the
        95% interval from `low` to `high`. `log_ratio`, `p_value` and `q_value` set it against
        the `reference`. With a trend there is a `slope` in place of the ratio. `attrs["p_value"]`
        tests whether all the corpora agree, and the table `units` has each unit's count.
    """
    question = Question.of([request], whether, key, per)
    design = Design.of(corpora, options | {"against": against}, question.columns)
    notes = question.check(design.graphs)
    tallies = question.tallies(design.graphs, table_rows(design))
    notes += [f"{reason}, so its row is empty." for reason in tallies.lacking.values()]
    total = question.total_name
    found = RateTable(design, {"": Thing(tallies, f"per 100 {total}")})
    asked = " and ".join(each.text for each in question.requests)
    said = (
        f"the matches of the request `{' '.join(asked.split())}` in the syntax of Grew "
        "(Guillaume 2021)"
    )
    said += f", and for which of them `{whether}` holds" if whether else ""
    said += f", by {listed(one_or_more(key))}" if key else ""
    said += f", per 100 {total}" if question.total_name not in ("words", "matches") else ""
    return made_from(Rates(found, "key" if key else None, said, notes), design)


def checked_request(request: PathLike) -> str:
    """The text of a request that `count` takes, or the name of a feature."""
    text = request_text(request)
    question = Question.of([text])
    return question.requests[0].text if "{" in text else text


def about_request(request: str) -> str:
    """What a feature counts, if the request is the name of one."""
    return Question.of([request]).entry.about
