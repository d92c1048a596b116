"""The page's answer in plain words, and the method that each of its parts really used."""

from collections.abc import Sequence
from typing import Any

from udshape.analysis.comparing import conclusions
from udshape.analysis.comparing.comparison import Comparison
from udshape.analysis.comparing.corpora import Corpora
from udshape.analysis.comparing.options import Options
from udshape.analysis.inference.metrics import Metric
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.analysis.samples.sides import Sides
from udshape.report.pairs import Pairs
from udshape.wording import counted, listed, probability, rate


def title(names: Sequence[str]) -> str:
    return f"Syntax of {listed(names) if len(names) <= 3 else f'{len(names)} corpora'}"


def answer(pairs: Pairs, finding: dict[str, Any] | None) -> list[str]:
    """`finding` is the first pair's most telling construction."""
    rows = pairs.rows
    if not rows:
        return ["With one corpus there is nothing to compare. Its sentences can be searched here."]
    if len(rows) == 1:
        return [rows[0].conclusion, *([_finding(rows[0], finding)] if finding else [])]
    n_differing = sum(q_value < SIGNIFICANCE for q_value in pairs.q_values)
    shown = (
        f"{n_differing:,} of {counted(len(rows), 'pair')} of corpora "
        f"{'is' if n_differing == 1 else 'are'} shown to differ, at a false discovery rate under "
        f"{SIGNIFICANCE:.0%}."
    )
    if not n_differing:
        return [shown]
    nearest, *_, farthest = sorted(rows, key=lambda row: row.excess)
    return [
        shown,
        f"The most alike are {nearest.reference} and {nearest.corpus}, and the least alike are "
        f"{farthest.reference} and {farthest.corpus}.",
    ]


def _finding(row: Comparison, found: dict[str, Any]) -> str:
    return (
        f"The most telling construction is {found['description']}: {rate(found['rate'])} per 100 "
        f"words in {row.corpus}, and {rate(found['reference_rate'])} in {row.reference}."
    )


def pair_notes(pairs: Pairs, row: Comparison, q_value: float) -> list[str]:
    found = [row.label_note, *row.notes()]
    if row.differs and q_value >= SIGNIFICANCE:
        found.append(
            f"Among {len(pairs.rows):,} pairs, a p like this may be chance: "
            f"q {probability(q_value, '= ')}."
        )
    might_be_length = row.differs and not row.paired and row.lengths != "matched"
    if might_be_length and not pairs.is_checked((row.reference, row.corpus)):
        found.append(
            f"With so many pairs, only those with {pairs.names[0]} are checked for an effect of "
            "sentence length, and for unusual sentences."
        )
    return list(filter(None, found))


def methods(corpora: Corpora, pairs: Pairs) -> dict[str, str]:
    """For the parts that belong to no one pair."""
    options = corpora.options
    window = "all" if options.lengths == "matched" else options.lengths
    found = {
        "measures": f"No metric is used. {_control('all', options)}",
        "map": (
            f"Placed by t-SNE, from the vectors that the model {corpora.model.hash} gives the "
            f"trees' shapes. Words and labels play no part. {_control(window, options)}"
        ),
    }
    if pairs.rows:
        metric = _metric(corpora.metric, pairs.rows[0].model)
        found["pairs"] = f"{metric} {_control(options.lengths, options)}"
    return found


def pair_methods(corpora: Corpora, row: Comparison, sides: Sides) -> dict[str, str]:
    """`sides` has the sentences that the length control leaves."""
    options, metric = corpora.options, corpora.metric
    is_moot = row.paired and row.lengths == "matched"
    control = _control("all, as pairs match already" if is_moot else row.lengths, options)
    units = conclusions.units_of(row.unit, row.reference_units, row.units, row.paired)
    counts = f"{len(sides.reference):,} and {counted(len(sides.other), 'sentence')}"
    samples = f"samples of {row.sample_size:,} sentences" if metric.draws_samples else counts
    return {
        "distance": f"{_metric(metric, row.model)} {control} From {samples}, in {units}.",
        "counts": f"No metric is used. {control} Counted in {counts}.",
        "outliers": f"{_metric(metric.between_trees, row.model)} {control}",
        "attachment": (
            f"No metric is used. Lengths: {'all' if is_moot else row.lengths}. Punctuation kept. "
            f"Every word counts, with {row.reference} as gold."
        ),
    }


def _metric(metric: Metric, model: str) -> str:
    by_model = f" (model {model})" if metric.model else ""
    return f"Metric: {metric.name}{by_model}, which {metric.description}."


def _control(lengths: str, options: Options) -> str:
    return f"Lengths: {lengths}. Punctuation {'dropped' if options.drop_punctuation else 'kept'}."
