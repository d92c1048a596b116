"""All-pairs edit distance against x-ted and edist."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from edist.ted import standard_ted
from xted import x_ted_compute

from benchmarks.tools import Row, best_seconds, process, two_samples
from udshape import Forest, read_trees, ted_matrix
from udshape.trees.features import PARENT, POSITION, SIDE, node_features
from udshape.trees.random import random_forest

_PEER_PAIRS = 20_000


def _in_preorder(forest: Forest, labels: str) -> Iterator[tuple[list[int], list[str]]]:
    """Each tree as the peers take it: its nodes' parents, with -1 for the root, and labels."""
    for tree, rows in enumerate(np.split(node_features(forest), forest.offsets[1:-1])):
        if labels == "signed":
            names = list(map(str, rows[:, SIDE]))
        else:
            in_word_order = getattr(forest, labels)[tree].split("\t")
            names = [in_word_order[position] for position in rows[:, POSITION]]
        yield [-1, *rows[1:, PARENT].tolist()], names


def _peer_rates(a: Forest, b: Forest, labels: str) -> dict[str, float]:
    """On random cells of the matrix, which they must reproduce. Their preparation is not timed."""
    expected = ted_matrix(a, b, labels)
    xted, edist = [*_in_preorder(a, labels), *_in_preorder(b, labels)], []
    for parents, names in xted:
        children = [[j for j, p in enumerate(parents) if p == i] for i in range(len(parents))]
        edist.append((names, children))
    i, j = np.random.default_rng(0).integers(len(a), size=(2, _PEER_PAIRS))
    rates = {}
    for name, distance, trees in (("x-ted", x_ted_compute, xted), ("edist", standard_ted, edist)):
        pairs = [(*trees[x], *trees[len(a) + y]) for x, y in zip(i, j, strict=True)]
        started = time.perf_counter()
        found = [distance(*pair) for pair in pairs]
        rates[name] = len(pairs) / (time.perf_counter() - started)
        assert found == expected[i, j].tolist(), name
    return rates


def rows(ud_dir: Path, _: Path) -> Iterator[Row]:
    english, rng = read_trees(ud_dir / "UD_English-EWT"), np.random.default_rng(0)
    uniform = random_forest("uniform", rng.choice(english.lengths, 2000), rng, name="r")
    cases = {
        "EWT": (english, "signed"),
        "EWT with relations": (english, "relations"),
        "EWT with tags": (english, "tags"),
        "Catalan": (read_trees(ud_dir / "UD_Catalan-AnCora"), "signed"),
        "uniform random": (uniform, "signed"),
    }
    for name, (forest, labels) in cases.items():
        a, b = two_samples(forest, 1000)
        peers = _peer_rates(a, b, labels)
        tasks = [partial(ted_matrix, a, b, labels, threads) for threads in (1, 2)]
        one, two = best_seconds(*tasks, repeats=25)
        beside = ", ".join(f"{peer} {rate:,.0f}" for peer, rate in peers.items())
        yield Row(
            f"TED, {name}, pairs a second",
            f"{1e6 / one:,.0f}",
            beside,
            1e6 / one / max(peers.values()),
        )
        yield Row("The same on two threads", f"{1e6 / two:,.0f}", "one thread", one / two)

    code = "import sys, udshape as u; f = u.read_trees(sys.argv[1])\n"
    code += "u.ted_matrix(f[:10000], f[-10000:], threads=2)"
    took, peak = process("-c", code, ud_dir / "UD_English-EWT")
    yield Row("TED, EWT, 10,000 x 10,000, two threads", f"{took:.1f} s, {peak:.2f} GB")
