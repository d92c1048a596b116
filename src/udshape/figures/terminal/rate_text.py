"""Rates with their intervals and tests, and concordances."""

import math
from typing import TYPE_CHECKING, Any

from udshape.figures.terminal.layout import paragraph, say, shown, table
from udshape.wording import counted, figure, probability, rate

if TYPE_CHECKING:
    import pandas as pd

_CONTEXT = 40  # characters


def rate_cells(row: dict[str, Any]) -> dict[str, str]:
    cells: dict[str, str] = {
        name: row[name] for name in ("feature", "scale", "key", "corpus") if name in row
    }
    if "feature" not in row:
        cells |= {"count": f"{row['count']:,}", "total": f"{row['total']:,}"}
    has_rate = math.isfinite(row["high"])
    cells["rate"] = rate(row["rate"]) if math.isfinite(row["rate"]) else ""
    cells["95% interval"] = f"{rate(row['low'])} to {rate(row['high'])}" if has_rate else ""
    if "p_value" in row:
        ends = f"{row['log_ratio_low']:+.2f} to {row['log_ratio_high']:+.2f}"
        cells["log2 ratio"] = f"{row['log_ratio']:+.2f} ({ends})" * math.isfinite(row["log_ratio"])
        for name, heading in {"cohens_d": "d", "p_value": "p", "q_value": "q"}.items():
            if name in row:
                shape = figure if heading == "d" else probability
                cells[heading] = shape(row[name]) if math.isfinite(row[name]) else ""
    return cells if "feature" in row else cells | {"units": counted(row["units"], row["unit"])}


def print_rates(rates: "pd.DataFrame") -> None:
    rows = [rate_cells(row) for row in rates.to_dict("records")]
    if rows:
        table(
            list(rows[0]), (list(row.values()) for row in rows), list(rows[0]).index("corpus") + 1
        )
        say()
    for text in (rates.attrs["conclusion"], *rates.attrs["notes"]):
        paragraph(text)


def print_concordance(lines: "pd.DataFrame") -> None:
    places = [
        f"{path}:{line}" if path else name
        for path, line, name in zip(lines.path, lines.line, lines.sentence_id, strict=True)
    ]
    width = max(map(len, places), default=0)
    texts = [
        f"{place:<{width}}  {left[-_CONTEXT:]:>{_CONTEXT}} {shown(marked)} "
        f"{right[:_CONTEXT]}".rstrip()
        for place, left, marked, right in zip(
            places, lines.left, lines.marked, lines.right, strict=True
        )
    ]
    for start in range(0, len(texts), 1000):
        say(*texts[start : start + 1000])
