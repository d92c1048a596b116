"""The sentences that the page holds: a sample, which is on the map, and those that it cites."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from udshape.distances.projection import layout
from udshape.errors import UdshapeError
from udshape.progress import log
from udshape.report.concordances import sentence_records
from udshape.seeds import generator
from udshape.tasks.compare import ComparedPair
from udshape.tasks.matrix import Matrix
from udshape.wording import counted


class Sentences:
    """They are numbered as they are added. `points` has each place on the map once."""

    def __init__(self, matrix: Matrix, most: int) -> None:
        self._comparer, self._names = matrix.comparer, matrix.names
        self._corpora = matrix.comparer.design.corpora
        self._numbers: dict[tuple[str, int], int] = {}  # by corpus and tree
        self._trees: dict[str, dict[tuple[str, str, int], int]] = {}  # by id, path and line
        # For a corpus, each other one with the same sentences, and their places there or -1.
        self._versions: dict[str, dict[str, np.ndarray]] = {name: {} for name in self._names}
        for sides in (pair.contrast for pair in matrix.pairs if pair.contrast.aligned):
            a, b, shared = sides.first.corpus, sides.second.corpus, sides.shared
            self._versions[a.name][b.name] = _lookup(len(a.forest), shared.first, shared.second)
            self._versions[b.name][a.name] = _lookup(len(b.forest), shared.second, shared.first)
        self._place(self._sample(most))

    def _sample(self, most: int) -> dict[str, np.ndarray]:
        """Equally many of each corpus, and the same sentences of corpora that are paired."""
        options = self._comparer.options
        eligible = {name: self._corpora[name].eligible(options.lengths) for name in self._names}
        quota = _even_share([len(trees) for trees in eligible.values()], most)
        sample: dict[str, np.ndarray] = {}
        for number, (name, trees) in enumerate(eligible.items()):
            trees = generator(options.seed, "map", number).permutation(trees)
            wanted = np.zeros(len(trees), bool)
            for other, places in self._versions[name].items():
                wanted |= np.isin(places[trees], sample.get(other, []))
            sample[name] = np.sort(trees[np.argsort(~wanted, kind="stable")[:quota]])
        if not any(map(len, sample.values())):
            raise UdshapeError(f"No sentences to show with lengths={options.lengths}")
        return sample

    def _place(self, sample: Mapping[str, np.ndarray]) -> None:
        comparer, model = self._comparer, self._comparer.model
        is_embedded = comparer.metric.model and len(sample) > 1
        placed, clouds = [], []
        for name, trees in sample.items():
            forest = self._corpora[name].forest
            fits = forest.lengths[trees] <= model.max_words
            placed += np.array([self._add(name, tree) for tree in trees.tolist()])[fits].tolist()
            if is_embedded:
                clouds.append(np.asarray(comparer.corpora[name].items(trees[fits])))
            else:
                clouds.append(model.embed(forest[trees[fits]], comparer.threads))
        log.info(f"Placing {counted(len(placed), 'tree')} on the map")
        places = layout(np.concatenate(clouds), comparer.options.seed, quick=True).astype(float)
        distinct, point = np.unique(places, axis=0, return_inverse=True)
        self.points = distinct.round(3).tolist()
        self._point_of = dict(zip(placed, point.ravel().tolist(), strict=True))

    def _add(self, corpus: str, tree: int) -> int:
        return self._numbers.setdefault((corpus, tree), len(self._numbers))

    def cite(self, corpus: str, found: Mapping[str, Any]) -> int:
        """Hold the sentence with this `sentence_id`, `path` and `line`, in all its versions."""
        if corpus not in self._trees:
            forest = self._corpora[corpus].forest
            keys = zip(forest.ids, forest.paths, forest.lines.tolist(), strict=True)
            self._trees[corpus] = {key: tree for tree, key in enumerate(keys)}
        tree = self._trees[corpus][found["sentence_id"], found["path"], found["line"]]
        for other, places in self._versions[corpus].items():
            if places[tree] >= 0:
                self._add(other, int(places[tree]))
        return self._add(corpus, tree)

    def versions(self, pair: ComparedPair) -> list[tuple[int, int]]:
        """The numbers of the reference's and the other version, of each sentence held in both."""
        if not pair.contrast.aligned:
            return []
        a, b = pair.contrast.names
        return [
            (self._numbers[a, ours], self._numbers[b, theirs])
            for ours, theirs in enumerate(self._versions[a][b].tolist())
            if (a, ours) in self._numbers and (b, theirs) in self._numbers
        ]

    def records(self, comments: Sequence[str], *, in_context: bool) -> list[dict[str, Any]]:
        """Each has its `tree` as that was measured, with words and labels joined by tabs."""
        records = sentence_records(
            self._comparer.design, list(self._numbers), comments, in_context=in_context
        )
        for corpus, name in enumerate(self._names):
            held = {tree: n for (source, tree), n in self._numbers.items() if source == name}
            forest = self._corpora[name].forest[list(held)]
            columns = forest.words, forest.tags, forest.relations, forest.to_lists()
            for number, *cells in zip(held.values(), *columns, strict=True):
                tree = dict(zip(("words", "tags", "relations", "heads"), cells, strict=True))
                point = self._point_of.get(number)
                records[number] |= {"corpus": corpus, "point": point, "tree": tree}
        return records


def _lookup(size: int, places: np.ndarray, values: np.ndarray) -> np.ndarray:
    table = np.full(size, -1)
    table[places] = values
    return table


def _even_share(sizes: list[int], total: int) -> int:
    """The most that each corpus may give, where small ones leave their room to the others."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - done)):
            return max(share, 1)
        total -= size
    return max(sizes)
