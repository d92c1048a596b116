"""`udshape compare` from start to finish."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.tools import Row, process, two_samples
from udshape import read_trees
from udshape.formats.conllu import write_conllu


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    files = [scratch / f"{name}.conllu" for name in ("English-EWT", "Norwegian-Bokmaal")]
    for file in files:
        write_conllu(file, two_samples(read_trees(ud_dir / f"UD_{file.stem}"), 2000)[0])
    took = min(process("-m", "udshape", "compare", *files)[0] for _ in range(2))
    yield Row("`udshape compare`, two files of 2,000 sentences", f"{took:.1f} s")
