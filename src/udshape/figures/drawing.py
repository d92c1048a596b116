"""From a figure's data to its files."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.figure import Figure

from udshape.figures import curves, heat_maps, sentence, tree_maps
from udshape.figures.captions import CAPTIONS
from udshape.figures.palette import Styles
from udshape.figures.saving import saved_figure
from udshape.formats.files import PathLike

_NOT_MAPS = {
    "figure1": sentence.three_forms,
    "figure6": curves.lengths,
    "figure7": curves.training_sizes,
    "figure8": curves.sample_sizes,
    "figure9": curves.settings,
    "heatmap": heat_maps.heatmap,
    "language_tree": heat_maps.language_tree,
}


def fill(
    figure: Figure, name: str, table: pd.DataFrame, styles: Styles, *, synthetic: bool
) -> None:
    caveat = " (synthetic corpora)" if synthetic else ""
    figure.suptitle(CAPTIONS[name].title + caveat, fontweight="bold")
    _NOT_MAPS.get(name, tree_maps.maps)(figure, table, styles)


def draw(
    name: str, table: pd.DataFrame, styles: Styles, paths: Iterable[PathLike], *, synthetic: bool
) -> None:
    # The heat map is set at the size of print, so its pixels must be finer.
    with saved_figure(paths, dpi=300 if name == "heatmap" else 130) as figure:
        fill(figure, name, table, styles, synthetic=synthetic)
