"""The pairwise matrix as a clustered heat map, and a tree of the languages."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram

from udshape.analysis.clusters import cluster, excess_matrix
from udshape.figures.palette import Styles

_EXCESS = "Excess of the Wasserstein distance over its floor"


def _tree(axes: Axes, excess: pd.DataFrame) -> list[str]:
    """Draw the dendrogram with leaf i at height i; return the names in that order."""
    drawn = dendrogram(cluster(excess), no_plot=True)
    for places, heights in zip(drawn["icoord"], drawn["dcoord"], strict=True):
        axes.plot(heights, [(place - 5) / 10 for place in places], color="#333333", linewidth=1)
    axes.set(ylim=(len(excess) - 0.5, -0.5), yticks=[])
    axes.invert_xaxis()
    axes.spines[["left", "right", "top"]].set_visible(False)
    return list(excess.index[drawn["leaves"]])


def heatmap(figure: Figure, table: pd.DataFrame, _: Styles) -> None:
    excess = excess_matrix(table)
    side = 4.5 + 0.19 * len(excess)
    figure.set_size_inches((side + 2.5, side))
    left, axes = figure.subplots(1, 2, width_ratios=[1, 6])
    names = _tree(left, excess)
    left.set_xlabel("Mean excess")
    image = axes.imshow(excess.loc[names, names], cmap="viridis", aspect="auto")
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=9)
    axes.set_yticks(range(len(names)), names, fontsize=9)
    axes.yaxis.tick_right()
    figure.colorbar(image, label=_EXCESS, shrink=0.6)


def language_tree(figure: Figure, table: pd.DataFrame, styles: Styles) -> None:
    excess = excess_matrix(table)
    figure.set_size_inches((8, 2 + 0.25 * len(excess)))
    axes = figure.subplots()
    names = _tree(axes, excess)
    for place, name in enumerate(names):
        axes.plot(0, place, color=styles[name][0], marker=styles[name][1])
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", left=False, labelleft=False, labelright=True)
    axes.set_xlabel(f"{_EXCESS} (average linkage)")
