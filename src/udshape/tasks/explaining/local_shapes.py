"""The local shapes that one corpus uses more or less often than another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter

import numpy as np

from udshape.corpora.contrasts import Contrast, Side
from udshape.corpora.layout import Layout
from udshape.stats.rates import Comparison, compare
from udshape.tasks.explaining.examples import preference
from udshape.tasks.explaining.findings import per_word
from udshape.trees.forest import Forest
from udshape.trees.heads import MAX_SENTENCE_WORDS, head_places
from udshape.trees.punctuation import is_punctuation
from udshape.trees.sums import Cells, Sums
from udshape.wording import SIGNIFICANCE

_N_EXAMPLES = 2
_COUNTED = ("dependents", "phrases")
_SHAPE_CODES = (len(_COUNTED), MAX_SENTENCE_WORDS, MAX_SENTENCE_WORDS)


@dataclass(frozen=True)
class Shape:
    """A head with so many dependents, or phrases, before and after it. Rates are per 100 words.

    `effect` is Cohen's h, positive where the other corpus has more, and `z` is the signed root of
    its F. In `examples`, from the corpus that has more, the head is in [brackets].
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


def _codes(forest: Forest) -> np.ndarray:
    """2 x words: each word's shape by all its dependents, and by its phrases alone."""
    head, word = head_places(forest.heads, forest.offsets), np.arange(len(forest.heads))
    is_dependent = head != word
    is_phrase = np.bincount(head[is_dependent], minlength=len(word)) > 0
    codes = []
    for number, counted in enumerate((is_dependent, is_dependent & is_phrase)):
        before = np.bincount(head[counted & (word < head)], minlength=len(word))
        after = np.bincount(head[counted & (word > head)], minlength=len(word))
        codes.append(np.ravel_multi_index((number, before, after), _SHAPE_CODES))
    return np.array(codes)


def _cells(part: Forest, trees: slice, units: np.ndarray) -> Cells:
    is_word = ~is_punctuation(part)
    rows = np.tile(np.repeat(units[trees], part.lengths)[is_word], len(_COUNTED))
    return Cells.of(rows, _codes(part)[:, is_word].ravel())


def _examples(side: Side, shapes: Sequence[int]) -> dict[int, list[str]]:
    """For each shape a few different sentences, the best first."""

    def of_part(part: Forest, place: slice) -> list[dict[str, tuple[int, int, str]]]:
        codes, merits, found = _codes(part), preference(part.lengths), []
        for shape in shapes:
            words, best = np.nonzero(codes == shape)[1], dict[str, tuple[int, int, str]]()
            trees = np.searchsorted(part.offsets, words, "right") - 1
            for n in np.lexsort((ranks[place][trees], merits[trees])):
                tree = trees[n]
                marked = part.text(tree, words[n] - part.offsets[tree])
                best.setdefault(part.text(tree), (merits[tree], ranks[place][tree], marked))
                if len(best) == _N_EXAMPLES:
                    break
            found.append(best)
        return found

    ranks = np.argsort(side.trees)  # of equally good sentences, the first in the side's own order
    parts, examples = side.as_read().sentences().map(of_part) if shapes else (), {}
    for shape, found in zip(shapes, zip(*parts, strict=True), strict=True):
        best: dict[str, str] = {}
        for text, (*_, marked) in sorted(
            (i for each in found for i in each.items()), key=itemgetter(1)
        ):
            best.setdefault(text, marked)
        examples[shape] = list(best.values())[:_N_EXAMPLES]
    return examples


def _describe(counts: str, before: int, after: int) -> str:
    if not before + after:
        return "a leaf"
    noun = counts.removesuffix("s") if (before or after) == 1 else counts
    if not before:
        return f"{after} {noun} after, none before"
    return f"{before} {noun} before, {after or 'none'} after"


def compared_shapes(contrast: Contrast, seed: int) -> tuple[Layout, np.ndarray, Comparison]:
    layout = Layout.of_contrast(contrast)
    bundled = layout.bundled()
    sums, n_before = Sums(len(bundled.groups)), 0
    for side in map(Side.as_read, bundled.sides):
        for cells in side.sentences().map(partial(_cells, units=n_before + side.units), "Shapes"):
            sums.add(cells)
        n_before += side.n_units
    table, codes = sums.table()
    found = compare(
        per_word(bundled, table),
        bundled.groups == 1,
        bundled.strata,
        paired=layout.paired,
        seed=seed,
    )
    return layout, codes.astype(np.int64), found


def local_shapes(contrast: Contrast, seed: int = 0) -> list[Shape]:
    """The shapes whose rates differ significantly, the largest effect first.

    Phrases are dependents with dependents of their own. Counting only them shows the order of
    a clause, which function words otherwise hide.
    """
    layout, codes, found = compared_shapes(contrast, seed)
    differs, is_more = (
        found.test.q_value < SIGNIFICANCE,
        found.other.rate.clip(max=1) > found.reference.rate.clip(max=1),
    )
    examples = _examples(layout.sides[0], codes[differs & ~is_more].tolist())
    examples |= _examples(layout.sides[1], codes[differs & is_more].tolist())
    shapes = []
    for column in np.flatnonzero(differs):
        counted, before, after = map(int, np.unravel_index(codes[column], _SHAPE_CODES))
        counts = _COUNTED[counted]
        if counts == "phrases" and not before + after:
            continue
        p, q = (min(float(side.rate[column]), 1) for side in (found.reference, found.other))
        shapes.append(
            Shape(
                description=_describe(counts, before, after),
                counts=counts,
                before=before,
                after=after,
                reference_rate=100 * p,
                rate=100 * q,
                effect=float(2 * (np.arcsin(q**0.5) - np.arcsin(p**0.5))),
                z=float(np.sign(q - p) * np.sqrt(found.test.statistic[column])),
                examples=examples[codes[column]],
            )
        )
    return sorted(shapes, key=lambda shape: -abs(shape.effect))
