"""From CoNLL-U to embeddings, against conllu only parsing it; and our kernels against torch."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import conllu
import numpy as np
import pyarrow.parquet as pq
from llvmlite import binding
from xopen import xopen

from benchmarks.tools import Row, best_seconds, process_with_output
from udshape import load_model, read_trees
from udshape.formats.folders import tree_files
from udshape.models import torch_inference

_EXAMPLES = Path(__file__).parents[1] / "examples"
_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}


def _parse(folders: list[Path]) -> None:
    for path in (path for folder in folders for path in tree_files(folder)):
        with xopen(path, encoding="utf-8", threads=0) as file:
            for _ in conllu.parse_incr(file):
                pass


def against_conllu(title: str, folders: list[Path], scratch: Path) -> Iterator[Row]:
    """With AVX-512, there is a second row for kernels that are compiled without it."""
    output = scratch / "vectors.parquet"
    environments = {"": None}
    if binding.get_host_cpu_features().get("avx512f"):
        environments[", AVX2 alone"] = os.environ | _AVX2

    def embed(paths: list[Path], environment: dict[str, str] | None) -> None:
        process_with_output(
            "-m",
            "udshape",
            "embed",
            *paths,
            "-o",
            output,
            "--device",
            "cpu",
            environment=environment,
        )

    for environment in environments.values():
        embed([_EXAMPLES], environment)  # compiles the kernels
    *ours, theirs = best_seconds(
        *(partial(embed, folders, environment) for environment in environments.values()),
        partial(_parse, folders),
        repeats=3,
    )
    n_trees = pq.read_metadata(output).num_rows
    for kernels, seconds in zip(environments, ours, strict=True):
        yield Row(
            f"`udshape embed`, {n_trees:,} {title}{kernels}",
            f"{seconds:.1f} s",
            f"conllu parses them in {theirs:.1f} s",
            theirs / seconds,
        )


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    model, folders = load_model("common", device="cpu"), sorted(ud_dir.glob("UD_*"))
    unseen = [folder for folder in folders if folder.name.removeprefix("UD_") not in model.classes]
    yield from against_conllu("trees of all treebanks", folders, scratch)
    yield from against_conllu("trees of unseen treebanks", unseen, scratch)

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
