"""The corpora in the order of their distance from the reference."""

from functools import partial
from typing import TYPE_CHECKING, Any

from udshape.render.result import Result
from udshape.tasks.matrix import Matrix
from udshape.wording import SIGNIFICANCE, figure, interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Ranking(Result):
    """The rows of a matrix that hold its first corpus, the farthest first."""

    def __init__(self, matrix: Matrix) -> None:
        self._reference, self._decimals = matrix.names[0], matrix.comparer.metric.decimals
        rows = matrix.rows[matrix.rows.a == self._reference]
        self.rows = rows.sort_values("excess", ascending=False, kind="stable")
        super().__init__(self.rows, self._said())

    def _said(self) -> str:
        farthest, nearest = self.rows.iloc[0], self.rows.iloc[-1]
        said = (
            f"The reference is {self._reference}. Farthest from it is {self._named(farthest)}. "
            f"Nearest is {self._named(nearest)}."
        )
        if not (self.rows.q_value < SIGNIFICANCE).any():
            said += " None is shown to differ from it, so that order may be chance."
        elif not farthest.excess_low > nearest.excess_high:
            said += " The gap between these two may be chance."
        return f"{said} The excess is the distance less what chance alone would give."

    def _named(self, row: Any) -> str:
        written = partial(figure, decimals=self._decimals)
        ends = interval(row.excess_low, row.excess_high, written)
        said = f"{row.b}, with an excess of {written(row.excess)}"
        return f"{said} ({ends})" if ends else said

    def draw(self, figure: "Figure") -> None:
        from udshape.render.figures.rates import dots

        rows, columns = (
            self.rows.assign(corpus=self.rows.b),
            ["excess", "excess_low", "excess_high"],
        )
        label = "excess distance from the reference, with 95% interval"
        dots(figure, rows, "corpus", columns, label).axvline(0, color="#888888", linewidth=0.6)
