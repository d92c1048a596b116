"""The sentences that were read but not compared, and why."""

from typing import NamedTuple

from udshape.corpora.design import Design
from udshape.tasks.matrix import Matrix
from udshape.trees.sentences import Sentences

_MOST_NAMED = 50  # sentences of one file or folder


class Skipped(NamedTuple):
    source: str
    sentences: int
    reason: str
    place: str = ""


def no_trees(name: str, forest: Sentences) -> list[Skipped]:
    named, rest = forest.rejected[:_MOST_NAMED], forest.rejected[_MOST_NAMED:]
    return [
        *(Skipped(name, 1, f"No tree: {r.reason}", f"{r.path}, line {r.line}") for r in named),
        Skipped(name, len(rest), "No trees either; udshape inspect lists them all"),
    ]


def on_reading(design: Design) -> list[Skipped]:
    """Between the files and the corpora or groups that were made of them."""
    # The name of a folder that only holds the groups tells nothing apart.
    [first, *others] = names = list(inputs := design.filtered)
    if design.are_groups and not others and first not in inputs[first].paths[0]:
        names = ["The input"]
    skipped = [row for each in zip(names, inputs.values(), strict=True) for row in no_trees(*each)]
    ungrouped = sum(map(len, inputs.values())) - sum(design.sizes.values())
    return [*skipped, Skipped(", ".join(names), ungrouped, "In no group of --by")]


def on_comparing(matrix: Matrix) -> list[Skipped]:
    comparer, kept, skipped = matrix.comparer, matrix.names, []
    lengths = comparer.options.lengths
    for name, size in comparer.design.sizes.items():
        if name not in kept:
            skipped.append(Skipped(name, size, "The group has too few sentences to compare"))
            continue
        # One corpus is compared with nothing, so it need not be embedded whole.
        corpus = (comparer if len(kept) > 1 else comparer.design).corpora[name]
        outside = len(corpus) - len(corpus.eligible(lengths))
        n_learned = (
            int(comparer.learned[name].sum()) if name in comparer.learned and len(kept) > 1 else 0
        )
        if too_long := size - len(corpus) - n_learned:
            reason = f"Over {comparer.model.max_words} words, the most that the model takes"
            skipped.append(Skipped(name, too_long, reason))
        skipped.append(Skipped(name, n_learned, "The model was trained on their shapes"))
        skipped.append(Skipped(name, corpus.n_copies, "Copies, which are not counted again"))
        skipped.append(Skipped(name, outside, f"Outside the window of {lengths} words"))
    return skipped
