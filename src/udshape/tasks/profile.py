"""Named features for each document, and which of them differ between corpora."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from udshape.corpora.design import Design
from udshape.corpora.options import ADJUSTING, GROUPING
from udshape.corpora.reading import Corpora
from udshape.errors import UdshapeError
from udshape.formats.files import PathLike
from udshape.progress import track
from udshape.render.result import Result, Table
from udshape.render.text import Block
from udshape.tasks.counting.counters import tallied
from udshape.tasks.counting.features import Feature, columns_of, profile_text, read_features
from udshape.tasks.counting.rate_results import Rates
from udshape.tasks.counting.rate_tables import RateTable, Thing, divided, table_rows
from udshape.tasks.listing.examples import examples_of
from udshape.tasks.task import made_from, table_task
from udshape.trees.catalogue import Catalogue
from udshape.trees.columns import slices
from udshape.trees.documents import documents_or_files
from udshape.trees.groups import changes, numbered
from udshape.trees.punctuation import word_counts
from udshape.wording import counted, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Profile(Result):
    """`documents` has a row for each document, and `differences` has the tests."""

    TABLES = ("documents", "differences", "units")
    ENDINGS = Rates.ENDINGS

    def __init__(self, features: Mapping[str, Feature], name: str, design: Design) -> None:
        if taken := sorted({*features} & {"corpus", "document", "sentences", "words"}):
            raise UdshapeError(f"A feature cannot be named {taken[0]}, which is a column already")
        self._features, self._name, self._corpora = features, name, design
        graphs = design.graphs
        orders = {
            n: each.order(graphs) for n, each in track(features.items(), "Features", len(features))
        }
        rows = {
            name: divided(own, numbered(documents_or_files(graphs[name].sentences))[0])
            for name, own in table_rows(design).items()
        }
        self._found = tallied(orders, graphs, rows)
        self.notes = self.gaps

    @property
    def _is_tested(self) -> bool:
        can_differ = len(self._corpora.corpora) > 1 or self._corpora.options.trend
        return bool(can_differ) and any(each.found for each in self._found.values())

    @cached_property
    def rows(self) -> pd.DataFrame:
        if self._is_tested and "p_value" in self.differences.attrs:
            self.documents.attrs["p_value"] = self.differences.attrs["p_value"]
        return self.documents

    @cached_property
    def conclusion(self) -> str:  # type: ignore[override]
        return self.differences.conclusion if self._is_tested else ""

    def as_text(self) -> Iterator[Block]:
        return self.differences.as_text()

    def draw(self, figure: "Figure") -> None:
        self.differences.draw(figure)

    def about(self, feature: str) -> str:
        """What the feature counts, as its file says."""
        return self._features[feature].entry.about

    def examples(self, feature: str, most: int) -> pd.DataFrame:
        """A few of each corpus's sentences that lie behind the feature's figure."""
        return examples_of(self._features[feature], self._corpora, most)

    @property
    def gaps(self) -> list[str]:
        empty = defaultdict(list)
        for name, (_, _, lacking) in self._found.items():
            for reason in lacking.values():
                empty[reason].append(name)
        return [
            f"Figures for {listed(names, 8)} are missing, since {reason}."
            for reason, names in empty.items()
        ]

    @cached_property
    def documents(self) -> pd.DataFrame:
        """Where none is marked, a file is one."""
        parts = [
            self._documents(name, graph.sentences) for name, graph in self._corpora.graphs.items()
        ]
        table, last = pd.concat(parts, ignore_index=True), ["sentences", "words", *self._features]
        table = table[[*table.columns.drop(last), *last]]
        return table

    def _documents(self, corpus: str, sentences: Catalogue) -> pd.DataFrame:
        rows, names = numbered(documents_or_files(sentences))
        columns: dict[str, object] = {"corpus": corpus, "document": names}
        first = _first_places(rows)
        for key, comment in sentences.of_comments.items():
            if key == "text":
                continue
            values = comment(first)
            if all((comment(some) == values[rows[some]]).all() for some in slices(len(rows))):
                is_taken = key in (*columns, "sentences", "words", *self._features)
                columns[f"# {key}" if is_taken else key] = values
        columns |= {
            "sentences": np.bincount(rows),
            "words": np.bincount(rows, word_counts(sentences)).astype(int),
        }
        of_tallied = None  # for each row of the tallies, its document
        for name, (tallies, kind, _) in self._found.items():
            columns[name] = np.nan
            if tally := tallies.get(corpus):
                of_tallied = rows[_first_places(tally.rows)] if of_tallied is None else of_tallied
                count, total = (
                    np.bincount(of_tallied, each.sum(axis=1))
                    for each in (tally.counts, tally.totals)
                )
                columns[name] = (
                    (1 if kind == "mean" else 100) * count / np.where(total > 0, total, np.nan)
                )
        # A copy of a document would count twice in whatever is worked out from the table.
        originals = self._corpora.corpora[corpus].units.trees
        return pd.DataFrame(columns).iloc[np.flatnonzero(np.bincount(rows[originals]))]

    @cached_property
    def differences(self) -> Table:
        """A row for each feature and corpus, as `count` gives it."""
        things = {
            name: Thing(tallies, self._features[name].scale)
            for name, tallies in self._found.items()
            if tallies.found
        }
        if not things:
            raise UdshapeError(" ".join(["No feature can be counted.", *self.gaps]))
        said = f"{counted(len(things), 'feature')} of the profile {self._name}"
        return Table.of(Rates(RateTable(self._corpora, things), "feature", said, self.gaps))

    @property
    def units(self) -> pd.DataFrame:
        return self.differences.table("units")

    @cached_property
    def methods(self) -> str:  # type: ignore[override]
        return self.differences.methods


def _first_places(numbers: np.ndarray) -> np.ndarray:
    """Where each number first stands."""
    starts = np.flatnonzero(changes(numbers))
    return starts[np.unique(numbers[starts], return_index=True)[1]]


@table_task((*ADJUSTING, "seed", *GROUPING))
def profile(corpora: Corpora, features: PathLike = "universal", **options: Any) -> Profile:
    """Named features for each document, and which of them differ between corpora.

    Args:
        corpora: One corpus, or several by name.
        features (NAME): universal, english, or a file of your own features.

    Returns:
        A row for each document, with its `corpus`, its comments, its `sentences` and `words`, and
        a column for each feature. The table `differences` tests each feature as `count` does.
    """
    named = read_features(features)
    design = Design.of(corpora, options, columns_of(named))
    return made_from(Profile(named, Path(features).name, design), design)


def show_features(features: PathLike | None) -> str:
    """The text of a file of features, to copy and edit."""
    return profile_text(features or "universal")
