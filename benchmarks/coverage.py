"""How often the interval from a fifth of the documents holds the excess from all of them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.halvings import by_document, numbered_corpus, stored_costs
from benchmarks.tools import Row
from udshape import Forest, read_trees
from udshape.analysis.inference.divergence import Divergence
from udshape.analysis.inference.estimates import Estimate
from udshape.analysis.inference.transport_estimate import transport_estimate
from udshape.analysis.samples.sides import Sides
from udshape.parallel import in_parallel, usable_cores

N_DRAWS = 100
SHARE = 0.2
SAMPLE_SIZE = 100  # the excess depends on it, so the parts and the whole must share it


def _pair_rows(title: str, a: Forest, b: Forest) -> Iterator[Row]:
    forest = Forest.concatenate([a, b])
    costs = stored_costs(forest)

    def estimates(share: float, trials: int, seed: int) -> dict[str, Estimate]:
        rng = np.random.default_rng(seed)
        ours, theirs = (np.flatnonzero(by_document(side, share, rng)) for side in (a, b))
        sides = Sides.of(
            numbered_corpus(forest, ours), numbered_corpus(forest, len(a) + theirs), "all"
        )
        options = {"size": SAMPLE_SIZE, "trials": trials, "seed": seed, "threads": 1}
        found = {name: transport_estimate(sides, cost, **options) for name, cost in costs.items()}
        return found | {"constructions": Divergence(sides).estimate(seed)}

    truth = estimates(1, 1000, N_DRAWS)
    draws = in_parallel(lambda seed: estimates(SHARE, 10, seed), N_DRAWS, usable_cores())
    for metric, whole in truth.items():
        low, high = np.transpose([draw[metric].interval() for draw in draws])
        covered = np.mean((low <= whole.excess) & (whole.excess <= high))
        spread = np.std([draw[metric].excess for draw in draws])
        yield Row(
            f"{title}, {metric}: the interval covers an excess of {whole.excess:.3f}",
            f"{covered:.0%}, half-width {np.mean(high - low) / 2:.3f}",
            f"1.96 deviations of the estimate {1.96 * spread:.3f}",
        )


def rows(ud_dir: Path, _: Path) -> Iterator[Row]:
    genres = read_trees(ud_dir / "UD_English-EWT").split("sent_id=^[a-z]+")
    latvian, hindi = (read_trees(ud_dir / f"UD_{name}") for name in ("Latvian-LVTB", "Hindi-PUD"))
    yield from _pair_rows("EWT's reviews and answers", genres["reviews"], genres["answers"])
    yield from _pair_rows("EWT's e-mail and weblogs", genres["email"], genres["weblog"])
    yield from _pair_rows("Latvian and Hindi", latvian, hindi)
