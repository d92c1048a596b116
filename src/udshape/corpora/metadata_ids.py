"""Which column of the metadata holds the ids, what they are ids of, and so each sentence's row."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from pathlib import Path, PurePosixPath

import numpy as np

from udshape.errors import UdshapeError, unknown
from udshape.formats.files import name_of
from udshape.formats.folders import without_ending
from udshape.formats.sheets import tidy
from udshape.trees.catalogue import Catalogue
from udshape.trees.groups import ALONE, blanks, numbered, numbered_pairs
from udshape.wording import listed

NO_ROW = -1
_NEAR_TIE = 0.8  # of the best score. Row numbers may match numbered documents about as well as ids
_PLAIN_ID = re.compile(r"[A-Za-z][!-~]*")  # which has no other spelling
_NAMES_FILES = re.compile(r"file([ _]?name)?|path", re.IGNORECASE)


@dataclass
class Table:
    """The rows of one table, or of all those that stand beside the files."""

    name: str
    columns: dict[str, np.ndarray]
    places: list[tuple[str, int]]  # each row's table and number
    files: list[str]  # the one file that a row is about, or ""


def _without_zeros(id_: str) -> str:
    """A spreadsheet makes 007 into 7, and pandas makes 7 into 7.0."""
    found = re.fullmatch(r"0*(\d+)(\.0)?", id_) if id_[:1].isdigit() else None
    return found[1] if found else id_


def _bare_file(id_: str) -> str:
    return _without_zeros(without_ending(id_.replace("\\", "/").rpartition("/")[2]))


def _spellings_of_file(path: str, _: str) -> list[str]:
    parts = PurePosixPath(path).parts
    ends = [str(PurePosixPath(*parts[start:])) for start in range(len(parts))]
    ends = [each for end in ends for each in (end, end.replace("/", "\\"))]
    return [each for end in ends for each in (end, without_ending(end))]


def _spellings_of_document(name: str, file: str) -> list[str]:
    """A document whose id an earlier file has too is named `id (file)`."""
    id_, bracket, rest = name.rpartition(" (")
    is_suffixed = bracket and rest.rpartition("/")[2] == f"{file.rpartition('/')[2]})"
    return [name, id_] if is_suffixed else [name]


class Subject:
    """What ids may be ids of: documents, files, sentences, or the values of a comment."""

    def __init__(self, key: str, noun: str, values: np.ndarray, files: np.ndarray) -> None:
        self.key, self.noun = key, noun
        numbers, self.things = numbered_pairs(values, files)
        self.of_sentence = numbers.astype(np.int32)
        spell = _spellings_of_file if noun == "file" else _spellings_of_document
        self.spellings = [spell(tidy(id_), file) if id_ else [] for id_, file in self.things]
        self.loosely: Callable[[str], str] = _bare_file if noun == "file" else _without_zeros

    @cached_property
    def loose_ids(self) -> list[str]:
        return [self.loosely(each[-1]) if each else "" for each in self.spellings]

    @cached_property
    def _sharing(self) -> Counter[str]:
        """For each loose id, how many ids come to it."""
        place = 0 if self.noun == "file" else -1
        ids = zip(self.spellings, self.loose_ids, strict=True)
        return Counter({spellings[place]: loose for spellings, loose in ids if spellings}.values())

    def may_match(self, ids: set[str]) -> bool:
        return any(self.loosely(id_) in self._sharing for id_ in ids)

    def rows(self, ids: np.ndarray, files: Sequence[str]) -> np.ndarray:
        """Each thing's first row. A loose match counts only where it is unique on both sides."""
        exact: dict[tuple[str, str], int] = {}
        for row, place in enumerate(zip(files, ids, strict=True)):
            exact.setdefault(place, row)
        loose: dict[tuple[str, str], int] = {}
        for (file, id_), row in exact.items():
            place = file, self.loosely(id_)
            loose[place] = NO_ROW if place in loose else row

        def row_of(file: str, spellings: list[str], loose_id: str) -> int:
            for place in ((own, id_) for id_ in spellings for own in (file, "")):
                if place in exact:
                    return exact[place]
            if self._sharing[loose_id] != 1:
                return NO_ROW
            return loose.get((file, loose_id), loose.get(("", loose_id), NO_ROW))

        their_files = [file for _, file in self.things]
        return np.array(list(map(row_of, their_files, self.spellings, self.loose_ids)), np.int32)

    def name(self, thing: int) -> str:
        id_ = self.things[thing][0]
        return PurePosixPath(id_).name if self.noun == "file" else id_


def values_of(forests: Sequence[Catalogue], key: str) -> np.ndarray:
    return np.concatenate([forest.keys.get(key, blanks(len(forest))) for forest in forests])


class Subjects:
    """`places` has the file that each of the forests' paths stands for."""

    def __init__(self, forests: Sequence[Catalogue], places: Mapping[str, Path]) -> None:
        self._forests = forests
        numbers, paths = numbered(np.concatenate([forest.paths for forest in forests]))
        whole = [name_of(places[path].as_posix()) if path in places else path for path in paths]
        self._files = np.array(whole, object)[numbers]
        marked, named = values_of(forests, "newdoc"), np.concatenate([f.documents for f in forests])
        self.files = Subject("file", "file", self._files, self._files)
        self.usual = [Subject("newdoc", "document", marked, self._files)]
        if (named != marked).any() and not named[0].startswith(ALONE):
            self.usual.append(Subject("documents", "document", named, self._files))
        self.usual.append(self.files)
        self._comments = {key: None for forest in forests for key in forest.keys}

    @cached_property
    def sentences(self) -> Subject:
        return Subject("sent_id", "sentence", values_of(self._forests, "sent_id"), self._files)

    @property
    def first_sentence(self) -> Subject:
        return Subject("sent_id", "sentence", self._forests[0][:1].ids, self._files[:1])

    def sentence_ids_among(self, ids: set[str]) -> set[str]:
        """Loosely. Most tables are not of sentences, whose ids need then never be held at once."""
        found = set[str]()
        for own in (each.texts("ids")(trees) for each in self._forests for trees in each.parts):
            found.update(ids.intersection(own))
            for id_ in map(tidy, filterfalse(_PLAIN_ID.fullmatch, own)):
                found.update(ids.intersection(map(_without_zeros, (id_, id_.rpartition(" (")[0]))))
        return found

    def named(self, key: str) -> Subject:
        known = {subject.key: subject for subject in self.usual}
        if key not in {*known, *self._comments}:
            raise UdshapeError(f"--metadata-id: {unknown('key', key, {**known, **self._comments})}")
        return self.sentences if key == "sent_id" else known.get(key) or self._comment(key)

    def _comment(self, key: str) -> Subject:
        return Subject(key, f"{key!r} value", values_of(self._forests, key), self._files)

    def of_column(self, column: str, *, has_sentence_ids: bool) -> Iterator[Subject]:
        """Documents and sentences are often both numbered, so a telling heading is believed."""
        words = re.findall("[a-z]+", column.lower())
        is_of_sentences = bool({"sent", "sentence"} & {*words})
        is_of_wholes = bool({"doc", "document", "newdoc", "file", "filename"} & {*words})
        may_be_of_sentences = has_sentence_ids and (is_of_sentences or not is_of_wholes)
        for subject in [*self.usual, self.sentences] if may_be_of_sentences else self.usual:
            if is_of_sentences == is_of_wholes or is_of_sentences == (subject.noun == "sentence"):
                yield subject
        for key in self._comments:
            if key.lower() == column.lower() and key not in ("newdoc", "sent_id"):
                yield self._comment(key)


class Match:
    """A column, taken as the ids of a subject."""

    def __init__(self, table: Table, column: str, subject: Subject, files: list[str]) -> None:
        self.column, self.subject, self.files = column, subject, files
        self.ids = table.columns[column]
        self.of_thing = subject.rows(self.ids, files)
        self.of_sentence = self.of_thing[subject.of_sentence]
        # A column of genres may match every sentence, but with few of its rows.
        share_of_rows = len(set(self.of_thing.tolist()) - {NO_ROW}) / len(self.ids)
        self.score = share_of_rows * float(np.mean(self.of_sentence != NO_ROW))

    def contradicts(self, best: "Match") -> bool:
        compared = self.of_sentence != NO_ROW
        if (best.of_sentence[compared] == NO_ROW).any() and self.score == best.score:
            return True
        compared &= best.of_sentence != NO_ROW
        ours, theirs = self.of_sentence[compared], best.of_sentence[compared]
        return bool((self.ids[ours] != self.ids[theirs]).any())


def best_match(table: Table, subjects: Subjects, column: str = "", key: str = "") -> Match:
    """Among all the columns and subjects, unless the user named them."""
    matches = []
    names = [column] if column else list(table.columns)
    cells = (
        set() if key else {_without_zeros(c) for name in names for c in set(table.columns[name])}
    )
    of_sentences = subjects.sentence_ids_among(cells - {""}) if cells else set()
    for name in names:
        ids = set(table.columns[name]) - {""}
        has_ids = bool(of_sentences) and not of_sentences.isdisjoint(map(_without_zeros, ids))
        for subject in (
            [subjects.named(key)] if key else subjects.of_column(name, has_sentence_ids=has_ids)
        ):
            if subject.may_match(ids):
                matches.append(Match(table, name, subject, _files(table, name, subjects.files)))
    best = max(matches, key=lambda match: match.score, default=None)
    if best is None or not best.score:
        raise _no_match(
            table,
            [subjects.named(key)] if key else [*subjects.usual, subjects.first_sentence],
            column,
        )
    for rival in matches:
        if rival.score >= _NEAR_TIE * best.score and rival.contradicts(best):
            flags = [
                f"{each.column}={each.subject.key}" if rival.column == best.column else each.column
                for each in (best, rival)
            ]
            raise UdshapeError(
                f"{table.name}: the column {best.column!r} may name {best.subject.noun}s, or "
                f"{rival.column!r} may name {rival.subject.noun}s. Say which, with "
                f"--metadata-id {flags[0]!r} or --metadata-id {flags[1]!r}."
            )
    return best


def _files(table: Table, id_column: str, files: Subject) -> list[str]:
    """Where each file numbers its documents anew, a column of files tells the rows apart."""
    for name, cells in table.columns.items():
        if name != id_column and _NAMES_FILES.fullmatch(name) and not any(table.files):
            rows = files.rows(cells, table.files).tolist()
            found = {
                cells[row]: file
                for row, (_, file) in zip(rows, files.things, strict=True)
                if row != NO_ROW
            }
            if found and len(found) == len(rows) - rows.count(NO_ROW):
                return [str(found.get(cell, cell)) for cell in cells]
    return table.files


def _no_match(table: Table, subjects: list[Subject], column: str) -> UdshapeError:
    # The likeliest column is the first of those with the most values.
    shown = column or max(table.columns, key=lambda name: len(set(table.columns[name])))
    theirs = next(filter(None, table.columns[shown]), "")
    ours = [
        f"the {subject.noun} {subject.name(thing)!r}"
        for subject in subjects
        for thing in [n for n, each in enumerate(subject.spellings) if each][:1]
    ]
    return UdshapeError(
        f"{table.name}: no id in it is found in the corpus. Its column {shown!r} has {theirs!r}, "
        f"and the corpus has {listed(ours)}. Name the documents with --documents KEY=PATTERN, "
        "or the column and the comment that it matches with --metadata-id COLUMN=KEY."
    )
