"""Drawing samples from two corpora: from different sentences, under a length control."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from udshape.analysis.protocols import Protocol, length_window
from udshape.errors import UdshapeError
from udshape.formats.embeddings import read_embeddings
from udshape.formats.files import PathLike
from udshape.formats.reading import read_trees
from udshape.seeds import generator
from udshape.trees.forest import MAX_SENTENCE_WORDS, Forest

_N_STRATA = MAX_SENTENCE_WORDS + 1


class TooFewTrees(UdshapeError):
    pass


@dataclass(frozen=True)
class Pool:
    """What can be drawn from a corpus. `items` are trees or their vectors, by the metric."""

    name: str
    items: Forest | np.ndarray
    lengths: np.ndarray
    keys: np.ndarray
    model: str = ""
    stream: str = ""  # names its random streams, if not its own name

    @classmethod
    def of(cls, name: str, forest: Forest) -> Pool:
        return cls(name, forest, forest.lengths, forest.sentence_keys())

    @classmethod
    def of_trees(cls, path: PathLike) -> Pool:
        return cls.of(Path(path).stem, read_trees(path))

    @classmethod
    def of_embeddings(cls, path: PathLike) -> Pool:
        """The held-out trees of an embeddings file."""
        stored = read_embeddings(path)
        pool = cls(Path(path).stem, stored.vectors, stored.lengths, stored.keys, stored.model)
        return pool.subset(np.flatnonzero(stored.held_out))

    def __len__(self) -> int:
        return len(self.lengths)

    def subset(self, chosen: np.ndarray) -> Pool:
        return replace(
            self, items=self.items[chosen], lengths=self.lengths[chosen], keys=self.keys[chosen]
        )

    @property
    def forest(self) -> Forest:
        assert isinstance(self.items, Forest)
        return self.items

    def rng(self, seed: int, *use: object) -> np.random.Generator:
        return generator(seed, self.stream or self.name, *use)

    def eligible(self, lengths: str) -> np.ndarray:
        shortest, longest = length_window(lengths) or (1, MAX_SENTENCE_WORDS)
        return np.flatnonzero((self.lengths >= shortest) & (self.lengths <= longest))


class Sampler:
    """Samples of a reference and another corpus that share no sentence.

    Trees are drawn within strata: one for each length under `matched`, and otherwise just one.
    """

    def __init__(self, reference: Pool, other: Pool, protocol: Protocol) -> None:
        self._reference, self._other, self._protocol = reference, other, protocol
        self._all_reference = reference.eligible(protocol.lengths)
        all_other = other.eligible(protocol.lengths)

        # Each sentence that both have goes to one side, half of them to each.
        shared = np.intersect1d(reference.keys[self._all_reference], other.keys[all_other])
        shared = other.rng(protocol.seed, "shared").permutation(shared)
        to_reference, to_other = np.array_split(shared, 2)
        self.n_shared = len(shared)
        self._ours = self._all_reference[~np.isin(reference.keys[self._all_reference], to_other)]
        self._theirs = all_other[~np.isin(other.keys[all_other], to_reference)]

        self._two_sides = np.minimum(
            self._count(reference, self._ours), self._count(other, self._theirs)
        )
        # The floor takes a second sample of the reference.
        halves = self._count(reference, self._all_reference) // 2
        self._with_floor = np.minimum(self._two_sides, halves)
        self.sample_size = min(protocol.sample_size, int(self._with_floor.sum()))

    def require(self, sample_size: int) -> None:
        if self.sample_size < sample_size:
            reference, other = self._reference, self._other
            shared = f", {self.n_shared:,} of them in both" if self.n_shared else ""
            raise TooFewTrees(
                f"Too few trees: {reference.name} has {len(reference):,} and {other.name} has "
                f"{len(other):,}{shared}. With lengths={self._protocol.lengths} that gives samples "
                f"of {self.sample_size}, and {sample_size} are needed (twice from the reference)."
            )

    @property
    def share_kept(self) -> float:
        """The share of the smaller corpus that the length control leaves eligible."""
        pools = (self._reference, self._other)
        counts = (self._count(pool, pool.eligible(self._protocol.lengths)) for pool in pools)
        return float(np.minimum(*counts).sum() / min(map(len, pools)))

    def strata(self, pool: Pool, trees: np.ndarray) -> np.ndarray:
        return pool.lengths[trees] * (self._protocol.lengths == "matched")

    def trial(self, number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Samples of the reference, of the other corpus, and of the rest of the reference."""
        ours, theirs = self._pair(self._with_floor, self.sample_size, number)
        rest = np.setdiff1d(self._all_reference, ours, assume_unique=True)
        wanted = self._count(self._reference, ours)
        return ours, theirs, self._draw(self._reference, rest, wanted, "floor", number)

    def for_test(self, max_size: int) -> tuple[np.ndarray, np.ndarray]:
        """One sample of each corpus. With no floor to draw, more trees may be available."""
        return self._pair(self._two_sides, min(max_size, self._two_sides.sum()), "test")

    def _pair(
        self, capacity: np.ndarray, size: int, label: object
    ) -> tuple[np.ndarray, np.ndarray]:
        rng = self._other.rng(self._protocol.seed, "lengths", label)
        wanted = rng.multivariate_hypergeometric(capacity, size)
        return (
            self._draw(self._reference, self._ours, wanted, "reference", label),
            self._draw(self._other, self._theirs, wanted, "other", label),
        )

    def _count(self, pool: Pool, trees: np.ndarray) -> np.ndarray:
        return np.bincount(self.strata(pool, trees), minlength=_N_STRATA)

    def _draw(
        self, pool: Pool, trees: np.ndarray, wanted: np.ndarray, *label: object
    ) -> np.ndarray:
        """`wanted[s]` of the `trees` from each stratum s, in the order of the strata."""
        rng, strata = pool.rng(self._protocol.seed, *label), self.strata(pool, trees)
        return np.concatenate(
            [
                rng.choice(trees[strata == s], wanted[s], replace=False)
                for s in np.flatnonzero(wanted)
            ]
        )
