"""From a figure's data to its files."""

from collections.abc import Iterable
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from udshape.figures import clusters, curves, maps, sentence
from udshape.figures.captions import CAPTIONS
from udshape.figures.palette import Styles
from udshape.formats.files import PathLike, atomic

_NOT_MAPS = {
    "figure1": sentence.three_forms,
    "figure6": curves.lengths,
    "figure7": curves.training_sizes,
    "figure8": curves.sample_sizes,
    "figure9": curves.settings,
    "heatmap": clusters.heatmap,
    "language_tree": clusters.language_tree,
}


def make_figure(name: str, table: pd.DataFrame, styles: Styles, *, synthetic: bool) -> Figure:
    figure = Figure(layout="constrained")
    figure.suptitle(CAPTIONS[name].title + " (synthetic corpora)" * synthetic, fontweight="bold")
    _NOT_MAPS.get(name, maps.maps)(figure, table, styles)
    return figure


def draw(
    name: str, table: pd.DataFrame, styles: Styles, paths: Iterable[PathLike], *, synthetic: bool
) -> None:
    with matplotlib.rc_context({"pdf.fonttype": 42, "savefig.dpi": 130, "text.parse_math": False}):
        figure = make_figure(name, table, styles, synthetic=synthetic)
        for path in map(Path, paths):
            with atomic(path) as scratch:
                figure.savefig(
                    scratch, metadata={"CreationDate": None} if path.suffix == ".pdf" else None
                )
