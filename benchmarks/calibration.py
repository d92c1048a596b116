"""The permutation test: how often it cries wolf, and what it detects with 300 trees a side."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.tools import Row
from udshape import compare, load_model, read_trees
from udshape.analysis.measuring import usable_cores
from udshape.analysis.metrics import embedded
from udshape.analysis.protocols import Protocol
from udshape.analysis.sampling import Pool
from udshape.analysis.significance import permutation_test
from udshape.distances.transport import euclidean

HALVINGS = 200
SPACY = Path("results/small/trees/English-EWT-Spacy.parquet")  # from configs/small.yaml


def rows(ud_dir: Path, _: Path) -> Iterator[Row]:
    english = read_trees(ud_dir / "UD_English-EWT")
    for path in (ud_dir / "UD_English-Atis", ud_dir / "UD_Norwegian-Bokmaal", SPACY):
        if path.exists():
            other = read_trees(path)
            values = [
                compare(english, other, sample_size=300, trials=1, seed=seed).p_value
                for seed in range(5)
            ]
            yield Row(
                f"p, EWT against {path.stem.removeprefix('UD_')}, five seeds",
                ", ".join(map(str, values)),
            )

    pool, values = embedded(Pool.of("EWT", english), load_model("common"))[1], []
    for seed in range(HALVINGS):
        a, b = map(
            pool.subset, np.array_split(np.random.default_rng(seed).permutation(len(pool)), 2)
        )
        protocol = Protocol(sample_size=300, seed=seed)
        values.append(permutation_test(a, b, euclidean, protocol, usable_cores())[0])
    yield Row(
        f"p < 0.05 over {HALVINGS} random halvings of EWT", f"{np.mean(np.less(values, 0.05)):.1%}"
    )
