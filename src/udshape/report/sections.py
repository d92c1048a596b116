"""What `evaluate`, `count`, `profile` and `atlas` say of the corpora, each where it applies."""

from collections.abc import Sequence
from typing import NamedTuple, Self, cast

import pandas as pd

from udshape.corpora.design import Design
from udshape.errors import UdshapeError
from udshape.formats.files import PathLike
from udshape.progress import gathered_notices, track
from udshape.render.result import Row
from udshape.report.answers import answer
from udshape.report.concordances import concordance
from udshape.report.places import Places
from udshape.report.tables import in_turns
from udshape.report.views import MOST_DIFFERENCES, tables_of
from udshape.tasks.atlas import Placement, atlas
from udshape.tasks.count import about_request, checked_request, count
from udshape.tasks.evaluate import Evaluation, evaluate
from udshape.tasks.matches import matches
from udshape.tasks.matrix import Matrix
from udshape.tasks.profile import profile
from udshape.wording import listed

# The rows of a table share so many sentences, within these bounds for each.
_MATCHES, _FEWEST_MATCHES, _MOST_MATCHES = 400, 10, 50
_EXAMPLES, _FEWEST_EXAMPLES, _MOST_EXAMPLES = 800, 1, 5
_KIND = ["system", "column", "gold", "parsed"]


class Questions(NamedTuple):
    """Requests, and the features of a profile other than the usual one."""

    requests: list[str]
    features: PathLike | None

    @classmethod
    def of(cls, requests: Sequence[str], features: PathLike | None) -> Self:
        """A mistake in a request shows now, and not after the corpora have been compared."""
        return cls(list(dict.fromkeys(map(checked_request, requests))), features)


def sections(
    matrix: Matrix, questions: Questions, comments: Sequence[str]
) -> tuple[list[Row], list[str]]:
    """The answers, each with the `id` of its section, and why any other is left out."""
    design = matrix.comparer.design.only(matrix.names)
    parses = [
        p.corpus for p in matrix.pairs if p.reference == design.reference and p.uas is not None
    ]
    answers, left_out = {}, []
    for number, request in enumerate(questions.requests, 1):
        answers[f"request-{number}"] = _request(design, f"Request {number}", request, comments)
    if parses:
        answers["scores"] = _scores(design, parses, comments)
    try:
        answers["profile"] = _profile(design, questions.features or "universal", comments)
    except UdshapeError as error:
        if questions.features:
            raise
        left_out.append(f"The page has no profile. {error}")
    try:
        answers["atlas"] = _atlas(design, parses, comments)
    except UdshapeError as error:
        left_out.append(f"The page has no atlas. {error}")
    return [each | {"id": name} for name, each in answers.items()], left_out


def _share(sentences: int, n_rows: int, fewest: int, most: int) -> int:
    return min(max(sentences // max(n_rows, 1), fewest), most)


def _request(design: Design, title: str, request: str, comments: Sequence[str]) -> Row:
    sample = _share(_MATCHES, len(design.corpora), _FEWEST_MATCHES, _MOST_MATCHES)
    found = matches(design, request, sample=sample)
    lines = in_turns(found)
    n_matches = sum(each.n_matches for each in found.concordances.values())
    summary = "These are all the matches." if n_matches else "Nothing matches."
    if len(lines) < n_matches:
        summary = f"{len(lines):,} of the {n_matches:,} matches, drawn at random from each corpus."
    labels = ["whether"] if "whether" in found else []
    listing = concordance(design, lines, summary, labels=labels, comments=comments)
    rates = answer(count(design, request), title, request=request, concordance=listing)
    if about := about_request(request):
        rates["terms"].append((request, f"{about}."))
    return rates


def _profile(design: Design, features: PathLike, comments: Sequence[str]) -> Row:
    found = profile(design, features)
    rows = next(tables_of(found.result)).shown
    most, names = (
        _share(_EXAMPLES, len(rows), _FEWEST_EXAMPLES, _MOST_EXAMPLES),
        rows.feature.unique(),
    )
    lines = pd.concat(
        found.examples(name, most).assign(feature=name)
        for name in track(names, "Examples", len(names))
    )
    summary = "Cases are drawn at random. For a mean, they are the sentences nearest to it."
    return answer(found, "Profile", examples=concordance(design, lines, summary, comments=comments))


def _atlas(design: Design, parses: list[str], comments: Sequence[str]) -> Row:
    names = [name for name in design.corpora if name not in parses]
    places, faults = {}, {}
    with gathered_notices() as notices:
        for name in track(names, "Atlas", len(names)):
            try:
                places[name] = cast(Placement, atlas(design.only([name])).result)
            except UdshapeError as error:
                faults[name] = str(error)
    if not places:
        raise UdshapeError(faults[names[0]])
    found = Places(places)
    found.notes += [f"Left out: {fault}" for fault in faults.values()]
    if parses:
        found.notes.append(f"Left out, as parses of {design.reference}: {listed(parses, 20)}.")
    summary = "They are the shortest sentences that have it."
    examples = concordance(design, found.oddities, summary, comments=comments)
    return answer(found, "Atlas", notices=notices, examples=examples)


def _scores(design: Design, parses: list[str], comments: Sequence[str]) -> Row:
    forests = {name: corpus.whole for name, corpus in design.corpora.items()}
    systems = {name: forests[name] for name in parses}
    try:
        found = evaluate(forests[design.reference], systems)
    except UdshapeError:  # a text that was changed gets no score, but its differences are listed
        found = evaluate(forests[design.reference], systems, differences=True)
    title = "Scores" if found.has_one_text else "Changes"
    return answer(found, title, examples=_differences(design, found, comments))


def _differences(design: Design, found: Evaluation, comments: Sequence[str]) -> Row:
    """A line for each word that the page lists, and a few for each kind. Each has both versions."""
    cases, kinds = found.cases().rename_axis("case").reset_index(), found.changes[:MOST_DIFFERENCES]
    of_kinds = cases.merge(kinds[_KIND]).groupby(_KIND).head(_MOST_EXAMPLES)
    cases = cases[(cases.case < MOST_DIFFERENCES) | cases.case.isin(of_kinds.case)]
    parsed = cases.assign(
        corpus=cases.system,
        sentence_id=cases.parsed_id,
        line=cases.parsed_start,
        words=cases.parsed_number.astype(str),
    )
    gold = cases.assign(
        corpus=design.reference,
        path=cases.gold_path,
        line=cases.gold_start,
        words=cases.gold_number.astype(str),
    )
    both = concordance(design, pd.concat([parsed, gold]), comments=comments)
    lines, gold_lines = both["lines"][: len(cases)], both["lines"][len(cases) :]
    return both | {
        "lines": [line | {"gold": own} for line, own in zip(lines, gold_lines, strict=True)]
    }
