"""Streaming corpora into an embeddings file."""

from collections.abc import Iterable, Mapping

from udshape.formats.embeddings import embeddings_writer
from udshape.formats.files import PathLike
from udshape.models.model import Model
from udshape.progress import report_skipped
from udshape.trees.forest import Forest


def embed_to_file(corpora: Mapping[str, Iterable[Forest]], model: Model, path: PathLike) -> int:
    """Write one row a tree, in input order, and return how many. Each corpus comes in pieces."""
    n_trees = 0
    with embeddings_writer(path, model=model.hash, width=model.width) as append:
        for name, chunks in corpora.items():
            too_long = 0
            for chunk in chunks:
                fitting = chunk.up_to(model.max_words)
                append(name, fitting, model.embed(fitting), None)
                too_long += len(chunk) - len(fitting)
                n_trees += len(fitting)
            report_skipped(name, [], too_long, model.max_words)
    return n_trees
