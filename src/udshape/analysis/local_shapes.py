"""The local shapes that one corpus uses more or less often than another."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from udshape.trees.features import AFTER, ARITY, BEFORE, POSITION, SIDE, head_rows, node_features
from udshape.trees.forest import MAX_SENTENCE_WORDS, Forest

MIN_Z = 3.0  # dozens of shapes are tried, so 2 would let chance through
_N_EXAMPLES = 2
_SHORTEST_EXAMPLE = 6


@dataclass(frozen=True)
class Shape:
    """A head with so many dependents, or phrases, before and after it. Rates are per 100 words.

    `effect` is Cohen's h, positive where the other corpus has more. In `examples`, from the
    corpus that has more, the head is in [brackets].
    """

    description: str
    counts: str
    before: int
    after: int
    reference_rate: float
    rate: float
    effect: float
    z: float
    examples: list[str]


class _Uses(NamedTuple):
    """For each word of a forest: its tree, its place there, and its shape as a number."""

    forest: Forest
    tree: np.ndarray
    position: np.ndarray
    code: np.ndarray

    @classmethod
    def of(cls, forest: Forest, counts: str) -> "_Uses":
        features = node_features(forest)
        counted = features[:, ARITY] >= (counts == "phrases")
        before, after = (
            np.bincount(
                head_rows(features)[counted & (features[:, SIDE] == side)], minlength=len(features)
            )
            for side in (BEFORE, AFTER)
        )
        tree = np.repeat(np.arange(len(forest)), forest.lengths)
        return cls(forest, tree, features[:, POSITION], before * MAX_SENTENCE_WORDS + after)

    def rate(self, code: int) -> tuple[float, float]:
        """The share of words, and its variance with sentences, not words, as independent units."""
        a_tree = np.bincount(self.tree[self.code == code], minlength=len(self.forest))
        rate = a_tree.sum() / len(self.code)
        return float(rate), float(
            ((a_tree - rate * self.forest.lengths) ** 2).sum() / len(self.code) ** 2
        )

    def examples(self, code: int) -> list[str]:
        rows = np.flatnonzero(self.code == code)
        lengths = self.forest.lengths[self.tree[rows]]
        found: dict[str, str] = {}
        for row in rows[np.lexsort((lengths, lengths < _SHORTEST_EXAMPLE))]:
            text = self.forest.text(self.tree[row], mark=self.position[row])
            found.setdefault(self.forest.text(self.tree[row]), text)
            if len(found) == _N_EXAMPLES:
                break
        return list(found.values())


def _describe(counts: str, before: int, after: int) -> str:
    if not before + after:
        return "a leaf"
    noun = counts[:-1] if (before or after) == 1 else counts
    if not before:
        return f"{after} {noun} after, none before"
    return f"{before} {noun} before, {after or 'none'} after"


def local_shapes(reference: Forest, other: Forest) -> list[Shape]:
    """The shapes whose rates clearly differ, the largest effect first.

    Phrases are dependents with dependents of their own. Counting only them shows the order of
    a clause, which function words otherwise hide.
    """
    shapes = []
    for counts in ("dependents", "phrases"):
        ours, theirs = _Uses.of(reference, counts), _Uses.of(other, counts)
        for code in np.union1d(ours.code, theirs.code).tolist():
            (p, p_variance), (q, q_variance) = ours.rate(code), theirs.rate(code)
            z = (q - p) / max((p_variance + q_variance) ** 0.5, 1e-9)
            if abs(z) >= MIN_Z and (code or counts == "dependents"):
                before, after = divmod(code, MAX_SENTENCE_WORDS)
                effect = float(2 * (np.arcsin(q**0.5) - np.arcsin(p**0.5)))
                examples = (theirs if q > p else ours).examples(code)
                description = _describe(counts, before, after)
                shapes.append(
                    Shape(description, counts, before, after, 100 * p, 100 * q, effect, z, examples)
                )
    return sorted(shapes, key=lambda shape: -abs(shape.effect))
