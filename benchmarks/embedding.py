"""From CoNLL-U to embeddings, against conllu only parsing it; and our kernels against torch."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import conllu
import numpy as np
import pyarrow.parquet as pq
from xopen import xopen

from benchmarks.tools import Row, best_seconds, process
from udshape import load_model, read_trees
from udshape.formats.files import tree_files
from udshape.models import torch_inference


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

    model = load_model("common", device="cpu")
    forest = read_trees(*folders).up_to(model.max_words)
    forest = forest[forest.distinct_shapes()[0]]  # `embed` would skip repeats, and torch not
    forest = forest[np.random.default_rng(0).permutation(len(forest))[:10_000]]
    ours, theirs = best_seconds(
        partial(model.embed, forest, threads=1),
        partial(torch_inference.embed, model.network, forest, threads=1),
        repeats=3,
    )
    yield Row(
        f"`Model.embed`, {len(forest):,} distinct real trees, one thread",
        f"{ours:.1f} s",
        f"the same network in torch takes {theirs:.1f} s",
        theirs / ours,
    )
