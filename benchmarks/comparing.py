"""`udshape compare` from start to finish, and how its cost grows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.tools import (
    Row,
    process,
    two_samples,
)
from udshape import Forest, read_trees
from udshape.formats.conllu.writer import write_conllu


def _command(scratch: Path, forests: list[Forest]) -> list[object]:
    files = [scratch / f"{number}.conllu" for number in range(len(forests))]
    for file, forest in zip(files, forests, strict=True):
        write_conllu(file, forest)
    return ["-m", "udshape", "compare", *files]


def _seconds(scratch: Path, forests: list[Forest], *options: str) -> float:
    return process(*_command(scratch, forests), *options)[0]


def _in_documents(forest: Forest, n_documents: int) -> Forest:
    numbers = np.arange(len(forest)) * n_documents // len(forest)
    return forest.with_columns(documents=numbers.astype(str).astype(object))


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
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
