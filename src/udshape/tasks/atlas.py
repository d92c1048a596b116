"""A corpus's nearest treebanks, what makes them so, and what is odd about it."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from udshape.corpora.corpus import Corpus
from udshape.corpora.design import Design
from udshape.corpora.options import FILTERING, one_or_more
from udshape.corpora.parser_notice import report_parse_in_atlas
from udshape.corpora.unit_table import BLOCKS_NOTE
from udshape.errors import UdshapeError, require_counts, unknown
from udshape.formats.arguments import Trees
from udshape.formats.files import PathLike
from udshape.render.result import FIGURE_ENDINGS, TABLE_ENDINGS, Result, Row, Table
from udshape.render.text import Block, Grid, Paragraph, shown
from udshape.stats.divergence import contributions
from udshape.tasks.explaining.notation import description, grew, pattern
from udshape.tasks.methods import PROGRAM
from udshape.tasks.placing.counts import Atlas, main_edges
from udshape.tasks.placing.distances import MOST_HAPAXES, distances, may_be_as_near
from udshape.tasks.task import made_from, table_task
from udshape.trees.construction_counts import (
    PAIR,
    Construction,
    Edge,
    Inventory,
    Occurrences,
    unpacked,
)
from udshape.wording import counted, figure, listed, rate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

N_EXPLAINED, N_REASONS, N_RELATIVES, N_EXAMPLES = 3, 5, 5, 3
_LEAST_PUNCTUATION = 0.005  # of the dependencies
_ALMOST_NEVER, _TIMES_MORE, _FEWEST_USES, _FEW_TREEBANKS = 1e-4, 10, 3, 0.02
_ABOUT = ["treebank", "language", "family", "genus"]


class Placement(Result):
    """The `nearest` treebanks, the `reasons` why they are so, and the corpus's `oddities`."""

    TABLES = ("nearest", "reasons", "oddities")
    ENDINGS = (*TABLE_ENDINGS, *FIGURE_ENDINGS)

    def __init__(
        self, corpus: Corpus, atlas: Atlas, relatives: Collection[str] = (), top: int = 10
    ) -> None:
        """`relatives` are treebanks, languages, genera or families; unless given, the nearest."""
        self.name, self._sentences, own = corpus.name, corpus.sentences, Atlas.of_corpus(corpus)
        self._is_punctuated = (
            own.totals[0, own.where(lambda edge: edge.relation == "punct")].sum()
            >= _LEAST_PUNCTUATION * own.totals.sum()
        )
        edges = [e for e in main_edges(own, atlas) if self._is_punctuated or e.relation != "punct"]
        self._own, atlas = own.with_edges(edges), atlas.with_edges(edges)
        found = distances(self._own.counts[0], atlas.counts)
        order = np.argsort(found.distance, kind="stable")
        self.atlas, self._ends = atlas[order], np.array(found[:3])[:, order]
        # A stock sentence or two may stand in any two corpora of a language.
        ours = own.fingerprints[0]
        self.is_itself = np.array(
            [
                np.isin(ours, theirs).sum() > max(min(len(ours), len(theirs)) / 10, 1)
                for theirs in self.atlas.fingerprints
            ]
        ) | (self.atlas.totals == self._own.totals).all(axis=1)
        self.others = np.flatnonzero(~self.is_itself)
        if not len(self.others):
            raise UdshapeError(
                f"The atlas has no treebank but those that {self.name} is taken from"
            )
        is_rival = may_be_as_near(found, self._own.counts[0], order[self.others[0]])[order]
        self._rivals = self.others[1:][is_rival[self.others[1:]]]
        self._relatives = self._named(relatives) if relatives else self.others[:N_RELATIVES]
        self._top = top
        super().__init__(self.nearest, *self._said())

    def _named(self, names: Collection[str]) -> np.ndarray:
        about = self.atlas.treebanks[_ABOUT]
        known = sorted({*about.to_numpy().ravel()} - {""})
        for name in {*names} - {*known}:
            raise UdshapeError(unknown("treebank, language, genus or family", name, known))
        if not len(found := np.flatnonzero(about.isin(names).any(axis=1) & ~self.is_itself)):
            raise UdshapeError(f"{listed(list(names))} has no treebank but the corpus itself")
        return found

    def _names(self, rows: np.ndarray) -> str:
        return listed(list(self.atlas.treebanks.treebank.iloc[rows]))

    @cached_property
    def nearest(self) -> pd.DataFrame:
        distance, low, high = self._ends
        table = self.atlas.treebanks[_ABOUT].assign(distance=distance, low=low, high=high)
        return table.assign(sentences=self.atlas.treebanks.sentences, same_text=self.is_itself)

    def _said(self) -> tuple[str, list[str]]:
        (distance, low, high), table = self._ends, self.nearest
        first, own = self.others[0], self._own.treebanks.iloc[0]
        itself = np.flatnonzero(self.is_itself)
        said, notes = [], []
        if len(itself):
            said.append(
                f"{self.name} is in the atlas: it shares sentences with {self._names(itself)}."
            )
        said.append(
            f"The nearest {'other treebank' if len(itself) else 'treebank'} to {self.name} is "
            f"{table.treebank[first]}, at {figure(distance[first])} bits ({figure(low[first])} to "
            f"{figure(high[first])}, from {counted(int(own.units), own.unit)})."
        )
        if len(self._rivals):
            said.append(f"{self._names(self._rivals)} may be as near.")
        if not self._is_punctuated:
            notes.append(
                f"{self.name} has no punctuation, so that of the treebanks is left out too."
            )
        if own.unit == "block":
            notes.append(BLOCKS_NOTE)
        return " ".join(said), notes

    @cached_property
    def methods(self) -> str:  # type: ignore[override]
        own, n_parts = self._own.treebanks.iloc[0], int(self._own.counts[0].any(axis=1).sum())
        return (
            f"With {PROGRAM} we compared {self.name} ({counted(int(own.sentences), 'sentence')} "
            f"in {counted(int(own.units), own.unit)}, without copies) with "
            f"{counted(len(self.atlas), 'treebank')}. The distance is the Jensen-Shannon "
            "divergence (Lin 1991), in bits, between the shares of labelled and ordered "
            "dependencies, without subtypes. Sentence length was not controlled, and punctuation "
            f"was {'kept' if self._is_punctuated else 'left out'}. What finite samples add was "
            "estimated by the jackknife over single dependencies (Quenouille 1956), divided by "
            "1 - h, and taken off; h is the share of constructions seen once (Good 1953), and at "
            f"most {MOST_HAPAXES}. The 95% interval is from the jackknife over {n_parts} parts of "
            "the corpus and those of the treebank (Busing, Meijer and van der Leeden 1999), with "
            "Welch's (1947) degrees of freedom from Kish's (1965) effective numbers. It was "
            "widened by the gap between the two jackknives' estimates of the bias. A treebank was "
            "called as near as the nearest if the paired jackknife over the corpus's parts left "
            "0 within the 95% interval of the difference. Nothing was drawn at random."
        )

    @cached_property
    def _rates(self) -> tuple[np.ndarray, np.ndarray]:
        """The corpus's shares, and each treebank's."""
        ours, theirs = self._own.totals[0], self.atlas.totals
        return ours / ours.sum(), theirs / theirs.sum(axis=1, keepdims=True)

    def _worded(self, numbers: np.ndarray) -> pd.DataFrame:
        found = [Construction(PAIR, (self.atlas.edges[number],)) for number in numbers]
        words = [(pattern(each), description(each), grew(each, subtypes=False)) for each in found]
        return pd.DataFrame(words, columns=["pattern", "description", "grew"])

    @cached_property
    def reasons(self) -> Table:
        """What adds most to a distance, and what adds least beside the average treebank's."""
        (ours, theirs), parts = self._rates, []
        terms = contributions(self._own.totals, self.atlas.totals)
        for row in self.others[:N_EXPLAINED]:
            # What both lack is no likeness that a reader can look at.
            saved = (terms[self.others].mean(axis=0) - terms[row]) * (ours * theirs[row] > 0)
            saved *= terms[row] < np.sort(terms[row])[-N_REASONS:][0]
            for effect, bits in (("close", saved), ("apart", terms[row])):
                top = np.argsort(-bits, kind="stable")[: min(N_REASONS, (bits > 0).sum())]
                part = self._worded(top).drop(columns="grew")
                part.insert(0, "treebank", self.atlas.treebanks.treebank[row])
                part.insert(1, "effect", effect)
                part["rate"], part["treebank_rate"] = 100 * ours[top], 100 * theirs[row, top]
                part["atlas_rate"] = 100 * theirs[self.others][:, top].mean(axis=0)
                parts.append(part.assign(bits=bits[top]))
        table = pd.concat(parts, ignore_index=True)
        said = (
            f"What brings the nearest treebanks close to {self.name}, and what keeps them apart. "
            "Rates are per 100 dependencies."
        )
        return Table.of(Result(table, said, self.notes))

    @cached_property
    def oddities(self) -> Table:
        """A row for each of up to `N_EXAMPLES` sentences of a construction, the commonest first."""
        (ours, theirs), count = self._rates, self._own.totals[0]
        usual, users = theirs[self._relatives].mean(axis=0), (theirs[self.others] > 0).sum(axis=0)
        in_ud = (count > 0) & (users <= _FEW_TREEBANKS * len(self.others))
        in_ud &= ours > _TIMES_MORE * theirs[self.others].mean(axis=0)
        # Half an occurrence more, as small treebanks lack much by chance.
        at_most = usual + 0.5 / self.atlas.totals[self._relatives].sum()
        among = (usual < _ALMOST_NEVER) & (ours > _TIMES_MORE * at_most) & (count >= _FEWEST_USES)
        odd = np.flatnonzero(in_ud | among)
        odd = odd[np.argsort(-count[odd], kind="stable")]
        table = self._worded(odd).assign(
            odd_for=np.where(in_ud[odd], "the atlas", "relatives"),
            count=count[odd],
            rate=100 * ours[odd],
            relatives_rate=100 * usual[odd],
            treebanks=users[odd],
        )
        table = table.join(self._examples([self.atlas.edges[number] for number in odd]))
        table = table[[*table.columns.drop("grew"), "grew"]].reset_index(drop=True)
        said = (
            f"{self.name} has {counted(len(odd), 'construction')} that its relatives "
            f"({self._names(self._relatives)}) or the whole atlas almost never use."
        )
        return Table.of(Result(table, said, self.notes))

    def _examples(self, edges: list[Edge]) -> pd.DataFrame:
        """The shortest sentences, by the place of their edge in `edges`."""
        inventory = Inventory(self._sentences.without_subtypes(), size=2)
        place = {edge: number for number, edge in enumerate(edges)}
        numbers = np.array([place.get(edge, -1) for edge in inventory.edges] or [-1])

        def shortest(uses: np.ndarray) -> np.ndarray:
            """A column has a use's edge, its sentence's length, its tree, its word and its head."""
            uses = uses[:, np.lexsort(uses[::-1])]
            ranks = np.arange(uses.shape[1]) - np.searchsorted(uses[0], uses[0])
            return uses[:, ranks < N_EXAMPLES]

        def of_part(found: Occurrences) -> np.ndarray:
            own, lengths = numbers[unpacked(found.keys)[1]], self._sentences.lengths[found.trees]
            uses = np.array([own, lengths, found.trees, found.first, found.head])
            return shortest(uses[:, own >= 0])

        uses = shortest(np.hstack(list(inventory.summaries(of_part))))
        forest, words = self._sentences.part(uses[2]), np.sort(uses[3:].T)
        marked = [" ".join(map(str, own)) for own in words]
        texts = [forest.text(tree, own - 1) for tree, own in enumerate(words)]
        rows = list(
            zip(uses[0], forest.ids, forest.paths, forest.lines, marked, texts, strict=True)
        )
        columns = ["number", "sentence_id", "path", "line", "words", "sentence"]
        return pd.DataFrame(rows, columns=columns).set_index("number")

    def cells(self, row: Row) -> dict[str, str]:
        return {
            "treebank": row["treebank"],
            "family": ", ".join(filter(None, (row["family"], row["genus"]))),
            "distance": figure(row["distance"]),
            "95% interval": f"{figure(row['low'])} to {figure(row['high'])}",
        }

    def as_text(self) -> Iterator[Block]:
        yield Grid(list(map(self.cells, self.rows[: self._top].to_dict("records"))), 2)
        yield ""
        yield from map(Paragraph, [self.conclusion, *self.notes])
        reasons = self.reasons[self.reasons.treebank == self.reasons.treebank[0]]
        for effect, part in reasons.groupby("effect", sort=False):
            verb = {"close": "brings", "apart": "keeps"}[effect]
            yield from ["", f"What {verb} {part.treebank.iloc[0]} {effect}, per 100 dependencies:"]
            for row in part.itertuples():
                rates = f"{rate(row.rate)} here, {rate(row.treebank_rate)} there"
                yield f"  {row.pattern}: {rates}, {rate(row.atlas_rate)} in the average treebank"
        yield from ["", Paragraph(self.oddities.conclusion)]
        for row in self.oddities.drop_duplicates("pattern")[: self._top].itertuples():
            uses = f"{counted(row.count, 'time')}; in {counted(row.treebanks, 'other treebank')}"
            yield f"  {row.pattern}: {row.description} ({uses})"
            yield f"      {row.path}:{row.line}: {shown(row.sentence, 200)}"

    def draw(self, figure: "Figure") -> None:
        from udshape.render.figures.atlas import atlas_map

        treebanks = self.atlas.treebanks.assign(distance=self.nearest.distance)
        atlas_map(figure, treebanks[~self.is_itself], self.name)


@table_task(FILTERING)
def atlas(
    corpus: Trees,
    *,
    atlas: PathLike | None = None,
    relatives: Collection[str] = (),
    top: int = 10,
    **options: Any,
) -> Placement:
    """The treebanks nearest to a corpus, what makes them so, and what is odd about it.

    Args:
        corpus: A corpus with UD's tags and relations.
        atlas (FILE): An atlas that the workflow built, in place of the package's.
        relatives (NAME): A treebank, language, genus or family to find oddities against, in place
            of the five nearest treebanks.
        top: How many treebanks and oddities the text shows.

    Returns:
        A row for each treebank, the nearest first, with its `distance` in bits and a 95% interval.
        The table `reasons` has the constructions that bring the three nearest close or keep them
        apart. The table `oddities` has what the corpus uses and its relatives almost never do.
    """
    require_counts(top=top)
    design = Design.of(corpus, options)
    report_parse_in_atlas(design.reference, design.corpora[design.reference].sentences)
    found = Placement(
        design.corpora[design.reference], Atlas.named(atlas), one_or_more(relatives), top
    )
    return made_from(found, design)
