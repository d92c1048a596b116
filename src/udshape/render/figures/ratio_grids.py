"""The ratios of many corpora, as a grid of colours."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from udshape.wording import SIGNIFICANCE

_TYPE, _CELL_INCHES, _INCHES_A_LETTER = 8, 0.18, 0.07
_LONGEST_LABEL = 40
_DEEPEST = 2  # four times as frequent; one extreme ratio must not fade the others


def short_label(name: str) -> str:
    """Names differ at either end, so a long one loses its middle."""
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}\u2026{name[1 - half :]}"


def ratio_grid(figure: Figure, table: pd.DataFrame, corpora: list[str], label: str) -> None:
    """A row a feature and a column a corpus. A cell with no ratio stays blank."""
    features = list(table.feature.unique())
    ratios, q_values = (
        table.pivot(index="feature", columns="corpus", values=name)
        .reindex(index=features, columns=corpora)
        .to_numpy(float)
        for name in ("log_ratio", "q_value")
    )
    rows, columns = (list(map(short_label, names)) for names in (features, corpora))
    left, top = (_INCHES_A_LETTER * max(map(len, names)) for names in (rows, columns))
    width = max(_CELL_INCHES * len(columns), 2)
    figure.set_size_inches(left + width + 0.2, top + _CELL_INCHES * len(rows) + 1.1)

    axes = figure.subplots()
    cells = axes.pcolormesh(
        ratios, cmap="RdBu_r", vmin=-_DEEPEST, vmax=_DEEPEST, edgecolors="white", linewidth=0.5
    )
    y, x = np.nonzero(np.isfinite(ratios) & ~(q_values < SIGNIFICANCE))
    colours = np.where(np.abs(ratios[y, x]) > 0.7 * _DEEPEST, "white", "#555555")
    axes.scatter(x + 0.5, y + 0.5, 8, colours, marker="x", linewidths=0.5)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.xaxis.tick_top()
    axes.invert_yaxis()
    axes.tick_params(labelsize=_TYPE, length=0)
    axes.spines[:].set_visible(False)

    scale = figure.colorbar(cells, location="bottom", extend="both", aspect=25, pad=0.02)
    scale.solids.set_rasterized(False)  # type: ignore[union-attr]
    scale.set_label(label, size=_TYPE)
    scale.ax.tick_params(labelsize=_TYPE, width=0.5)
