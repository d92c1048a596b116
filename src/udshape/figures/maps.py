"""Maps of trees, with a labelled centroid for each group."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from udshape.figures.curves import draw_diameters
from udshape.figures.palette import Styles

_CENTROID_POINTS = 11


def maps(table: pd.DataFrame, styles: Styles) -> Figure:
    panels = list(table.groupby("panel", sort=False))
    figure = Figure(figsize=(9, 9) if len(panels) == 1 else (13.5, 7.3), layout="constrained")
    centroids = {}
    for axes, (title, rows) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
    ):
        axes.set_title(title)
        if title == "Diameters":
            handles = draw_diameters(axes, rows, styles)
        else:
            handles, centroids[axes] = _draw_points(axes, rows, styles)
        axes.legend(
            handles=handles,
            loc="upper center",
            bbox_to_anchor=(0.5, -0.08),
            ncols=4 if len(panels) == 1 else 3,
            frameon=False,
            fontsize=9,
        )
    # Labels are placed on the finished page, so the layout must not move again.
    figure.suptitle(" ")
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for axes, points in centroids.items():
        _label(axes, points)
    return figure


def _draw_points(
    axes: Axes, rows: pd.DataFrame, styles: Styles
) -> tuple[list[Line2D], pd.DataFrame]:
    size = float(np.clip(40_000 / len(rows), 5, 24))
    # In interleaved layers, so that no group buries the others.
    layers = np.arange(len(rows)) % 8
    for (_, group), points in rows.groupby([layers, "group"]):
        colour, marker = styles[group]
        axes.scatter(
            points.x,
            points.y,
            size,
            colour,
            marker=marker,
            alpha=0.55,
            linewidths=0,
            rasterized=True,
        )
    centroids = rows.groupby("group", sort=False)[["x", "y"]].mean()
    cross: dict[str, Any] = {
        "marker": "X",
        "markersize": _CENTROID_POINTS,
        "markeredgecolor": "black",
        "linestyle": "",
    }
    handles = []
    for group, centre in centroids.iterrows():
        colour, marker = styles[group]
        axes.plot(centre.x, centre.y, color=colour, zorder=5, **cross)
        handles.append(Line2D([], [], color=colour, marker=marker, linestyle="", label=group))
    handles.append(Line2D([], [], color="white", label="centroid", **cross))
    axes.set(xlabel="t-SNE dimension 1", ylabel="t-SNE dimension 2")
    return handles, centroids


def _label(axes: Axes, centroids: pd.DataFrame) -> None:
    """Put each name at the nearest spot inside the axes that covers nothing placed before."""
    points = axes.figure.dpi / 72
    centres = axes.transData.transform(centroids.to_numpy())
    reach = 0.6 * _CENTROID_POINTS * points
    taken = [Bbox([centre - reach, centre + reach]) for centre in centres]
    angles = np.radians([0, 180, 90, 270, 30, 150, 210, 330, 60, 120, 240, 300])
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.9, "linewidth": 0}
    for (name, place), centre in zip(centroids.iterrows(), centres, strict=True):
        text = axes.text(
            place.x, place.y, name, ha="center", va="center", fontsize=9, bbox=box, zorder=6
        )
        half = np.array(text.get_window_extent().size) / 2 + 2.5 * points
        for gap in reach + 1 + points * np.arange(0, 300, 8):
            spots = centre + directions * (half + gap)
            boxes = [Bbox([spot - half, spot + half]) for spot in spots]
            free = [
                b
                for b in boxes
                if not b.count_overlaps(taken) and axes.bbox.count_contains(b.corners()) == 4
            ]
            if free:
                taken.append(free[0])
                spot = axes.transData.inverted().transform(free[0].get_points().mean(axis=0))
                text.set_position((spot[0], spot[1]))
                axes.add_artist(
                    Line2D(
                        [place.x, spot[0]],
                        [place.y, spot[1]],
                        color="black",
                        linewidth=0.7,
                        zorder=4,
                    )
                )
                break
