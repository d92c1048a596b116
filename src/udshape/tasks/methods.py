"""The sentences of a paper's methods section that say which data a result rests on, and how."""

from collections.abc import Collection, Sequence

from udshape._version import __version__
from udshape.corpora.contrasts import bundle_size
from udshape.corpora.design import Design
from udshape.corpora.layout import Layout
from udshape.stats.rate_tests import FEWEST_TO_TEST, Test
from udshape.wording import counted, listed

PROGRAM = f"udshape {__version__}"
BUNDLES_SAID = (
    "Since the corpora were large, whole units were joined into bundles of about one size, and "
    "the bundles took the place of the units in the tests and their intervals."
)


def data_said(design: Design, layouts: Sequence[Layout] = ()) -> str:
    """Which sentences took part, in which groups and units. Unless given, they are the design's."""
    options, said = design.options, []
    if options.where:
        said.append(f"We kept the sentences with {listed(options.where, 20)}.")
    if options.by:
        said.append(f"Groups were formed by {options.by}.")
    sides = {
        side.corpus.name: (layout.unit, side)
        for layout in layouts or design.counted.values()
        for side in layout.sides
    }
    sizes = [
        f"{name} ({counted(len(side), 'sentence')} in {counted(side.n_units, unit)})"
        for name, (unit, side) in sides.items()
    ]
    said.append(f"The data were {listed(sizes, 8)}.")
    if key := options.pair_by or options.documents:
        said.append(
            f"A document was a value of {key}." if key != "none" else "Each sentence was a unit."
        )
    if any(unit == "block" for unit, _ in sides.values()):
        said.append("Where no documents were marked, the units were blocks of adjacent sentences.")
    if n_copies := sum(corpus.n_copies for corpus in design.corpora.values()):
        said.append(f"We left out {counted(n_copies, 'sentence')} in copies of other text.")
    if options.lengths != "all":
        matched = (
            "matched between the sides"
            if options.lengths == "matched"
            else f"{options.lengths} words"
        )
        said.append(f"Sentence lengths were {matched}.")
    if options.drop_punctuation:
        said.append("Punctuation was removed from the trees.")
    return " ".join(said)


def rates_said(
    design: Design,
    layouts: Sequence[Layout],
    tests: Sequence[Test],
    *,
    of_groups: bool = False,
    are_shares: Collection[bool] = (False,),
) -> str:
    """Every method of `stats.rates` and `stats.trends` that these layouts called for."""
    options, units = design.options, {each.unit for each in (*layouts, *design.counted.values())}
    unit = layouts[0].unit if len(units) == 1 else "unit"
    said = [
        f"Rates are pooled over {unit}s, and punctuation does not count as words. Their 95% "
        f"intervals are score intervals (Wilson 1927) from a variance clustered by {unit} (Liang "
        "and Zeger 1986), corrected for bias and no smaller than that of independent words, "
        "with the degrees of freedom of Bell and McCaffrey (2002) capped at Kish's (1965) "
        "effective number."
    ]
    if any(each.unit == "block" and not each.paired and each.x is None for each in layouts):
        said.append(
            "Neighbouring blocks may be alike, so variances were multiplied, and test statistics "
            "divided, by (1 + r) / (1 - r), with their correlation r from von Neumann's (1941) "
            "ratio."
        )
    if not tests:
        return " ".join(said)
    errors = (
        "with HC3 errors (MacKinnon and White 1985) and Bell and McCaffrey's degrees of freedom"
    )
    strata = listed(options.control or [options.pair_by or ""])
    is_stratified = any(each.strata is not None and not each.paired for each in layouts)
    fixed = f" with a term for each value of {strata}," if is_stratified else ""
    sizes = sorted({test.permutations for test in tests})
    n = f"{sizes[0]:,}" if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,}"
    within = f" within each value of {strata}" if is_stratified else ""
    if options.trend:
        model = "logistic" if all(are_shares) else "Poisson"
        has_both = any(are_shares) and not all(are_shares)
        other = " or a logistic one for a percentage of matches," if has_both else ""
        said.append(
            f"Slopes are from a {model} regression on {options.trend},{other}{fixed} {errors}. "
            f"p is from {n} permutations of its values among the {unit}s{within} "
            f"(seed {options.seed}), with the score statistic (Armitage 1955)."
        )
        if any(each.n_spread for each in layouts):
            said.append(f"A {unit} with several values stood at the mean of its sentences.")
    else:
        said.append(
            f"Ratios are from a Poisson regression{fixed} {errors}."
            if is_stratified
            else "Ratios are those of the pooled rates, with score intervals on Welch's degrees of "
            "freedom. If a side had no instance, the two shared one more for the estimate."
        )
        said.append(
            f"p is from {n} permutations of whole {unit}s{within} (seed {options.seed}), with the "
            "likelihood ratio statistic."
        )
    if any(bundle_size(each.sides) > 1 for each in layouts):
        said.append(BUNDLES_SAID)
    if any(each.paired for each in layouts):
        said.append(
            "The two versions of a pair were swapped, and the intervals allow for their covariance."
        )
    if of_groups:
        said.append(
            "We first tested whether the groups differ at all, and then each against the rest, "
            "with q no smaller than the first test's p."
        )
    elif len(tests) > 1 and not options.trend:
        overlap = any(each.paired or len(each.shared.first) for each in design.contrasts.values())
        joined = "Simes's (1986) test" if overlap else "permuting the units of all"
        said.append(
            f"Each was set against {design.reference}, and their agreement tested by {joined}."
        )
    said.append(
        f"Nothing was tested with under {FEWEST_TO_TEST} cases, or under {FEWEST_TO_TEST // 2} "
        f"outside one {unit}."
    )
    if len(tests[0].p_value) > 1:
        said.append(
            "Ties in p were broken by a quasi-likelihood F with an empirical Bayes dispersion "
            "(Smyth 2004; Lund et al. 2012), which lowers p by less than one permutation's share."
        )
    if len(tests[0].p_value) > 1 or len(tests) > 1:
        said.append(
            "q is the adaptive false discovery rate of Storey, Taylor and Siegmund (2004), and is "
            "never below p, nor below the p of the largest F (Westfall and Young 1993)."
        )
    return " ".join(said)
