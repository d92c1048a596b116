"""A corpus's nearest treebanks, what makes them so, and what is odd about it."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from udshape.analysis.atlas.counts import Atlas, main_edges
from udshape.analysis.atlas.distances import distances
from udshape.analysis.comparing.conclusions import BLOCKS_NOTE
from udshape.analysis.explaining.notation import description, grew, pattern
from udshape.analysis.inference.divergence import contributions
from udshape.analysis.samples.prepared import Prepared
from udshape.errors import UdshapeError, unknown
from udshape.trees.construction_counts import PAIR, Construction, Edge, Inventory, unpacked
from udshape.trees.heads import head_places
from udshape.wording import counted, figure, listed

N_EXPLAINED, N_REASONS, N_RELATIVES, N_EXAMPLES = 3, 5, 5, 3
_LEAST_PUNCTUATION = 0.005  # of the dependencies
_ALMOST_NEVER, _TIMES_MORE, _FEWEST_USES, _FEW_TREEBANKS = 1e-4, 10, 3, 0.02
_ABOUT = ["treebank", "language", "family", "genus"]


class Placement:
    def __init__(self, corpus: Prepared, atlas: Atlas, relatives: Collection[str] = ()) -> None:
        """`relatives` are treebanks, languages, genera or families; unless given, the nearest."""
        self.name, self._forest, own = corpus.name, corpus.whole, Atlas.of_corpus(corpus)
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
        self._relatives = self._named(relatives) if relatives else self.others[:N_RELATIVES]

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
        table = table.assign(sentences=self.atlas.treebanks.sentences, same_text=self.is_itself)
        first, own = self.others[0], self._own.treebanks.iloc[0]
        itself = np.flatnonzero(self.is_itself)
        conclusion = (
            f"{self.name} is in the atlas: it shares sentences with {self._names(itself)}. "
            * bool(len(itself))
            + f"The nearest {'other ' * bool(len(itself))}treebank to {self.name} is "
            f"{table.treebank[first]}, at {figure(distance[first])} bits ({figure(low[first])} to "
            f"{figure(high[first])}, from {counted(int(own.units), own.unit)})."
        )
        if len(rivals := self.others[1:][low[self.others[1:]] <= distance[first]]):
            conclusion += f" {self._names(rivals)} may be as near."
        notes = [f"{self.name} has no punctuation, so that of the treebanks is left out too."]
        notes = notes * (not self._is_punctuated) + [BLOCKS_NOTE] * (own.unit == "block")
        table.attrs = {"conclusion": conclusion, "notes": notes}
        return table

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
    def reasons(self) -> pd.DataFrame:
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
        table.attrs["conclusion"] = (
            f"What brings the nearest treebanks close to {self.name}, and what keeps them apart. "
            "Rates are per 100 dependencies."
        )
        return table

    @cached_property
    def oddities(self) -> pd.DataFrame:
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
        table.attrs["conclusion"] = (
            f"{self.name} has {counted(len(odd), 'construction')} that its relatives "
            f"({self._names(self._relatives)}) or the whole atlas almost never use."
        )
        return table

    def _examples(self, edges: list[Edge]) -> pd.DataFrame:
        """The shortest sentences, by the place of their edge in `edges`."""
        forest = self._forest.with_columns(deprel=self._forest.relation_labels.without_subtypes())
        inventory, words = Inventory(forest, size=2), defaultdict(list)
        place = {edge: number for number, edge in enumerate(edges)}
        for found in inventory.occurrences():
            places = np.array([place.get(edge, -1) for edge in inventory.edges] or [-1])
            places = places[unpacked(found.keys)[1]]
            for n in np.flatnonzero(places >= 0):
                words[places[n]].append((forest.lengths[found.trees[n]], found.first[n]))
        heads, trees, rows = head_places(forest.heads, forest.offsets), forest.tree_of_word(), []
        for number, uses in words.items():
            for _, word in sorted(uses)[:N_EXAMPLES]:
                tree = trees[word]
                text = forest.text(tree, np.array([word, heads[word]]) - forest.offsets[tree])
                rows.append(
                    (number, forest.ids[tree], forest.paths[tree], forest.lines[tree], text)
                )
        columns = ["number", "sentence_id", "path", "line", "sentence"]
        return pd.DataFrame(rows, columns=columns).set_index("number")
