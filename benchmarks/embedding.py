"""From CoNLL-U to embeddings in Parquet, against the conllu library only parsing it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import conllu
import pyarrow.parquet as pq
from xopen import xopen

from benchmarks.tools import Row, best_seconds, process
from udshape.formats.files import tree_files


def _parse(folders: list[Path]) -> None:
    for path in (path for folder in folders for path in tree_files(folder)):
        with xopen(path, encoding="utf-8", threads=0) as file:
            for _ in conllu.parse_incr(file):
                pass


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    folders, output = sorted(ud_dir.glob("UD_*")), scratch / "vectors.parquet"
    process("-m", "udshape", "embed", folders[0], "-o", output)  # compiles the kernels
    embed = partial(process, "-m", "udshape", "embed", *folders, "-o", output)
    ours, theirs = best_seconds(embed, partial(_parse, folders), repeats=3)
    n_trees = pq.read_metadata(output).num_rows
    yield Row(
        f"`udshape embed`, {n_trees:,} real trees",
        f"{ours:.1f} s",
        f"conllu parses them in {theirs:.1f} s",
        theirs / ours,
    )
