"""What `compare` and `matrix` say of their figures, and the paragraph for a methods section."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from udshape.corpora.blocks import N_BLOCKS
from udshape.corpora.contrasts import Contrast, bundle_size
from udshape.corpora.layout import Layout
from udshape.corpora.options import Options
from udshape.stats.intervals import q_values
from udshape.tasks.comparing.divergence import SPLITS_FOR_FLOOR
from udshape.tasks.comparing.measuring import Comparer, Measurement
from udshape.tasks.comparing.metrics import Metric
from udshape.tasks.methods import BUNDLES_SAID, PROGRAM, data_said
from udshape.wording import SIGNIFICANCE, counted, figure, interval, listed, probability

Q_VALUES = "q is the false discovery rate of Benjamini and Hochberg (1995) over all the rows."
_TREE_EDITS = "the tree edit distance (Zhang and Shasha 1989)"
_BETWEEN_TREES = {
    "embedding": "the Euclidean distance between embeddings of the trees' shapes",
    "ted-embedding": "the Euclidean distance between embeddings that mimic tree edit distance",
    "ted": f"{_TREE_EDITS} between shapes",
    "ted-relations": f"{_TREE_EDITS}, with relations as labels",
    "ted-tags": f"{_TREE_EDITS}, with tags as labels",
    "kernel": "the distance of the subset tree kernel (Collins and Duffy 2001)",
    "pq-gram": "the pq-gram distance (Augsten, Böhlen and Gamper 2005)",
}


def too_few(measured: Sequence[Measurement]) -> str:
    """Nothing, unless even the least p of every row would have shown no difference."""
    least = np.array([each.smallest_p for each in measured])
    if q_values(least).min() < SIGNIFICANCE:
        return ""
    units, contrast = f"{measured[0].unit}s", measured[0].contrast
    needed = f"Four {units} a side are needed"
    if all(each.paired for each in measured):
        needed = f"Six {units} that differ between the versions are needed"
    elif contrast.controlled:
        needed += ", with the same values of the control"
    if least.min() < SIGNIFICANCE:
        needed += f", in more of the {len(measured):,} comparisons"
    return f"No result could have been significant. {needed}."


def control_note(contrast: Contrast, options: Options) -> str:
    keys, corpora = listed(options.control or []), [side.corpus for side in contrast.both]
    if not contrast.controlled:
        return f"Pairs hold everything fixed, so {keys} is not used." if keys else ""
    ours, theirs = (
        corpus.controls[np.intersect1d(corpus.units.trees, corpus.eligible(contrast.lengths))]
        for corpus in corpora
        if corpus.controls is not None
    )
    alone = set(ours) ^ set(theirs)
    if not alone:
        return ""
    n_left_out = sum(value in alone for value in (*ours, *theirs))
    return (
        f"Left out: {counted(n_left_out, 'sentence')} ({n_left_out / (len(ours) + len(theirs)):.1%}"
        f") whose {keys} is on one side only: {listed(sorted(alone))}."
    )


def groups_said(measured: Sequence[Measurement], adjusted: Sequence[float], metric: Metric) -> str:
    """The conclusion where each group is set against the rest. `adjusted` has the rows' q."""
    if said := too_few(measured):
        return f"Nothing can be concluded about these groups. {said}"
    written = partial(figure, decimals=metric.decimals)

    def figures(row: int) -> str:
        found = measured[row]
        ends = interval(found.excess_low, found.excess_high, written)
        parts = [f"excess {written(found.excess)}", ends, f"q {probability(adjusted[row], '= ')}"]
        return f"{found.corpus} ({', '.join(filter(None, parts))})"

    order = np.argsort([each.excess for each in measured], kind="stable")
    overall, what = f"p {probability(min(adjusted), '= ')}", metric.subject.replace("its", "their")
    ends = f"Farthest from the rest is {figures(order[-1])}, and nearest is {figures(order[0])}."
    differing = [measured[row].corpus for row in order[::-1] if adjusted[row] < SIGNIFICANCE]
    if not differing:
        return (
            f"These data do not show that the groups differ in {what} ({overall}). {ends} "
            "That could be chance."
        )
    low, high = measured[order[-1]].excess_low, measured[order[0]].excess_high
    if low is None or high is None or low <= high:
        ends += " The gap between these two could be chance."
    else:
        ends += " Their intervals do not overlap."
    return (
        f"The groups differ in {what} ({overall}). {ends} Shown to differ from the rest: "
        f"{listed(differing, 10) if len(differing) < len(measured) else 'every group'}."
    )


def methods(comparer: Comparer, measured: Sequence[Measurement]) -> str:
    options, metric = comparer.options, comparer.metric
    contrasts = [each.contrast for each in measured]
    layouts = [
        Layout((each.other,) if comparer.design.is_against_rest else each.both, each.unit)
        for each in contrasts
    ]
    said = [_distance_said(comparer, measured), data_said(comparer.design, layouts)]
    if not metric.draws_samples and any(bundle_size(each.both) > 1 for each in contrasts):
        said.append(BUNDLES_SAID)
    if options.lengths == "all":
        said.append("Sentence length was not controlled.")
    if not options.drop_punctuation:
        said.append("Punctuation was kept.")
    if comparer.training_note:
        said.append("We left out the trees whose shapes the model was trained on.")
    if any(each.shared_sentences and not each.paired for each in measured):
        said.append("A sentence that two corpora share was given to the smaller alone.")
    if any(each.controlled for each in contrasts):
        said.append(
            f"We held {listed(options.control or [])} fixed. Each value had the same weight on "
            "both sides (Mantel and Haenszel 1959), and values on one side only were left out."
        )
    unit = measured[0].unit
    splits = "the same samples" if metric.draws_samples else f"{SPLITS_FOR_FLOOR} random splits"
    said.append(
        f"The floor is the mean distance between two even mixtures of both sides' {unit}s, over "
        f"{splits}, and the excess is the distance less the floor."
    )
    if any(each.excess_low is not None for each in measured):
        said.append(_interval_said(unit))
    return " ".join([*said, *_tests_said(comparer, measured), f"The seed was {options.seed}."])


def _distance_said(comparer: Comparer, measured: Sequence[Measurement]) -> str:
    metric, opening = comparer.metric, f"With {PROGRAM} we compared the corpora by the"
    if not metric.draws_samples:
        return (
            f"{opening} Jensen-Shannon divergence (Lin 1991), in bits, between the shares of their "
            "labelled and ordered dependencies."
        )
    model = f" (model {measured[0].model})" if metric.model else ""
    return (
        f"{opening} exact 1-Wasserstein distance, averaged over "
        f"{counted(comparer.options.trials, 'sample')} of "
        f"{_span(each.sample_size for each in measured)} sentences a side. The cost of matching "
        f"two sentences was {_BETWEEN_TREES[metric.name]}{model}."
    )


def _interval_said(unit: str) -> str:
    neighbours = "For a correlation r of neighbours, n blocks counted as n(1 - r)/(1 + r). "
    return (
        f"Its 95% interval is from the jackknife over {unit}s, in the linear form HC3 (MacKinnon "
        f"and White 1985). {neighbours if unit == 'block' else ''}The degrees of freedom are "
        "Welch's (1947), from Kish's (1965) effective numbers, and no more than under equal "
        "variances. The upper end is counted from 0 or more, and raised by floor * excess / "
        "distance, since the floor may take off too much. The lower end stops at 0, or at a "
        "negative estimate."
    )


def _tests_said(comparer: Comparer, measured: Sequence[Measurement]) -> list[str]:
    metric, unit, said = comparer.metric, measured[0].unit, []
    energy = "the energy distance (Székely and Rizzo 2004)"
    if permuted := [each for each in measured if not each.contrast.is_running_text]:
        n = _span(each.test.n_permutations for each in permuted)
        within = " within those values" if permuted[0].contrast.controlled else ""
        said.append(
            f"p is from {n} permutations of whole {unit}s{within}. The statistic was "
            f"{energy if metric.draws_samples else 'the divergence'}, divided by 1/n + 1/m for "
            "sides of sizes n and m."
        )
    if any(each.paired for each in measured):
        said.append(
            "For two versions of one text, a permutation swapped the versions of some units."
        )
    if texts := [each for each in measured if each.contrast.is_running_text]:
        n_waves = _span(metric.cosines_for(each.contrast) for each in texts)
        said.append(
            f"Running texts were cut into {N_BLOCKS} equal blocks, and their p is from "
            f"{texts[0].test.n_permutations} random orders of all blocks. The statistic was "
            "Hotelling's T squared with a ridge (Chen et al. 2011), on "
            f"{energy if metric.draws_samples else 'the chi-squared distance'} between blocks, "
            f"with the variance from {n_waves} cosine waves in each text (Sun 2013). The "
            "observed one was divided by (1 + r)/(1 - r), where r is the larger of the texts' "
            "correlations of neighbours (von Neumann 1941)."
        )
    if metric.draws_samples and any(each.contrast.matched for each in measured):
        said.append("The test compared sentences within each length, scaled to one spread.")
    said.append(
        f"The test took {_span(each.test_sample_size for each in measured)} sentences of the "
        "smaller side. Where units were unlike in size, long ones were thinned, and short ones "
        "might be joined."
    )
    return said


def _span(numbers: Iterable[int]) -> str:
    found = list(numbers)
    least, most = min(found), max(found)
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"
