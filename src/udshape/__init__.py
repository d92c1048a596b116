"""Measure how dependency syntax differs between corpora."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from udshape.errors import UdshapeError

if TYPE_CHECKING:
    from udshape.analysis.scoring.evaluation import evaluate
    from udshape.analysis.search.nearest_sentences import neighbors
    from udshape.api.atlas import atlas, typology
    from udshape.api.comparing import compare, constructions, explain, matrix
    from udshape.api.counting import count, matches, profile
    from udshape.api.parsing import parse
    from udshape.api.report import write_report
    from udshape.distances.ted import ted_matrix
    from udshape.distances.transport import wasserstein
    from udshape.formats.reading import Forest, read_trees
    from udshape.formats.saving import write_trees
    from udshape.models.model import load_model

__version__ = "0.2.0"
# Imported on first use: torch, Numba and POT take seconds to load.
_HOMES = {
    "Forest": "formats.reading",
    "atlas": "api.atlas",
    "typology": "api.atlas",
    "parse": "api.parsing",
    "write_report": "api.report",
    "compare": "api.comparing",
    "constructions": "api.comparing",
    "count": "api.counting",
    "matches": "api.counting",
    "profile": "api.counting",
    "evaluate": "analysis.scoring.evaluation",
    "write_trees": "formats.saving",
    "matrix": "api.comparing",
    "explain": "api.comparing",
    "load_model": "models.model",
    "neighbors": "analysis.search.nearest_sentences",
    "read_trees": "formats.reading",
    "ted_matrix": "distances.ted",
    "wasserstein": "distances.transport",
}


__all__ = ["UdshapeError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'udshape' has no attribute {name!r}")
    return getattr(import_module(f"udshape.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
