"""Any task's result as plain data, which `components/answer.js` draws."""

import re
from collections.abc import Iterable

from udshape.errors import UdshapeError
from udshape.render.result import Result, Row, Table
from udshape.report.figures import drawn
from udshape.report.places import Places
from udshape.report.terms import IN_PROSE
from udshape.report.views import tables_of
from udshape.tasks.atlas import Placement
from udshape.tasks.profile import Profile


def answer(
    result: Result | Table,
    title: str,
    *,
    request: str = "",
    command: str = "",
    python: str = "",
    notices: Iterable[str] = (),
    concordance: Row | None = None,
    examples: Row | None = None,
    figure: bool = True,
) -> Row:
    """`command` and `python` repeat the result, and `notices` warn of how it is to be read.

    The `concordance` stands below the tables. The `examples` show only where a row is opened.
    """
    result, notices = _for_the_page(result), list(dict.fromkeys(notices))
    notes = [note for note in dict.fromkeys(result.notes) if note not in notices]
    conclusion, terms = result.conclusion, []
    if isinstance(result, Profile):
        # One of a single corpus tests nothing, and leaves its conclusion to its table of rates.
        conclusion, features = result.differences.conclusion, result.differences.feature.unique()
        terms = [(name, f"{about}.") for name in features if (about := result.about(name))]
    return {
        "title": title,
        "request": request,
        "conclusion": conclusion,
        "notices": notices,
        "notes": notes,
        "terms": [*_terms_in([conclusion, *notes]), *terms],
        "figure": figure_of(result) if figure else None,
        "tables": [table.record() for table in tables_of(result) if len(table.rows)],
        "concordance": concordance,
        "examples": examples,
        "methods": result.methods,
        "command": command,
        "python": python,
    }


def figure_of(result: Result | Table) -> Row | None:
    try:
        return drawn(_for_the_page(result))
    except UdshapeError:  # some kinds of result have no figure
        return None


def _terms_in(texts: Iterable[str]) -> list[tuple[str, str]]:
    """The technical words that these sentences use, with their meanings."""
    text = " ".join(texts)
    return [
        (term, meaning) for term, meaning in IN_PROSE.items() if re.search(rf"\b{term}s\b", text)
    ]


def _for_the_page(result: Result | Table) -> Result:
    """The atlas's own figure is a map of all treebanks, which no screen can hold."""
    found = result.result if isinstance(result, Table) else result
    return Places({found.name: found}) if isinstance(found, Placement) else found
