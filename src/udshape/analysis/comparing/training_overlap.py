"""Whether a model was trained on a corpus, as far as can be known.

A sketch of a corpus is the smallest hashes of its sentences. It finds them again under any file
name, and gives away no text.
"""

from __future__ import annotations

import json
import re
from hashlib import blake2b
from importlib.resources import files
from typing import TYPE_CHECKING

from udshape.trees.forest import Forest, has_words

if TYPE_CHECKING:
    from udshape.models.model import Model

_SKETCH_SIZE = 200
_SHORTEST_SENTENCE = 6
_FEWEST_HITS = 2


def _hashes(forest: Forest) -> set[str]:
    sentences = filter(has_words, forest.words[forest.lengths >= _SHORTEST_SENTENCE])
    return {blake2b(words.encode(), digest_size=6).hexdigest() for words in sentences}


def sketch(forest: Forest) -> list[str]:
    return sorted(_hashes(forest))[:_SKETCH_SIZE]


def trained_on(model: Model, name: str, forest: Forest) -> list[str]:
    """The model's training corpora that the corpus `name` seems to be a part of."""
    shipped = json.loads(files("udshape").joinpath("data/models/sketches.json").read_text())
    is_shipped = model.hash in shipped["models"]
    sketches = shipped["sketches"] if is_shipped else model.sketches
    prefixes = shipped["prefixes"] if is_shipped else {}
    hashes, known = _hashes(forest), []
    names = {name, *(part for path in set(forest.paths) for part in re.split(r"[/\\]", path))}
    for corpus in model.classes:
        has_sentences = len(hashes.intersection(sketches.get(corpus, ()))) >= _FEWEST_HITS
        # A treebank's name also covers the splits that the model has not seen.
        has_name = not model.sketches and any(
            part in (corpus, f"UD_{corpus}") or part.startswith(f"{prefixes.get(corpus)}-ud-")
            for part in names
        )
        if has_sentences or has_name:
            known.append(corpus)
    return known
