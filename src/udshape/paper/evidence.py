"""A study's tables, looked up by the paper's corpus names."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

import pandas as pd

from udshape.formats.files import PathLike
from udshape.formats.tables import read_csv


class NotTestable(Exception):
    pass


def published_table2() -> pd.DataFrame:
    with files("udshape").joinpath("data/published_table2.csv").open() as file:
        return pd.read_csv(file, index_col="corpus")


class Results:
    def __init__(self, tables: dict[str, pd.DataFrame]) -> None:
        self._tables = tables
        rows = pd.concat([tables["table2"], tables["table6"]]).drop_duplicates("corpus")
        rows.index = rows.stands_for.fillna(rows.corpus)
        self.rows = rows[rows.embedding_mean.notna() & ~rows.index.duplicated()]

    @classmethod
    def load(cls, paths: Iterable[PathLike]) -> "Results":
        return cls({Path(path).stem: read_csv(path) for path in paths})

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._tables[name]

    def corpora(self, names: Iterable[str]) -> pd.DataFrame:
        """Their rows of Tables 2 and 6. Every claim about them needs EWT as the reference."""
        names = list(names)
        if (reference := self["distances"].reference.iloc[0]) != "English-EWT":
            raise NotTestable(f"the reference is {reference}, not English-EWT")
        if missing := [name for name in names if name not in self.rows.index]:
            raise NotTestable(f"not measured: {', '.join(missing)}")
        return self.rows.loc[names]

    @property
    def languages(self) -> pd.DataFrame:
        return self.corpora(published_table2().query("block == 'natural'").index)

    def real(self, name: str) -> pd.DataFrame:
        """A table, provided that it is of the paper's languages or their stand-ins."""
        _ = self.languages
        return self[name]
