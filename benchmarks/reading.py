"""Reading EWT's training split, against Udapi."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from udapi.core.document import Document
from xopen import xopen

from benchmarks.tools import Row, best_seconds
from udshape import read_trees


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    plain = scratch / "train.conllu"
    with xopen(next(ud_dir.glob("UD_English-EWT/*train*")), "rb") as file:
        plain.write_bytes(file.read())
    n_trees = len(read_trees(plain))
    ours, theirs = best_seconds(
        partial(read_trees, plain), partial(Document, str(plain)), repeats=5
    )
    yield Row(
        "Reading EWT train, with labels, documents and comments, sentences a second",
        f"{n_trees / ours:,.0f}",
        f"Udapi {n_trees / theirs:,.0f}",
        theirs / ours,
    )
