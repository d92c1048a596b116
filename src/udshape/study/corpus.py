"""A corpus inside a study: its trees, and the order that splits them.

Ranks below `holdout` are set aside first, the next K are trained on, and the rest are held
out too. So one stored order serves every K. A reparsed sentence keeps the rank of its gold
tree, so all parses of a sentence fall on the same side.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, name_of, sha256
from udshape.formats.parquet import read_ranks, write_parquet
from udshape.formats.reading import read_trees
from udshape.progress import report_skipped
from udshape.seeds import generator
from udshape.study.runs import Run
from udshape.trees.documents import with_short_paths
from udshape.trees.forest import Forest
from udshape.trees.groups import short_names


@dataclass(frozen=True)
class StoredCorpus:
    name: str
    forest: Forest
    ranks: np.ndarray

    @classmethod
    def load(cls, path: PathLike) -> StoredCorpus:
        return cls(Path(path).stem, read_trees(path), read_ranks(path))

    def is_trained(self, run: Run) -> np.ndarray:
        """For each tree, whether its sentence is among those trained on, in any parse."""
        if self.name not in (*run.train_on, *run.same_sentences):
            return np.zeros(len(self.ranks), dtype=bool)
        n_trained = 2 * run.K if run.halves else run.K
        return (self.ranks >= run.holdout) & (self.ranks < run.holdout + n_trained)

    def held_out(self, run: Run) -> Forest:
        return self.forest[~self.is_trained(run)]


def store_corpus(
    path: PathLike,
    forest: Forest,
    *,
    seed: int,
    max_words: int,
    inputs: Iterable[PathLike] = (),
    ranks: np.ndarray | None = None,
    comments: Iterable[str] | None = None,
    **notes: Any,
) -> None:
    """Store the trees of up to `max_words` words, with a record of what was left out.

    The corpus takes its name from `path`. A study's results are passed on, so files have short
    names, and of a user's own comments only the `comments` named are kept.
    """
    name, kept = Path(path).stem, forest.up_to(max_words)
    report_skipped(name, forest.rejected, len(forest) - len(kept), max_words)
    if not len(kept):
        raise UdshapeError(f"{name} has no trees of up to {max_words} words")
    if ranks is None:
        ranks = generator(seed, "split", name).permutation(len(kept))
    files = {name_of(file): file for file in inputs}
    notes |= {"read": len(forest) + len(forest.rejected), "too_long": len(forest) - len(kept)}
    notes |= {
        "trees": len(kept),
        "inputs": {short: sha256(files[path]) for path, short in short_names(files).items()},
    }
    [kept] = with_short_paths(
        {name: kept if comments is None else kept.with_comments(comments)}
    ).values()
    write_parquet(path, kept, ranks=ranks, notes=notes)


def classes_of(corpora: Iterable[StoredCorpus], run: Run, *, trained: bool) -> dict[str, Forest]:
    """For each class of a run, the trees that it trains on or the trees that it holds out."""
    classes = {}
    for corpus in corpora:
        is_trained = corpus.is_trained(run)
        if not is_trained.any():
            raise UdshapeError(
                f"{corpus.name} has {len(corpus.forest):,} trees, and holdout sets "
                f"{run.holdout:,} aside, so none are left to train on. Lower holdout."
            )
        chosen = is_trained if trained else ~is_trained
        if run.halves:
            for parity, half in enumerate("AB"):
                in_half = corpus.ranks % 2 == parity
                classes[f"{corpus.name} {half}"] = corpus.forest[chosen & in_half]
        else:
            classes[corpus.name] = corpus.forest[chosen]
    return classes
