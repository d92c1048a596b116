"""Which treebanks a study's atlas has, and what the user knows of them."""

import re
from functools import cached_property
from pathlib import Path

from udshape.errors import UdshapeError
from udshape.formats.files import given_path, name_of, reading_errors
from udshape.study.config import Config

_FACTS = ("language", "iso", "family", "genus", "release", "licence")


class AtlasInputs:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.roots = config.atlas.folders or ([config.ud_dir] if config.ud_dir else [])

    @cached_property
    def _given(self) -> dict[str, dict[str, str]]:
        if not self._config.atlas.facts:
            return {}
        from udshape.sources.records import table_records  # planning otherwise loads no Arrow

        path, found = given_path(self._config.atlas.facts), {}
        with reading_errors(name_of(path), "utf-8"):
            records = table_records(path.read_text("utf-8-sig"), name_of(path), "treebank")
        for record in records:
            row = {key.strip().lower(): str(cell).strip() for key, cell in record.fields.items()}
            if "treebank" not in row:
                raise UdshapeError(f"atlas.facts: {name_of(path)} has no column named treebank")
            found[row["treebank"].removeprefix("UD_")] = {k: row[k] for k in _FACTS if row.get(k)}
        return found

    def facts(self, treebank: str, folder: Path) -> dict[str, str]:
        """A release's folder and archive have its number in their names."""
        source = folder.absolute().parent.name if self.roots else self._config.downloads.ud.url
        release = re.search(r"ud-treebanks-v(\d+\.\d+)", source)
        return {"release": release[1] if release else "", **self._given.get(treebank, {})}
