"""A profile's file: named features, each a request with its total, or a measure of whole trees."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

from udshape.analysis.counting.measures import MEASURES
from udshape.analysis.counting.tallies import Question, Tally
from udshape.analysis.inference.rates import Kind
from udshape.errors import UdshapeError, unknown
from udshape.formats.files import PathLike, given_path, name_of, reading_errors
from udshape.queries.graph import Graph
from udshape.queries.vocabulary import NotAnnotated
from udshape.settings import Settings
from udshape.trees.universal import has_universal_relations

SHIPPED = ("universal", "english")
_SURELY_HAS_ONE = 5000  # words


class _Entry(Settings):
    about: str = ""
    measure: str = ""
    request: str | list[str] = ""
    otherwise: str | list[str] = ""
    whether: str | None = None
    per: str = "words"
    often_unmarked: bool = False


@dataclass(frozen=True)
class Feature:
    """The first of `questions` that all the corpora can answer is asked."""

    entry: _Entry
    questions: list[Question]
    is_shipped: bool

    @property
    def scale(self) -> str:
        return "mean" if self.entry.measure else f"per 100 {self.questions[0].total_name}"

    def tallies(self, graphs: Mapping[str, Graph]) -> tuple[dict[str, Tally], Kind, dict[str, str]]:
        """For the corpora that can answer, and for the others the reason why not."""
        if self.entry.measure:
            found, lacking = {}, {}
            for name, graph in graphs.items():
                try:
                    found[name] = MEASURES[self.entry.measure](graph.forest)
                except NotAnnotated as error:
                    lacking[name] = f"{name}: {error}"
            return found, "mean", lacking
        faults = [self._faults(question, graphs) for question in self.questions]
        lacking = min(faults, key=len)
        question = self.questions[faults.index(lacking)]
        able = {name: graph for name, graph in graphs.items() if name not in lacking}
        if able and not self.is_shipped:
            question.check(able)
        found, kind = question.tallies(able)
        for name, graph in able.items() if self.entry.often_unmarked else ():
            forest = graph.forest
            is_bare = not (
                forest.column("feats").known or any(":" in r for r in forest.relation_labels.names)
            )
            if not found[name].counts.sum() and (is_bare or len(forest.heads) >= _SURELY_HAS_ONE):
                lacking[name] = f"{name} does not mark it"
        return {name: tally for name, tally in found.items() if name not in lacking}, kind, lacking

    def _faults(self, question: Question, graphs: Mapping[str, Graph]) -> dict[str, str]:
        found = {}
        for name, graph in graphs.items():
            try:
                question.require_columns({name: graph})
                is_ud = graph.kept("is UD", lambda g=graph: has_universal_relations(g.forest))
                if self.is_shipped and "deprel" in question.columns and not is_ud:
                    found[name] = f"the relations of {name} are not UD's"
            except NotAnnotated as error:
                found[name] = str(error).partition(", so ")[0]
        return found


def profile_text(features: PathLike) -> str:
    if features in SHIPPED:
        return files("udshape").joinpath("data", "profiles", f"{features}.toml").read_text("utf-8")
    path = given_path(features)
    if not path.exists():
        raise UdshapeError(
            f"No file {name_of(path)}, and {unknown('profile', str(features), SHIPPED)}"
        )
    with reading_errors(name_of(path), "utf-8"):
        return path.read_text("utf-8-sig")


def read_features(features: PathLike) -> dict[str, Feature]:
    """`features` is a shipped profile's name, or a file."""
    try:
        entries = tomllib.loads(profile_text(features))
    except tomllib.TOMLDecodeError as error:
        raise UdshapeError(
            f"{features} is no profile, which is TOML with a [section] a feature: {error}"
        ) from None
    include = entries.pop("include", None)
    if include not in (None, *SHIPPED):
        raise UdshapeError(f"{features}: include: {unknown('profile', include, SHIPPED)}")
    found = read_features(include) if include else {}
    for name, given in entries.items():
        try:
            found[name] = feature_of(given, is_shipped=features in SHIPPED)
        except UdshapeError as error:
            raise UdshapeError(f"{features}, feature {name}: {error}") from None
    if not found:
        raise UdshapeError(f"{features} names no feature")
    return found


def feature_of(given: object, *, is_shipped: bool) -> Feature:
    entry = _Entry.checked(given if isinstance(given, dict) else {"request": given})
    if bool(entry.measure) == bool(entry.request):
        raise UdshapeError("give it either a request or a measure")
    if entry.measure not in ("", *MEASURES):
        raise UdshapeError(unknown("measure", entry.measure, MEASURES))
    questions = [
        Question.of([texts] if isinstance(texts, str) else texts, entry.whether, per=entry.per)
        for texts in (entry.request, entry.otherwise)
        if texts
    ]
    return Feature(entry, questions, is_shipped)
