"""The corpora behind the page. They are read once, and grouped as each question asks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from udshape.corpora.design import Design, for_many_designs
from udshape.corpora.options import Options
from udshape.corpora.reading import Inputs, named
from udshape.errors import UdshapeError, unknown
from udshape.progress import gathered_notices
from udshape.wording import counted

_DESIGNS_KEPT = 3
_USES_OF_A_DESIGN = 200  # it remembers the words that fit each clause, so it grows with use


@dataclass
class _Kept:
    design: Design
    notes: list[str]
    uses: int = 0


class Served:
    """`files` has each corpus's path as the user wrote it, and `options` say how it was read.

    The `notes` of the reading name folders, so an answer repeats only what was `skipped`.
    """

    def __init__(self, files: Sequence[str], options: Mapping[str, Any]) -> None:
        self.files: dict[str, str] = named(files)
        self.options, checked = dict(options), Options.given(options)
        with gathered_notices() as self.notes:
            inputs = Inputs(self.files, checked, columns=None)
            joined = inputs.metadata.joined(inputs.catalogues, checked.documents)
        self.forests = {name: each.forest.loaded() for name, each in joined.items()}
        for name in (name for name, forest in self.forests.items() if not len(forest)):
            raise UdshapeError(f"Too few trees: {name} has none")
        self._catalogues = {name: for_many_designs(each) for name, each in self.forests.items()}
        self.skipped = [
            f"Left out of {name}: {counted(len(read.rejected), 'sentence')} with a broken tree."
            for name, read in inputs.catalogues.items()
            if read.rejected
        ]
        own_keys = {key for read in inputs.catalogues.values() for key in read.keys}
        self._partial_columns = {
            key
            for forest in self.forests.values()
            for key, values in forest.keys.items()
            if key not in own_keys and not all(values)
        }
        self._designs: dict[str, _Kept] = {}

    def chosen(self, names: Sequence[str]) -> dict[str, str]:
        """With no names, all of them. Each keeps the name that it has on the page."""
        for name in {*names} - {*self.files}:
            raise UdshapeError(unknown("corpus", name, self.files))
        return {name: path for name, path in self.files.items() if name in names or not names}

    def reading_options(self, names: Sequence[str]) -> dict[str, Any]:
        """Those of a command that reads only these corpora."""
        others = {name: path for name, path in self.files.items() if name not in self.chosen(names)}
        spellings = {*others, *others.values(), *(Path(path).name for path in others.values())}
        encodings = [
            each
            for each in self.options.get("encoding", ())
            if each.rpartition("=")[0] not in spellings
        ]
        return {n: value for n, value in (self.options | {"encoding": encodings}).items() if value}

    def design(self, names: Sequence[str], options: Mapping[str, Any]) -> tuple[Design, list[str]]:
        """With the notices of its making. Finding copies and units is most of a question's work."""
        key = json.dumps([names, options])
        kept = self._designs.pop(key, None)
        if kept is None or kept.uses >= _USES_OF_A_DESIGN:
            kept = self._new_design(names, options)
        kept.uses += 1
        self._designs = dict([*self._designs.items(), (key, kept)][-_DESIGNS_KEPT:])
        return kept.design, kept.notes

    def _new_design(self, names: Sequence[str], options: Mapping[str, Any]) -> _Kept:
        for option in ("documents", "pair_by"):
            if self._is_partial_column(options.get(option)):
                raise UdshapeError(
                    f"Some sentences have no row of the metadata, and so no {options[option]}. "
                    "The page cannot take documents or pairs from it, but the commands can."
                )
        if (documents := self.options.get("documents")) and not self._is_partial_column(documents):
            options = {**options, "documents": documents}  # for the paragraph on methods
        # They go by the names that a command would give them, if it read only these.
        chosen = self.chosen(names)
        catalogues = [self._catalogues[name] for name in chosen]
        corpora = dict(zip(named(list(chosen.values())), catalogues, strict=True))
        with gathered_notices() as notes:
            design = Design.of(corpora, options, None)
            if options.get("trend"):
                design.counted  # noqa: B018 (it says only once which groups have no trend)
        return _Kept(design, notes)

    def _is_partial_column(self, selector: str | None) -> bool:
        """Whether it names a column of the metadata that some sentences lack."""
        return (selector or "").partition("=")[0].strip() in self._partial_columns
