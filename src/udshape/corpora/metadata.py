"""Tables that describe documents, files or sentences. Their columns become comments."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from udshape.corpora import selection
from udshape.corpora.metadata_files import USUAL_ENDING, CorpusFiles, Tables, absolute, table_beside
from udshape.corpora.metadata_ids import NO_ROW, Match, Subjects, Table, best_match, values_of
from udshape.corpora.options import Options
from udshape.corpora.selection import Catalogues
from udshape.corpora.stored_copy import original_paths
from udshape.errors import UdshapeError, unknown
from udshape.formats.files import name_of, sha256
from udshape.formats.folders import without_ending
from udshape.formats.sheets import Sheet, read_sheet, sheet_of_frame, tidy
from udshape.progress import log, track
from udshape.sources.text_files import input_files
from udshape.trees.columns import ALL, chosen
from udshape.trees.forest import Forest
from udshape.trees.groups import grouped, renamed, short_names
from udshape.trees.sentences import Texts, compact
from udshape.wording import counted

_MISSING = {"-", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL"}
_CODES = {"NA": re.compile("[A-Z]{2}"), "nan": re.compile("[a-z]{3}")}  # Namibia, and Min Nan
_FRAME = "The metadata"


class Metadata:
    """The tables that the options name for these corpora, which are paths or forests."""

    def __init__(self, options: Options, corpora: Iterable[Any]) -> None:
        if options.metadata_id and not options.metadata:
            raise UdshapeError("--metadata-id names a column of --metadata, which is not given")
        self._options, self._given, self._corpora = options, options.metadata or [], list(corpora)
        self._paths = [path for corpus in self._corpora for path in original_paths(corpus)]

    @cached_property
    def _places(self) -> dict[str, Path]:
        """The corpora's files, under each name by which a forest may know them."""
        files = {name_of(f): f for path in self._paths if path != "-" for f in input_files(path)}
        short = short_names(files)
        for forest in (each for each in self._corpora if isinstance(each, Forest)):
            files |= {path: Path(path) for path in dict.fromkeys(forest.paths) if path}
        names = [*short_names(files).items(), *short.items(), *zip(files, files, strict=True)]
        return {name: absolute(files[path]) for path, name in names}

    @cached_property
    def _sources(self) -> list[tuple[str, Tables | pd.DataFrame]]:
        if not self._given:
            return []
        files = CorpusFiles(self._places.values())
        if len(self._given) > 1 and all(isinstance(each, str) for each in self._given):
            # Each file's own table, named one by one.
            for ending, tables in files.beside(list(map(absolute, self._given))).items():
                if len(tables) == len(self._given):
                    return [(f"*{ending}", tables)]
        return [
            (name_of(absolute(each).name), files.tables(each))
            if isinstance(each, str)
            else (_FRAME, each)
            for each in self._given
        ]

    @property
    def files(self) -> list[Path]:
        return [file for _, tables in self._sources if isinstance(tables, dict) for file in tables]

    @property
    def settings(self) -> dict[str, list[str]]:
        """For the provenance, in which the folders of someone's machine have no place."""
        names = ["DataFrame" if name == _FRAME else name for name, _ in self._sources]
        return {"metadata": names} if names else {}

    def hashes(self) -> dict[str, str]:
        """What cannot be read again, such as a frame or a pipe, has its cells hashed."""
        files = {name_of(file): file for file in self.files if file.is_file()}
        found = {short: sha256(files[path]) for path, short in short_names(files).items()}
        for number, (_, source) in enumerate(self._sources):
            if not (isinstance(source, dict) and all(map(Path.is_file, source))):
                cells = repr({k: v.tolist() for k, v in self._tables[number].columns.items()})
                found[f"metadata {number + 1}"] = hashlib.sha256(cells.encode()).hexdigest()
        return found

    @cached_property
    def _encodings(self) -> tuple[dict[Path, str], list[str]]:
        """Those of the tables, and the options that are left for the corpora."""
        options = self._options.encoding or []
        general = [option for option in options if "=" not in option]
        found, left = dict.fromkeys(self.files, general[-1] if general else "utf-8"), list(general)
        for option in (option for option in options if "=" in option):
            name, _, encoding = option.rpartition("=")
            meant = self._tables_called(name)
            found |= dict.fromkeys(meant, encoding)
            if not meant:
                left.append(option)
        return found, left

    def _tables_called(self, name: str) -> list[Path]:
        """A corpus keeps a name that it shares with a table."""
        if not name or name in (without_ending(Path(path).name) for path in self._paths):
            return []
        return [
            file
            for called, tables in self._sources
            for file in (tables if isinstance(tables, dict) else ())
            if name in (file.name, file.stem) or file == absolute(name) or Path(name).name == called
        ]

    @property
    def encodings_of_corpora(self) -> list[str]:
        return self._encodings[1]

    @cached_property
    def _tables(self) -> list[Table]:
        found = []
        for name, source in self._sources:
            if isinstance(source, dict):
                read = track(source.items(), "Tables of metadata", len(source))
                sheets: Iterable[tuple[Sheet, Path | None]] = (
                    (read_sheet(t, self._encodings[0][t]), file) for t, file in read
                )
            else:
                sheets = [(sheet_of_frame(source, name), None)]
            found.append(_as_one(name, sheets))
        return found

    def joined(self, forests: Catalogues, documents: str | None) -> Catalogues:
        """With the tables' columns, and with `documents`, which may name one of those."""
        if not self._given:
            self.mention_tables()
            return selection.with_named_documents(forests, documents)
        try:
            forests, documents = selection.with_named_documents(forests, documents), None
        except UdshapeError:
            if _key_of(documents) in (key for forest in forests.values() for key in forest.keys):
                raise
        own_keys = {key for forest in forests.values() for key in forest.keys}
        for table, (column, key) in zip(self._tables, self._id_columns(), strict=True):
            match = best_match(table, Subjects(list(forests.values()), self._places), column, key)
            _refuse_unlike_rows(table, match)
            _say_what_is_alone(table, match)
            forests = _with_columns(forests, table, match)
        # Or a sentence without a row would be put in the pair of the one before it.
        if (pair_by := self._options.pair_by) and _key_of(pair_by) not in own_keys:
            forests = selection.having(forests, [_key_of(pair_by)])
        return _with_documents_of_column(forests, documents) if documents else forests

    def mention_tables(self) -> None:
        if table := next(filter(None, map(table_beside, self._paths)), None):
            log.warning(
                f"The corpus has tables of metadata, such as {name_of(table.name)}. "
                f"To use their columns as keys, add --metadata={USUAL_ENDING}"
            )

    def _id_columns(self) -> list[tuple[str, str]]:
        """For each table, the column and the key that the user named, or blanks."""
        named = [each.partition("=") for each in self._options.metadata_id or ()]
        wanted = [(_key_of(tidy(column)), key.strip()) for column, _, key in named]
        known = dict.fromkeys(name for table in self._tables for name in table.columns)
        for column in (column for column, _ in wanted if column not in known):
            raise UdshapeError(f"--metadata-id: {unknown('column', column, known)}")
        if len(wanted) == len(self._tables) and all(
            column in table.columns for (column, _), table in zip(wanted, self._tables, strict=True)
        ):
            return wanted
        return [
            next((each for each in wanted if each[0] in table.columns), ("", ""))
            for table in self._tables
        ]


def _key_of(selector: str | None) -> str:
    return (selector or "").partition("=")[0].strip().removeprefix("#").strip()


def _as_one(name: str, sheets: Iterable[tuple[Sheet, Path | None]]) -> Table:
    """A sheet at a time, and with each distinct cell once, since there may be millions of rows."""
    columns, distinct = dict[str, list[str]](), dict[str, str]()
    places, files = [], list[str]()
    for sheet, file in sheets:
        for key in dict.fromkeys(key for row in sheet.rows for key in row):
            if key not in columns:
                columns[key] = [""] * len(files)
        for key, cells in columns.items():
            own = [row.get(key, "") for row in sheet.rows]
            cells += map(distinct.setdefault, own, own)
        places += [(sheet.name, number) for number in sheet.numbers]
        files += [name_of(file.as_posix()) if file else ""] * len(sheet.rows)
    if not columns:
        raise UdshapeError(f"{name} has no rows under its headings")
    arrays = {key: np.array(columns.pop(key), object) for key in list(columns)}
    return Table(f"*{name}" if name[0] in "-_." else name, arrays, places, files)


def _refuse_unlike_rows(table: Table, match: Match) -> None:
    first: dict[tuple[str, str], int] = {}
    for row, (file, id_) in enumerate(zip(match.files, match.ids, strict=True)):
        earlier = first.setdefault((file, id_), row)
        if earlier == row or not id_ or id_ in _MISSING:
            continue
        for name, cells in table.columns.items():
            if cells[row] != cells[earlier] and not {cells[row], cells[earlier]} <= {"", *_MISSING}:
                (a, n), (b, m) = table.places[earlier], table.places[row]
                rows = f"{a}, rows {n} and {m}" if a == b else f"{a}, row {n}, and {b}, row {m}"
                raise UdshapeError(
                    f"{rows}: the {match.column} {id_!r} has both {cells[earlier]!r} and "
                    f"{cells[row]!r} as its {name}. Keep one of the rows, or name another column "
                    "of ids with --metadata-id."
                )


def _say_what_is_alone(table: Table, match: Match) -> None:
    subject, of_thing = match.subject, match.of_thing.tolist()
    noun = subject.noun
    log.info(f"{table.name}: the column {match.column!r} names {noun}s")
    ids = list(zip(match.files, match.ids, strict=True))
    used = {ids[row] for row in of_thing if row != NO_ROW}
    if unused := [row for row, each in enumerate(ids) if each not in used]:
        sheet, number = table.places[unused[0]]
        log.warning(
            f"{table.name}: no {noun} was found for {len(unused):,} of {counted(len(ids), 'row')}, "
            f"such as {match.ids[unused[0]]!r} ({sheet}, row {number})"
        )
    # A speaker is one and the same in every file. A document that the files mark is not.
    is_of_file = subject.key in ("newdoc", "file", "sent_id")
    things = [each if is_of_file else each[0] for each in subject.things]
    known = [n for n, spellings in enumerate(subject.spellings) if spellings]
    if alone := {things[n]: n for n in reversed(known) if of_thing[n] == NO_ROW}:
        log.warning(
            f"{table.name}: no row was found for {len(alone):,} of "
            f"{counted(len({things[n] for n in known}), noun)}, "
            f"such as {subject.name(min(alone.values()))!r}"
        )
    if n_unknown := int(np.isin(subject.of_sentence, known, invert=True).sum()):
        log.warning(f"{table.name}: no row for {counted(n_unknown, 'sentence')} without a {noun}")
    uses = Counter(row for row in of_thing if row != NO_ROW)
    if is_of_file and (shared := [row for row, n in uses.items() if n > 1]):
        log.warning(
            f"{table.name}: several files have the {noun} {match.ids[shared[0]]!r}, and its row "
            f"holds in each. This is so for {counted(len(shared), 'row')}. "
            "A column named file tells such rows apart."
        )


def _without_missing(table: str, column: str, cells: np.ndarray) -> np.ndarray:
    """NA is a value among codes such as US and GB, and so is a minus beside a plus."""
    values = set(cells) - {""}
    missing, others = values & _MISSING, values - _MISSING
    if "+" in others:
        missing.discard("-")
    for word, code in _CODES.items():
        if word in missing and len(others) > 1 and all(map(code.fullmatch, others)):
            missing.remove(word)
            log.warning(
                f"{table}: {word} counts as a value of {column}, like {min(others)}. "
                "If it stands for a missing one, leave the cell empty."
            )
    return renamed(cells, lambda cell: "" if cell in missing else cell) if missing else cells


def _say_what_looks_alike(table: str, column: str, cells: np.ndarray) -> None:
    first: dict[str, str] = {}
    for value in dict.fromkeys(cells):
        plain = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
        if plain and first.setdefault(plain, value) != value:
            log.warning(f"{table}: {first[plain]!r} and {value!r} count as two values of {column}")
            return


def _with_columns(forests: Catalogues, table: Table, match: Match) -> Catalogues:
    """A column fills the gaps of a comment of its name. If the two disagree, it is renamed."""
    parts = list(forests.values())
    taken = {key for forest in parts for key in forest.keys}
    added: dict[str, Texts] = {}
    for column, cells in table.columns.items():
        if column == match.column and column in taken:
            continue
        if column != match.column:
            cells = _without_missing(table.name, column, cells)
            _say_what_looks_alike(table.name, column, cells)
        distinct = compact(np.append(cells, ""))  # the last is for a sentence without a row
        name, own = column, chosen(distinct, match.of_sentence)
        if column not in (*taken, "text"):
            if any(distinct(match.of_thing)):
                added[name] = own
            continue
        values = own(ALL)
        old = values_of(parts, column)
        both = np.flatnonzero((old != "") & (values != "") & (old != values))
        clash = next((n for n in both if tidy(old[n]) != values[n]), None)
        # Reports always show `text`, and a table's may be private.
        if clash is None and column != "text":
            values = np.where(old != "", old, values)
        else:
            while name in {"text", *taken, *table.columns, *added}:
                name = f"metadata_{name}"
            why = "is kept for the sentence's words"
            if clash is not None:
                why = f"is a key already, with {old[clash][:40]!r} for {values[clash][:40]!r}"
            log.warning(f"{table.name}: {column} {why}. So the table's column is called {name}.")
        if name != column or (values != old).any():
            added[name] = values.__getitem__
    return _split_among(forests, added)


def _split_among(forests: Catalogues, columns: Mapping[str, Texts]) -> Catalogues:
    found, start = {}, 0
    for name, forest in forests.items():
        own = range(start, start + len(forest))
        found[name] = forest.commented({key: chosen(each, own) for key, each in columns.items()})
        start += len(forest)
    return found


def _with_documents_of_column(forests: Catalogues, selector: str) -> Catalogues:
    """A sentence without a value stays in the document that it had."""
    found = selection.with_named_documents(forests, selector)
    for name, forest in forests.items():
        if found[name] is not forest:
            named = grouped(forest.keys, selector)
            documents = np.where(named != "", named, forest.documents)
            found[name] = forest.with_columns(documents=documents, newdocs=forest.documents)
    return found
