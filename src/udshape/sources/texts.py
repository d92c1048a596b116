"""The files that a user wants parsed, as documents made of passages.

All are read before the first is parsed, so that a fault at the end of a file costs no parsing.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from udshape.errors import UdshapeError
from udshape.formats.files import name_of
from udshape.progress import log
from udshape.sources import records
from udshape.sources.markup import (
    are_marked,
    is_all_prose,
    is_all_reasoning,
    is_finished,
    is_plainly_markdown,
    opens_in_reasoning,
)
from udshape.sources.passages import (
    Passage,
    paragraphs,
    text_lines,
    text_passages,
    tree_passages,
    with_dashes_for_bullets,
)
from udshape.sources.replies import is_cut_off
from udshape.sources.text_files import (
    JSON,
    MARKDOWN,
    NO_PLAIN_TEXT,
    TABLES,
    ending_of,
    is_treebank,
    passed_over,
    stem_of,
    text_files,
)
from udshape.sources.treebank_words import require_words, treebank_words
from udshape.trees.sentences import Rejected
from udshape.wording import counted, listed

_SHARE_OF_MARKDOWN = 0.02  # of the texts in a file; most of a model's answers need no marks
_AFTER_ID = re.compile(r"([^\s]+)\t+(.*)")


class Document(NamedTuple):
    id: str
    path: str
    comments: Mapping[str, str]
    passages: list[Passage]


@dataclass
class Texts:
    """Where `markdown` or `lines` is None, each file's own look decides."""

    fields: Sequence[str] = ()
    markdown: bool | None = None
    lines: bool | None = None
    retokenize: bool = False  # a treebank gives its sentences' text, and not their words
    documents: list[Document] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    has_records: bool = False

    def add(self, file: Path, path: str, encoding: str) -> None:
        """Read a file or folder, which the user knows as `path`."""
        n_before, path = len(self.documents), name_of(path)
        if is_treebank(file, encoding):
            self._add_treebank(file, path, encoding)
        elif file.is_dir():
            members = text_files(file)
            if others := passed_over(file, members):
                log.warning(f"{path}: passed over {listed(others)}")
            for member in members:
                n_earlier, folder = len(self.documents), member.parent.relative_to(file)
                self.add_member(member, encoding)
                if folder.parts:
                    self.documents[n_earlier:] = [
                        each._replace(comments={"folder": name_of(folder), **each.comments})
                        for each in self.documents[n_earlier:]
                    ]
        else:
            self._add_file(file, path, encoding)
        if len(self.documents) == n_before:
            raise UdshapeError(f"{path} has no sentences")

    def add_member(self, file: Path, encoding: str) -> None:
        """Read one text of a folder. Unlike the whole folder, it may have no sentences."""
        self._add_file(file, name_of(file), encoding)

    def _add_file(self, file: Path, path: str, encoding: str) -> None:
        ending, first = ending_of(file), next(iter(self.fields), records.DEFAULT_FIELD)
        if ending in NO_PLAIN_TEXT:
            raise UdshapeError(f"{path} is not plain text. Save it as plain text or CSV first.")
        if ending == ".parquet":
            return self.add_records(records.parquet_records(file), path)
        text = "".join(text_lines(file, encoding)).lstrip("\ufeff")
        if ending in JSON or records.is_like_json(text):
            return self.add_records(records.json_records(file, path, encoding), path)
        by_id, header = _lines_by_id(text), records.find_header(text, first)
        is_table = ending in TABLES and (header or self.fields or not by_id)
        if is_table or (header and (self.fields or (header.line, header.delimiter) == (1, "\t"))):
            return self.add_records(records.table_records(text, path, first), path)
        if by_id and _opens_with_headings(by_id):
            return self.add_records(records.table_records(text, path, first), path)
        if by_id:
            return self._add_lines(by_id, path)
        markdown = self._are_markdown([text], path, is_named_so=ending in MARKDOWN)[text]
        lines = self.lines
        if lines is None and (lines := not markdown and _lacks_full_stops(text)):
            log.warning(
                f"{path}: its lines have no full stops, so each is a sentence, as under --lines"
            )
        passages, left_out = text_passages(text, markdown=markdown, lines=bool(lines))
        return self._keep([_of_file(path, passages)], left_out)

    def _are_markdown(
        self, texts: list[str], path: str, *, is_named_so: bool = False
    ) -> dict[str, bool]:
        """For each text. None loses a word, unless it or its file is plainly Markdown."""
        if self.markdown is not None or is_named_so:
            return dict.fromkeys(texts, self.markdown is not False)
        found = {text: is_plainly_markdown(text) for text in texts}
        if sum(found.values()) > _SHARE_OF_MARKDOWN * len(found):
            log.warning(f"{path} holds Markdown, so only its prose is taken, as under --markdown")
            return dict.fromkeys(texts, True)
        if are_marked(texts):
            log.warning(f"{path}: where they are Markdown's, marks of lists and bold are dropped")
            found |= {text: True for text in texts if is_all_prose(with_dashes_for_bullets(text))}
        return found

    def _add_lines(self, by_id: list[tuple[int, str, str]], path: str) -> None:
        """The lines may be parts of one text, so the file stays one document."""
        if more := [number for number, _, text in by_id if "\t" in text.strip()]:
            raise UdshapeError(
                f"{path}, line {more[0]}: it has several tab-separated columns. Give it a header "
                "row, and name the column of the text with --field."
            )
        passages = [
            passage._replace(line=number, comments={"id": id_})
            for number, id_, text in by_id
            for passage in text_passages(text, markdown=False, lines=bool(self.lines))[0]
        ]
        self._keep([_of_file(path, passages)], Counter())

    def add_records(self, found: list[records.Record], path: str) -> None:
        self.has_records = True
        documents, left_out = [], Counter[str]()
        entries = list(records.entries(found, self.fields, path))
        all_texts = [each.text for entry in entries for each in entry.texts]
        markdown = self._are_markdown(all_texts, path)
        # Several models may share a file, and only some of them reason first.
        by_model = [
            (entry.others.get("model", ""), t.text) for entry in entries for t in entry.texts
        ]
        reasoners = {model for model, text in by_model if opens_in_reasoning(text, model)}
        for id_, line, texts, others in entries:
            passages: list[Passage] = []
            for text, reason, _ in texts:
                cut_off, is_markdown = is_cut_off(reason), markdown[text]
                if cut_off and others.get("model", "") in reasoners and is_all_reasoning(text):
                    text = f"<think>{text}"
                own, counts = text_passages(
                    text, markdown=is_markdown, lines=bool(self.lines), cut_off=cut_off
                )
                left_out += counts
                passages += [passage._replace(line=line) for passage in own]
            comments = {"file": Path(path).name} | others
            documents.append(Document(f"{stem_of(path)}-{id_}", path, comments, passages))
        self._keep(documents, left_out)

    def _keep(self, documents: list[Document], left_out: Counter[str]) -> None:
        """Take one file's documents, and say what they lack."""
        self.documents += [document for document in documents if document.passages]
        nouns = {kind.replace("_", " ").removesuffix("s"): n for kind, n in left_out.items()}
        counts = [counted(n, noun) for noun, n in nouns.items()]
        if n_empty := sum(not document.passages for document in documents):
            counts.append(f"{counted(n_empty, 'document')} without prose")
        if counts:
            log.warning(f"{documents[0].path}: left out {listed(counts, most=len(counts))}")

    def _add_treebank(self, file: Path, path: str, encoding: str) -> None:
        forest = require_words(treebank_words(file, encoding), path)
        self.rejected += forest.rejected
        of_trees = tree_passages(forest)
        if self.retokenize:
            of_trees = [passage.as_text() for passage in of_trees]
        places = list(zip(forest.paths, forest.documents, strict=True))
        for (source, id_), trees in groupby(range(len(forest)), places.__getitem__):
            source = path if source in (name_of(file), "") else source
            passages = [of_trees[tree] for tree in trees]
            comments = {"file": Path(source).name}
            self.documents.append(Document(id_ or stem_of(source), source, comments, passages))


def _of_file(path: str, passages: list[Passage]) -> Document:
    return Document(stem_of(path), path, {"file": Path(path).name}, passages)


def _lines_by_id(text: str) -> list[tuple[int, str, str]]:
    """Each line's number, id and text, if every line has an id before a tab."""
    lines = [
        (n, _AFTER_ID.match(line)) for n, line in enumerate(text.split("\n"), 1) if line.strip()
    ]
    found = [(number, match[1], match[2]) for number, match in lines if match]
    are_ids = len(found) == len(lines) and any(id_[0].isalnum() for _, id_, _ in found)
    return found if are_ids else []


def _opens_with_headings(by_id: list[tuple[int, str, str]]) -> bool:
    """Such as `id` and `essay`, over rows whose texts have several words."""
    (_, id_, text), *rows = by_id
    are_names = re.fullmatch(r"[^\W\d]+(\t+\w+)+", f"{id_}\t{text.strip()}")
    return bool(are_names) and sum(" " in text for _, _, text in rows) > len(rows) / 2


def _lacks_full_stops(text: str) -> bool:
    blocks = [block for _, block in paragraphs(text.split("\n"))]
    lines = [line for block in blocks for line in block]
    is_wrapped = (
        sum(bool(re.search(r"[.!?\u3002\u0964] ", line)) for line in lines) > len(lines) / 3
    )
    return (
        len(lines) > 3 * len(blocks)
        and sum(map(is_finished, lines)) < len(lines) / 100
        and not is_wrapped
    )
