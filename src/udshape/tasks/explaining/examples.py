"""Where constructions occur, with their words marked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from udshape.trees.construction_counts import Inventory, Occurrences
from udshape.trees.forest import Forest

_SHORTEST_EXAMPLE = 6  # words; shorter sentences are mostly fragments
_PARTS_AT_A_TIME = 8

Example = dict[str, Any]
Case = tuple[int, list[int]]  # a tree, and some of its words, from 1


def preference(lengths: np.ndarray) -> np.ndarray:
    """Lower for better examples: short sentences, but whole ones."""
    return np.where(lengths < _SHORTEST_EXAMPLE, 30 - lengths, lengths)


def example(forest: Forest, corpus: str, tree: int, words: Sequence[int]) -> Example:
    """`words` count from 1, as in CoNLL-U."""
    return {
        "corpus": corpus,
        "sentence_id": forest.ids[tree],
        "words": list(words),
        "path": forest.paths[tree],
        "line": int(forest.lines[tree]),
        "text": forest.text(tree, [word - 1 for word in words]),
    }


def cited(examples: list[Example]) -> str:
    """For one cell of a table."""
    return " | ".join(
        f"{e['corpus']}, {e['sentence_id']}, words {' '.join(map(str, e['words']))}: {e['text']}"
        for e in examples
    )


def find_examples(
    inventory: Inventory, keys: np.ndarray, in_other: np.ndarray, *, every: bool = False
) -> dict[int, list[Case]]:
    """For each of `keys`, the best case in each of the two corpora, or `every` one."""
    lengths = inventory.sentences.lengths

    def best(found: Occurrences) -> np.ndarray:
        """A column for each occurrence that is kept. Of equally good ones that is the first."""
        numbers, distinct = pd.factorize(found.keys)
        kept = np.flatnonzero(pd.Index(distinct).isin(keys)[numbers])
        if not every:
            trees = found.trees[kept]
            groups = 2 * numbers[kept] + in_other[trees]
            least = np.full(2 * len(distinct), none := np.iinfo(np.int64).max)
            merits = preference(lengths[trees]).astype(np.int64) * len(numbers) + kept
            np.minimum.at(least, groups, merits)
            kept = least[least < none] % max(len(numbers), 1)
        return np.array([column[kept] for column in found])

    parts = [np.zeros((len(Occurrences._fields), 0), np.int64)]
    for part in inventory.summaries(best) if len(keys) else ():
        parts.append(part)
        if not every and len(parts) > _PARTS_AT_A_TIME:
            parts = [best(Occurrences(*np.hstack(parts)))]
    rows = best(Occurrences(*np.hstack(parts)))
    key, tree, *words = rows[:, np.lexsort((rows[1], in_other[rows[1]]))].tolist()
    examples: dict[int, list[Case]] = {key: [] for key in keys.tolist()}
    for number, place, *marked in zip(key, tree, *words, strict=True):
        examples[number].append((place, sorted(set(marked))))
    return examples
