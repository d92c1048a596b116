"""A result's figure as SVG, at its own width and at a phone's."""

import warnings
from io import StringIO
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from udshape.render.result import Result, Row
from udshape.wording import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PHONE, _NARROWEST_PLOT = 3.7, 1.4  # inches
_TICKS_ON_A_PHONE = 4
_PIXELS_A_POINT = 96 / 72


def drawn(result: Result) -> Row:
    """Each is the text of a file, with its size in pixels."""
    from matplotlib.ticker import MaxNLocator

    with warnings.catch_warnings():
        # The browser sets the type, and has fonts that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = result.figure()
        wide = _svg(figure)
        if (width := _narrowest(figure)) >= figure.get_figwidth():
            return {"wide": wide, "narrow": None}
        figure.set_figwidth(width)
        if isinstance(ticks := figure.axes[0].xaxis.get_major_locator(), MaxNLocator):
            ticks.set_params(nbins=_TICKS_ON_A_PHONE)
        return {"wide": wide, "narrow": _svg(figure)}


def _narrowest(figure: "Figure") -> float:
    """Only a single plot can give up room. Its labels keep theirs."""
    if len(figure.axes) != 1:
        return figure.get_figwidth()
    labels = (1 - figure.axes[0].get_position().width) * figure.get_figwidth()
    return max(labels + _NARROWEST_PLOT, _PHONE)


def _svg(figure: "Figure") -> Row:
    figure.savefig(file := StringIO(), format="svg", bbox_inches="tight", metadata={"Date": None})
    text = printable(file.getvalue())  # XML has no place for control characters
    _, _, width, height = ElementTree.fromstring(text).attrib["viewBox"].split()
    return {
        "svg": text,
        "width": round(float(width) * _PIXELS_A_POINT),
        "height": round(float(height) * _PIXELS_A_POINT),
    }
