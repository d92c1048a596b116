"""Named features, each a request with its total, or a measure of whole trees."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from udshape.errors import UdshapeError, unknown
from udshape.formats.files import PathLike
from udshape.queries.graph import Graph
from udshape.tasks.counting.counters import Order, Tallies, tallied
from udshape.tasks.counting.measures import MEASURES, Measure
from udshape.tasks.counting.profile_files import Entry, profile_text, read_entries
from udshape.tasks.counting.tallies import Question

__all__ = ["Feature", "columns_of", "feature_of", "profile_text", "read_features"]


@dataclass(frozen=True)
class Feature:
    entry: Entry
    definition: Question | Measure

    @property
    def scale(self) -> str:
        """What a figure is: `mean`, or a rate such as `per 100 words`."""
        if isinstance(self.definition, Measure):
            return self.definition.scale
        return f"per 100 {self.definition.total_name}"

    def order(self, graphs: Mapping[str, Graph]) -> Order:
        """It is no error if no corpus can answer, since a profile has other features."""
        if isinstance(self.definition, Question):
            self.definition.check_spelling(graphs)
        return self.definition.order(graphs)

    def tallies(
        self, graphs: Mapping[str, Graph], rows: Mapping[str, np.ndarray] | None = None
    ) -> Tallies:
        return tallied({"": self.order(graphs)}, graphs, rows)[""]


def read_features(features: PathLike) -> dict[str, Feature]:
    """`features` is a shipped profile's name, or a file."""
    found = {}
    for name, entry in read_entries(features).items():
        try:
            found[name] = feature_of(entry)
        except UdshapeError as error:
            raise UdshapeError(f"{features}, feature {name}: {error}") from None
    return found


def feature_of(entry: Entry) -> Feature:
    if bool(entry.measure) == bool(entry.request):
        raise UdshapeError("give it either a request or a measure")
    if entry.measure not in ("", *MEASURES):
        raise UdshapeError(unknown("measure", entry.measure, MEASURES))
    definition = MEASURES[entry.measure] if entry.measure else Question.of_entry(entry)
    return Feature(entry, definition)


def columns_of(features: Mapping[str, Feature]) -> set[str]:
    asked = (feature.definition for feature in features.values())
    return {column for each in asked if isinstance(each, Question) for column in each.columns}
