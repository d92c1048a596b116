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
    numbered_pool,
    stored_costs,
    without_marks,
)
from benchmarks.tools import Row
from udshape import Forest, read_trees
from udshape.analysis.constructions.findings import Findings
from udshape.analysis.deals import SIGNIFICANCE
from udshape.analysis.divergence import Divergence, divergence_test
from udshape.analysis.energy import energy_test
from udshape.analysis.measuring import size_of_test
from udshape.analysis.options import Options
from udshape.analysis.sampling import with_matched_lengths
from udshape.analysis.sides import Sides
from udshape.analysis.transport import transport_estimate
from udshape.parallel import in_parallel, usable_cores

SAMPLE_SIZE = 200  # of the intervals; the default would take six times as long


def _outcomes(forest: Forest, costs: dict, halves: tuple, seed: int) -> dict[tuple[str, str], bool]:
    found = {}
    marked, stripped = (
        Sides.of(*(numbered_pool(trees, half) for half in halves), "all")
        for trees in (forest, without_marks(forest))
    )
    for lengths in ("all", "matched"):
        for name, sides in (("false alarms", marked), ("false alarms, marks stripped", stripped)):
            sides = replace(sides, lengths=lengths)
            for metric, cost in costs.items():
                most = size_of_test(metric, Options().protocol)
                test = energy_test(sides, cost, most=most, seed=seed, threads=1)
                found[name, f"{metric} {lengths}"] = test.p_value < SIGNIFICANCE
            test = divergence_test(sides, seed)
            found[name, f"constructions {lengths}"] = test.p_value < SIGNIFICANCE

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
    for measure, setting in outcomes[0]:
        share = np.mean([found[measure, setting] for found in outcomes])
        shares[measure].append(f"{setting} {share:.1%}")
    for measure, figures in shares.items():
        yield Row(f"{name}, {N_HALVINGS} halvings: {measure}", ", ".join(figures))


def rows(ud_dir: Path, _: Path) -> Iterator[Row]:
    for name in reversed(TREEBANKS):
        yield from _treebank_rows(name, read_trees(ud_dir / f"UD_{name}").up_to(256))
