"""The units of several corpora, when one model takes them all."""

import numpy as np
import pandas as pd

from udshape.corpora.design import Design


def joint_units(design: Design) -> dict[str, np.ndarray]:
    """For each tree its unit, numbered through all the corpora; -1 for a copy.

    A document that several groups share is one unit, and so are two versions of one text.
    """
    is_named = bool(design.options.documents or design.options.pair_by)
    found, n_units = {}, 0
    of_document: dict[tuple[str, str], int] = {}
    of_text: dict[int, int] = {}
    for name, (kind, side) in design.sides.items():
        sentences, identity = side.corpus.sentences, side.corpus.identity
        units = n_units + side.units
        n_units += side.n_units
        if len(design.sides) > 1 and kind == "document" and (design.are_groups or is_named):
            paths = np.full(len(side), "") if is_named else sentences.paths[side.trees]
            documents = list(zip(sentences.documents[side.trees], paths, strict=True))
            units = _as_before(documents, units, of_document, least=0)
        if len(design.sides) > 1 and identity.has_text:
            # Short sentences are said again by anyone, so most must be shared.
            units = _as_before(identity.letters[side.trees].tolist(), units, of_text, least=0.5)
        found[name] = np.full(len(sentences), -1)
        found[name][side.trees] = units
    return found


def _as_before(keys: list, units: np.ndarray, known: dict, least: float) -> np.ndarray:
    """If over the `least` share of the keys are `known`, they keep their units. All become so."""
    earlier = np.array([known.get(key, -1) for key in keys])
    if np.mean(earlier >= 0) > least:
        # What is new in a unit follows the rest of it.
        of_unit = pd.Series(earlier).groupby(units).transform("max").to_numpy()
        units = np.select([earlier >= 0, of_unit >= 0], [earlier, of_unit], units)
    for key, unit in zip(keys, units.tolist(), strict=True):
        known.setdefault(key, unit)
    return units


def kind_of_units(design: Design) -> str:
    kinds = {kind for kind, _ in design.sides.values()}
    return kinds.pop() if len(kinds) == 1 else "unit"
