"""A corpus's place in the atlas, in a screen or two."""

from typing import Any

from udshape.figures.terminal.layout import paragraph, say, shown, table
from udshape.wording import counted, figure, rate


def nearest_cells(row: dict[str, Any]) -> dict[str, str]:
    return {
        "treebank": row["treebank"],
        "family": ", ".join(filter(None, (row["family"], row["genus"]))),
        "distance": figure(row["distance"]),
        "95% interval": f"{figure(row['low'])} to {figure(row['high'])}",
    }


def print_place(found: Any, top: int) -> None:
    """`found` is the result of `udshape.atlas`."""
    cells = list(map(nearest_cells, found[:top].to_dict("records")))
    table(list(cells[0]), (list(row.values()) for row in cells), n_names=2)
    say()
    for text in (found.conclusion, *found.attrs["notes"]):
        paragraph(text)
    reasons = found.reasons[found.reasons.treebank == found.reasons.treebank[0]]
    for effect, part in reasons.groupby("effect", sort=False):
        verb = {"close": "brings", "apart": "keeps"}[effect]
        say("", f"What {verb} {part.treebank.iloc[0]} {effect}, per 100 dependencies:")
        for row in part.itertuples():
            rates = f"{rate(row.rate)} here, {rate(row.treebank_rate)} there"
            say(f"  {row.pattern}: {rates}, {rate(row.atlas_rate)} in the average treebank")
    say()
    paragraph(found.oddities.attrs["conclusion"])
    for row in found.oddities.drop_duplicates("pattern")[:top].itertuples():
        uses = f"{counted(row.count, 'time')}; in {counted(row.treebanks, 'other treebank')}"
        say(f"  {row.pattern}: {row.description} ({uses})")
        say(f"      {row.path}:{row.line}: {shown(row.sentence, 200)}")
