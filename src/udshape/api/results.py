"""A table that knows its conclusion and its figure."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from udshape.display import as_html, as_text
from udshape.errors import UdshapeError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Table(pd.DataFrame):
    """A DataFrame. What is derived from it is a plain one, as the conclusion may not hold."""

    _metadata = ["_draw"]  # noqa: RUF012
    _draw: Callable[..., None] | None = None

    @classmethod
    def of(cls, rows: pd.DataFrame, draw: Callable[..., None] | None = None) -> Any:
        table = cls(rows)
        table.attrs, table._draw = rows.attrs, draw
        return table

    @property
    def _constructor(self) -> type:
        return pd.DataFrame

    @property
    def conclusion(self) -> str:
        return self.attrs.get("conclusion", "")

    def draw(self, figure: "Figure", rows: pd.DataFrame) -> None:
        if self._draw is None:
            raise UdshapeError("This table has no figure")
        self._draw(figure, rows)

    def figure(self) -> "Figure":
        """What the command's `-o` saves, as a matplotlib figure."""
        from udshape.figures.saving import new_figure

        with new_figure() as figure:
            self.draw(figure, self)
        return figure

    def _said(self) -> list[str]:
        return [self.conclusion, *self.attrs.get("notes", ())]

    def __repr__(self) -> str:
        return as_text(self._said(), pd.DataFrame(self))

    def _repr_html_(self) -> str:
        return as_html(self._said(), pd.DataFrame(self))
