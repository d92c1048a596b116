"""Checks on where results go, and results as CSV or JSON."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from udshape.errors import UdshapeError
from udshape.progress import write_result
from udshape.wording import listed

FIGURE_ENDINGS = (".pdf", ".svg", ".png")


@dataclass
class Format:
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False

    def __post_init__(self) -> None:
        if self.as_json and self.as_csv:
            raise UdshapeError("Choose one of --json and --csv")


def check_output(
    output: Path, corpora: Iterable[str], *models: str | None, endings: Sequence[str] = ()
) -> None:
    """Fail before the work, and never write over anything that the command reads."""
    if output.is_dir():
        raise UdshapeError(f"{output} is a folder; name a file to write")
    if endings and output.suffix.lower() not in endings:
        raise UdshapeError(f"{output}: the formats that can be written are {listed(endings)}")
    if output.is_file():
        written = output.stat()
        if any(os.path.samestat(written, read) for read in _read_files(corpora, models)):
            raise UdshapeError(f"{output} is also an input; name another file to write")
    elif output.exists():
        return  # a pipe or a device
    folder = next(parent for parent in output.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UdshapeError(f"Cannot write {output}. Choose a folder that you can write to.")


def _read_files(corpora: Iterable[str], models: Iterable[str | None]) -> list[os.stat_result]:
    from udshape.models.model import SHIPPED
    from udshape.sources.text_files import input_files

    files, corpora = list(SHIPPED.iterdir()), list(corpora)
    files += [file for path in corpora if path != "-" for file in input_files(path)]
    for model in (Path(path).expanduser() for path in models if path):
        files += [model, *model.rglob("*")]  # a spaCy model is a folder
    redirected = [os.fstat(0)] if "-" in corpora else []
    return [file.stat() for file in files if file.exists()] + redirected


def print_json(rows: list[dict[str, Any]]) -> None:
    write_result(json.dumps(rows, indent=2) + "\n")


def print_csv(rows: list[dict[str, Any]], columns: Sequence[str] | None = None) -> None:
    """`columns` gives the header where there may be no rows."""
    import pandas as pd

    from udshape.formats.tables import to_csv

    # A file of results must not depend on the locale.
    write_result(to_csv(pd.DataFrame(rows, columns=None if rows else columns)), "utf-8")
