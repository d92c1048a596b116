"""Plots, and text for the terminal."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any


def drawn_by(module: str, name: str) -> Callable[..., None]:
    """A function that draws a table on a figure.

    Matplotlib is slow to load, so that waits for it.
    """
    return partial(_draw, module, name)


def _draw(module: str, name: str, *arguments: Any, **options: Any) -> None:
    getattr(import_module(f"{__name__}.{module}"), name)(*arguments, **options)
