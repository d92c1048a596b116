"""The page's answer in plain words, and the method that each of its parts really used."""

from collections.abc import Sequence
from typing import Any

from udshape.corpora.options import Options
from udshape.report.ranking import Ranking
from udshape.tasks.compare import SMALL_P, ComparedPair
from udshape.tasks.matrix import Matrix
from udshape.wording import SIGNIFICANCE, counted, listed, rate


def subject(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= 3 else f"{len(names)} corpora"


def summary(matrix: Matrix, finding: dict[str, Any] | None) -> list[str]:
    """Its paragraphs. `finding` is the first pair's most telling construction."""
    pairs = matrix.pairs
    if not pairs:
        [(name, corpus)] = matrix.comparer.design.corpora.items()
        sizes = counted(len(corpus.whole), "sentence"), counted(len(corpus.whole.heads), "word")
        return [f"{name} has {listed(sizes)}. With one corpus there is nothing to compare."]
    if len(pairs) == 1:
        said = [pairs[0].conclusion, _finding(pairs[0], finding) if finding else ""]
        return [" ".join(said).strip()]
    return [Ranking(matrix).conclusion, f"{matrix.conclusion} {_of_all_pairs(matrix)}".strip()]


def _of_all_pairs(matrix: Matrix) -> str:
    """Which are most and least alike or, if none differs, whether the units were too few."""
    pairs = matrix.pairs
    if any(pair.differs for pair in pairs):
        nearest, *_, farthest = sorted(pairs, key=lambda pair: pair.excess)
        return (
            f"The most alike are {nearest.reference} and {nearest.corpus}, and the least alike are "
            f"{farthest.reference} and {farthest.corpus}."
        )
    n_small, unit = sum(pair.smallest_p >= SMALL_P for pair in pairs), pairs[0].unit
    if not n_small:
        return ""
    sizes = [size for pair in pairs for size in (pair.reference_units, pair.units)]
    span = f"{min(sizes):,} to {max(sizes):,}" if min(sizes) < max(sizes) else f"{sizes[0]:,}"
    which = "every pair" if n_small == len(pairs) else counted(n_small, "pair")
    return f"The corpora have {span} {unit}s each, and in {which} that is too few for a small p."


def _finding(row: ComparedPair, found: dict[str, Any]) -> str:
    return (
        f"The most telling construction is {found['description']}: {rate(found['rate'])} per 100 "
        f"words in {row.corpus}, and {rate(found['reference_rate'])} in {row.reference}."
    )


def pair_notes(matrix: Matrix, row: ComparedPair) -> list[str]:
    found = [row.label_note, *row.notes]
    if row.p_value < SIGNIFICANCE and not row.differs:
        found.append(
            f"Its p is small, but among {len(matrix.pairs):,} pairs some will have such a p by "
            "chance. So q decides."
        )
    might_be_length = row.differs and not row.paired and row.lengths != "matched"
    if might_be_length and not matrix.is_checked((row.reference, row.corpus)):
        found.append(
            f"With so many pairs, only those with {matrix.names[0]} are checked for an effect of "
            "sentence length, and for unusual sentences."
        )
    return list(filter(None, found))


def methods(matrix: Matrix) -> dict[str, str]:
    """For the parts that belong to no one pair."""
    comparer, options = matrix.comparer, matrix.comparer.options
    window = "all" if options.lengths == "matched" else options.lengths
    found = {
        "measures": f"No metric is used. {_control('all', options)}",
        "map": (
            f"Placed by t-SNE, from the vectors that the model {comparer.model.hash} gives the "
            f"trees' shapes. Words and labels play no part. {_control(window, options)}"
        ),
    }
    if matrix.pairs:
        metric = comparer.metric.said(matrix.pairs[0].model)
        found["pairs"] = f"{metric} {_control(options.lengths, options)}"
    return found


def pair_methods(matrix: Matrix, row: ComparedPair) -> dict[str, str]:
    options, metric = matrix.comparer.options, matrix.comparer.metric
    is_moot = row.paired and row.lengths == "matched"
    control = _control("all, as pairs match already" if is_moot else row.lengths, options)
    units = row.contrast.units_said
    sides = row.explanation.contrast  # what the length control leaves
    counts = f"{len(sides.reference):,} and {counted(len(sides.other), 'sentence')}"
    samples = f"samples of {row.sample_size:,} sentences" if metric.draws_samples else counts
    return {
        "distance": f"{metric.said(row.model)} {control} From {samples}, in {units}.",
        "counts": f"No metric is used. {control} Counted in {counts}.",
        "outliers": f"{metric.between_trees.said(row.model)} {control}",
        "attachment": (
            f"No metric is used. Lengths: {'all' if is_moot else row.lengths}. Punctuation kept. "
            f"Every word counts, with {row.reference} as gold."
        ),
    }


def _control(lengths: str, options: Options) -> str:
    return f"Lengths: {lengths}. Punctuation {'dropped' if options.drop_punctuation else 'kept'}."
