"""Which treebanks a study's atlas has, and what the user knows of them."""

import csv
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
        path = given_path(self._config.atlas.facts)
        with reading_errors(name_of(path), "utf-8"):
            rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
        if "treebank" not in (rows.fieldnames or ()):
            raise UdshapeError(f"atlas.facts: {name_of(path)} has no column named treebank")
        return {row["treebank"]: {key: row[key] for key in _FACTS if row.get(key)} for row in rows}

    def facts(self, treebank: str, folder: Path) -> dict[str, str]:
        """A release's folder and archive have its number in their names."""
        source = folder.absolute().parent.name if self.roots else self._config.downloads.ud.url
        release = re.search(r"ud-treebanks-v(\d+\.\d+)", source)
        return {"release": release[1] if release else "", **self._given.get(treebank, {})}
