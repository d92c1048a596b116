"""Counts and lengths of a corpus, without holding it in memory."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from udshape.formats.files import PathLike
from udshape.formats.reading import stream
from udshape.trees.forest import MAX_SENTENCE_WORDS, Forest, Rejected


@dataclass(frozen=True)
class Inspection:
    trees_by_length: np.ndarray
    rejected: list[Rejected]

    @classmethod
    def of(cls, chunks: Iterable[Forest]) -> "Inspection":
        counts, rejected = np.zeros(MAX_SENTENCE_WORDS + 1, np.int64), []
        for chunk in chunks:
            counts += np.bincount(chunk.lengths, minlength=len(counts))
            rejected += chunk.rejected
        return cls(counts, rejected)

    def __str__(self) -> str:
        lengths = np.repeat(np.arange(len(self.trees_by_length)), self.trees_by_length)
        lines = [
            f"trees: {len(lengths):,}, words: {lengths.sum():,}, rejected: {len(self.rejected):,}"
        ]
        if len(lengths):
            lines.append(
                f"length: shortest {lengths[0]}, median {np.median(lengths):g}, "
                f"mean {lengths.mean():.1f}, longest {lengths[-1]}"
            )
        return "\n".join(f"  {line}" for line in [*lines, *self.rejected])


def length_counts(paths: Iterable[PathLike]) -> pd.DataFrame:
    counts = Inspection.of(stream(paths)).trees_by_length
    return pd.DataFrame({"length": np.flatnonzero(counts), "sentences": counts[counts > 0]})
