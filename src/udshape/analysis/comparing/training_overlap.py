"""Whether a model was trained on a corpus, as far as can be known.

A sketch of a corpus is the smallest hashes of its sentences. It finds them again under any file
name, and gives away no text.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np

from udshape.errors import UdshapeError
from udshape.trees.forest import Forest, has_words
from udshape.wording import listed

if TYPE_CHECKING:
    from udshape.models.model import Model

_SKETCH_SIZE = 200
_SHORTEST_SENTENCE = 6
_FEWEST_HITS = 2
_RARE_SHAPE = 12  # words; shorter trees often have one shape by chance
_RECOGNISED = 0.05


def _hashes(forest: Forest) -> set[str]:
    sentences = filter(has_words, forest.words[forest.lengths >= _SHORTEST_SENTENCE])
    return {blake2b(words.encode(), digest_size=6).hexdigest() for words in sentences}


def sketch(forest: Forest) -> list[str]:
    return sorted(_hashes(forest))[:_SKETCH_SIZE]


@cache
def _shipped() -> dict[str, Any]:
    return json.loads(files("udshape").joinpath("data/models/sketches.json").read_text())


def learned_by_heart(model: Model, corpora: Mapping[str, Forest]) -> dict[str, np.ndarray]:
    """For each corpus, the trees to leave out because the model was trained on these sentences.

    It tells its classes apart by remembering their trees, even if they have one source. The same
    shapes go from every corpus, so that leaving them out makes no difference of its own. The
    package's models have a class for each language, and so cannot part one source.
    """
    if model.hash in _shipped()["models"]:
        return {}
    known = [name for name, forest in corpora.items() if trained_on(model, name, forest)]
    if not model.shapes:
        if known and model.sketches:
            raise UdshapeError(
                f"The model was trained on sentences of {listed(known)}, which it would tell apart "
                "whatever their source, and it does not record on which. Compare other sentences, "
                "or train it again."
            )
        return {}
    seen = {name: model.has_seen(forest) for name, forest in corpora.items()}
    telling = [seen[name][forest.lengths >= _RARE_SHAPE] for name, forest in corpora.items()]
    is_recognised = any(
        each.sum() >= max(_FEWEST_HITS, _RECOGNISED * len(each)) for each in telling
    )
    # Without words or long trees, only a corpus that is known throughout gives itself away.
    is_recognised |= any(each.mean() >= 0.9 for each in seen.values())
    return seen if known or is_recognised else {}


def trained_on(model: Model, name: str, forest: Forest) -> list[str]:
    """The model's training corpora that the corpus `name` seems to be a part of."""
    shipped = _shipped()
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
