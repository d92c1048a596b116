"""A study's corpora prepared for comparing, from its files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from udshape.analysis.inference.metrics import METRICS
from udshape.analysis.samples.prepared import Prepared
from udshape.formats.embeddings import read_embeddings
from udshape.formats.files import PathLike
from udshape.formats.reading import stream
from udshape.trees import SYNTAX
from udshape.trees.documents import gather


def prepared_trees(trees: PathLike) -> Prepared:
    return Prepared.of(Path(trees).stem, gather(stream([trees], columns=SYNTAX)))


def with_held_out(corpus: Prepared, embeddings: PathLike) -> Prepared:
    """With the study's own vectors, of which only the held-out ones are usable."""
    stored = read_embeddings(embeddings)
    return replace(corpus, usable=stored.held_out, vectors=stored.vectors, model=stored.model)


def prepared_by_metric(
    metrics: Iterable[str], trees: Sequence[Prepared], own: Sequence[Prepared]
) -> dict[str, Sequence[Prepared]]:
    """`embedding` is the study's `own`. Any other metric has all the trees."""
    compared: dict[str, Sequence[Prepared]] = {}
    for metric in metrics:
        compared[metric] = own if metric == "embedding" else trees
        if metric != "embedding" and (shipped := METRICS[metric].model):
            from udshape.models.model import load_model

            model = load_model(shipped, device="cpu")  # this job holds no GPU
            compared[metric] = [corpus.embedded(model) for corpus in trees]
    return compared
