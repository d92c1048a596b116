"""`udshape compare` from start to finish, and how its cost grows."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.tools import Row, process, two_samples
from udshape import Forest, read_trees
from udshape.formats.conllu import write_conllu


def _seconds(scratch: Path, forests: list[Forest], *options: str) -> float:
    files = [scratch / f"{number}.conllu" for number in range(len(forests))]
    for file, forest in zip(files, forests, strict=True):
        write_conllu(file, forest)
    return min(process("-m", "udshape", "compare", *files, *options)[0] for _ in range(2))


def _in_documents(forest: Forest, n_documents: int) -> Forest:
    numbers = np.arange(len(forest)) * n_documents // len(forest)
    return replace(forest, documents=numbers.astype(str).astype(object))


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    pair = [read_trees(ud_dir / f"UD_{name}") for name in ("English-EWT", "Norwegian-Bokmaal")]
    took = _seconds(scratch, [two_samples(forest, 2000)[0] for forest in pair])
    yield Row("`udshape compare`, two files of 2,000 sentences", f"{took:.1f} s")

    halves = two_samples(read_trees(ud_dir / "UD_Icelandic-IcePaHC"), 20_000)
    for metric in ("embedding", "constructions"):
        small, long, many = (
            _seconds(scratch, [_in_documents(f[:size], n) for f in halves], "--metric", metric)
            for size, n in ((2000, 2000), (20_000, 2000), (20_000, 20_000))
        )
        yield Row(
            f"20,000 sentences a side, {metric}",
            f"{long:.1f} s",
            f"2,000 {small:.1f} s",
            long / small,
        )
        yield Row(
            "The same in 20,000 documents", f"{many:.1f} s", f"2,000 {long:.1f} s", many / long
        )
