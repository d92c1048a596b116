"""False alarms and intervals, where one treebank is cut in two between its documents."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.halvings import (
    N_HALVINGS,
    TREEBANKS,
    halvings,
    numbered_corpus,
    stored_costs,
    without_marks,
)
from benchmarks.tools import Row
from udshape import Forest, read_trees
from udshape.analysis.comparing.options import Options
from udshape.analysis.explaining.findings import Findings
from udshape.analysis.inference.divergence import Divergence, divergence_test
from udshape.analysis.inference.energy import energy_test
from udshape.analysis.inference.metrics import TRANSPORTS
from udshape.analysis.inference.transport_estimate import transport_estimate
from udshape.analysis.samples.permutations import SIGNIFICANCE
from udshape.analysis.samples.sides import Sides
from udshape.analysis.samples.subsamples import with_matched_lengths
from udshape.parallel import in_parallel, usable_cores

SAMPLE_SIZE = 200  # of the intervals; the default would take six times as long
MARKED, STRIPPED = "false alarms", "false alarms, marks stripped"
ONE_STRIPPED = "false alarms, one side's marks stripped"
AIMS = {MARKED: 0.09, STRIPPED: 0.12}
# A share of 200 has a standard error of about two points. One over its aim is measured again.
FURTHER_SEEDS = range(N_HALVINGS, N_HALVINGS + 1000)


def _is_alarm(sides: Sides, metric: str, costs: dict, seed: int) -> bool:
    if metric == "constructions":
        return divergence_test(sides, seed).p_value < SIGNIFICANCE
    most = TRANSPORTS[metric].size_of_test(Options().protocol)
    return energy_test(sides, costs[metric], most=most, seed=seed, threads=1).p_value < SIGNIFICANCE


def measured_again(name: str, forest: Forest, costs: dict, measure: str, setting: str) -> Row:
    trees = forest if measure == MARKED else without_marks(forest)
    metric, lengths = setting.split()
    alarms = [
        _is_alarm(
            Sides.of(*(numbered_corpus(trees, h) for h in halves), lengths), metric, costs, seed
        )
        for seed, halves in zip(FURTHER_SEEDS, halvings(forest, FURTHER_SEEDS), strict=True)
    ]
    return Row(
        f"{name}, {len(alarms):,} further halvings: {measure}", f"{setting} {np.mean(alarms):.1%}"
    )


def _outcomes(forest: Forest, costs: dict, halves: tuple, seed: int) -> dict[tuple[str, str], bool]:
    found = {}
    marked, stripped = (
        Sides.of(*(numbered_corpus(trees, half) for half in halves), "all")
        for trees in (forest, without_marks(forest))
    )
    for lengths in ("all", "matched"):
        for name, sides in ((MARKED, marked), (STRIPPED, stripped)):
            sides = replace(sides, lengths=lengths)
            for metric in (*costs, "constructions"):
                found[name, f"{metric} {lengths}"] = _is_alarm(sides, metric, costs, seed)

        sides = replace(marked, lengths=lengths)
        estimates = {
            metric: transport_estimate(
                sides, cost, size=SAMPLE_SIZE, trials=10, seed=seed, threads=1
            )
            for metric, cost in costs.items()
        }
        estimates["constructions"] = Divergence(with_matched_lengths(sides, seed)).estimate(seed)
        for metric, estimate in estimates.items():
            low, high = estimate.interval()
            found["the interval covers 0", f"{metric} {lengths}"] = low <= 0 <= high
    for name, sides in (("documents", marked), ("marks stripped", stripped)):
        found["any construction listed", name] = Findings(sides).listed.any()
    return found


def _treebank_rows(name: str, forest: Forest) -> Iterator[Row]:
    costs, parts, shares = stored_costs(forest), list(halvings(forest)), defaultdict(list)
    outcomes = in_parallel(
        lambda seed: _outcomes(forest, costs, parts[seed], seed), len(parts), usable_cores(), name
    )
    over_aim = []
    for measure, setting in outcomes[0]:
        share = np.mean([found[measure, setting] for found in outcomes])
        shares[measure].append(f"{setting} {share:.1%}")
        if share > AIMS.get(measure, 1):
            over_aim.append((measure, setting))
    for measure, figures in shares.items():
        yield Row(f"{name}, {N_HALVINGS} halvings: {measure}", ", ".join(figures))
    for measure, setting in over_aim:
        yield measured_again(name, forest, costs, measure, setting)
    yield one_side_stripped(name, forest, costs)


def one_side_stripped(name: str, forest: Forest, costs: dict) -> Row:
    alarms = defaultdict(list)
    for seed, (ours, theirs) in enumerate(halvings(forest)):
        sides = Sides.of(
            numbered_corpus(forest, ours), numbered_corpus(without_marks(forest), theirs), "all"
        )
        for metric in ("embedding", "constructions"):
            alarms[metric].append(_is_alarm(sides, metric, costs, seed))
    figures = (f"{metric} all {np.mean(found):.1%}" for metric, found in alarms.items())
    return Row(f"{name}, {N_HALVINGS} halvings: {ONE_STRIPPED}", ", ".join(figures))


def rows(ud_dir: Path, _: Path) -> Iterator[Row]:
    for name in reversed(TREEBANKS):
        yield from _treebank_rows(name, read_trees(ud_dir / f"UD_{name}").up_to(256))
