"""The places of one corpus or several in the atlas, as one result."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import pandas as pd

from udshape.render.result import Result, Row
from udshape.report.tables import PageTable, in_turns
from udshape.report.terms import IN_PROSE, TERMS
from udshape.tasks.atlas import Placement
from udshape.wording import listed, rate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SAID, _MOST_DRAWN = 2, 30  # corpora that get their whole conclusion, and rows of the figure
_NEAREST = 10


class Places(Result):
    """`rows` has each corpus's nearest treebanks, and `oddities` a row for each example."""

    def __init__(self, places: Mapping[str, Placement]) -> None:
        self._places, self._first = places, next(iter(places.values()))
        nearest = self._of_each(lambda place: place.nearest.iloc[place.others[:_NEAREST]])
        self.oddities = self._of_each(lambda place: place.oddities)
        notes = dict.fromkeys(note for place in places.values() for note in place.notes)
        super().__init__(nearest, self._said(nearest), notes)
        self.methods = self._first.methods
        if len(places) > 1:
            self.methods += f" We did the same for {listed(list(places)[1:], len(places))}."

    def _of_each(self, table: Callable[[Placement], pd.DataFrame]) -> pd.DataFrame:
        tables = {name: table(place) for name, place in self._places.items()}
        return pd.concat(tables, names=["corpus"]).reset_index("corpus").reset_index(drop=True)

    def _said(self, nearest: pd.DataFrame) -> str:
        if len(self._places) <= _MOST_SAID:
            return " ".join(place.conclusion for place in self._places.values())
        corpora = defaultdict(list)
        for row in nearest.drop_duplicates("corpus").itertuples():
            corpora[row.treebank].append(row.corpus)
        said = [f"{treebank} for {listed(names)}" for treebank, names in corpora.items()]
        sentences = [f"The nearest treebank is {'; '.join(said)}."]
        if own := [name for name, place in self._places.items() if place.is_itself.any()]:
            sentences.append(
                f"The atlas has sentences of {listed(own)}, and those treebanks are passed over."
            )
        return " ".join([*sentences, "Where intervals overlap, another may be as near."])

    def draw(self, figure: "Figure") -> None:
        from udshape.render.figures.rates import dots

        rows = self.rows.groupby("corpus", sort=False).head(self._n_each)
        label = "distance in bits, with 95% interval"
        rows = rows.assign(corpus=self._names(rows))
        dots(figure, rows, "corpus", ["distance", "low", "high"], label).set_xlim(left=0)

    @property
    def _n_each(self) -> int:
        return max(min(_MOST_DRAWN // len(self._places) // 2, _NEAREST), 1)

    def _names(self, rows: pd.DataFrame) -> pd.Series:
        return rows.treebank if len(self._places) == 1 else rows.corpus + ": " + rows.treebank

    def _corpus(self, row: Row) -> dict[str, str]:
        return {"corpus": row["corpus"]} if len(self._places) > 1 else {}

    def tables(self) -> Iterator[PageTable]:
        yield PageTable(
            "Nearest treebanks",
            self.rows.groupby("corpus", sort=False).head(max(self._n_each, 3)),
            lambda row: self._corpus(row) | self._first.cells(row),
            remark="The CSV file has every treebank of the atlas.",
            terms={"distance": IN_PROSE["bit"]},
            saved=self._of_each(lambda place: place.nearest),
        )
        odd = self.oddities.drop_duplicates(["corpus", "pattern"])
        yield PageTable(
            "Odd constructions",
            in_turns(odd),
            self._oddity_cells,
            about=lambda row: row["description"],
            keys=("corpus", "pattern", "grew"),
            remark=(
                "The corpus has these, and its five nearest treebanks or the whole atlas almost "
                "never do. Each is a trait of the text, a habit of its annotators, or an error."
            ),
            terms={
                "count": "How often the corpus has it.",
                "rate": "Per 100 dependencies of the corpus.",
                "nearest": "Its rate in the five nearest treebanks.",
                "treebanks": "How many other treebanks of the atlas have it at all.",
                "construction": TERMS["construction"],
            },
            saved=self.oddities,
        )

    def _oddity_cells(self, row: Row) -> dict[str, str]:
        return {
            "construction": row["pattern"],
            **self._corpus(row),
            "count": f"{row['count']:,}",
            "rate": rate(row["rate"]),
            "nearest": rate(row["relatives_rate"]),
            "treebanks": f"{row['treebanks']:,}",
        }
