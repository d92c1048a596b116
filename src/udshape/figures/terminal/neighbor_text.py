import pandas as pd

from udshape.figures.terminal.layout import say, shown


def print_neighbors(table: pd.DataFrame) -> None:
    for row in table.itertuples():
        if row.rank == 1:
            say(f"{row.query_id}: {shown(row.query_text)}")
        say(f"  TED {row.ted:<3} {row.sentence_id}: {shown(row.text)}")
