"""A study's tables, looked up by the paper's corpus names."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

import pandas as pd

from udshape.formats.files import PathLike
from udshape.formats.tables import read_csv

PAPERS_REFERENCE = "English-EWT"


class NotTestable(Exception):
    """The study did not measure what a claim is about. The message says what is missing."""


def published_table2() -> pd.DataFrame:
    with files("udshape").joinpath("data/published_table2.csv").open() as file:
        return pd.read_csv(file, index_col="corpus")


class Results:
    """A study's result files by name, as in `results["table4"]` or `results["figure7"]`."""

    def __init__(self, tables: dict[str, pd.DataFrame]) -> None:
        self._tables = tables
        rows = pd.concat([tables["table2"], tables["table6"]]).dropna(subset="embedding_mean")
        # A stand-in goes by the name of the corpus that it replaces.
        rows.index = rows.stands_for.fillna(rows.corpus)
        self._measured = rows[~rows.index.duplicated()]

    @classmethod
    def load(cls, paths: Iterable[PathLike]) -> "Results":
        return cls({Path(path).stem: read_csv(path) for path in paths})

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._tables[name]

    def corpora(self, names: Iterable[str]) -> pd.DataFrame:
        """Their rows of Tables 2 and 6. The column `corpus` has the study's own name for each."""
        reference = self["distances"].reference.iloc[0]
        if reference != PAPERS_REFERENCE:
            raise NotTestable(f"the reference is {reference}, not {PAPERS_REFERENCE}")
        names = list(names)
        if missing := [name for name in names if name not in self._measured.index]:
            raise NotTestable(f"not measured: {', '.join(missing)}")
        return self._measured.loc[names]

    def languages(self) -> pd.DataFrame:
        """The rows of the paper's 21 languages."""
        return self.corpora(published_table2().query("block == 'natural'").index)

    def on_papers_languages(self, name: str) -> pd.DataFrame:
        """A table, provided that the study has the paper's languages or stand-ins for them."""
        self.languages()  # raises if one is missing
        return self[name]
