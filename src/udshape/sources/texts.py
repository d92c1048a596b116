"""The files that a user wants parsed, as documents made of passages.

All are read before the first is parsed, so that a fault at the end of a file costs no parsing.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from udshape.errors import UdshapeError
from udshape.formats.files import name_of
from udshape.progress import console
from udshape.sources import records, text_files
from udshape.sources.markdown import is_finished
from udshape.sources.paragraphs import paragraphs, text_lines
from udshape.sources.passages import Passage, text_passages, tree_passage
from udshape.sources.text_files import ending_of, stem_of
from udshape.sources.treebank_words import require_words, treebank_words
from udshape.trees.forest import Rejected
from udshape.wording import counted, listed

_LIKE_MARKDOWN = re.compile(r"^(```|#{1,6} |\|.*\|$)|\*\*\w[^*\n]*\*\*|</think>", re.MULTILINE)


class Document(NamedTuple):
    id: str
    path: str
    comments: Mapping[str, str]
    passages: list[Passage]


@dataclass
class Texts:
    text_field: str | None = None
    markdown: bool = False
    lines: bool = False
    documents: list[Document] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    has_records: bool = False

    def add(self, file: Path, path: str, encoding: str) -> None:
        """Read a file or folder, which the user knows as `path`."""
        n_before, path = len(self.documents), name_of(path)
        if text_files.is_treebank(file, encoding):
            self._add_treebank(file, path, encoding)
        elif file.is_dir():
            members = text_files.text_files(file)
            if others := sorted(set(file.glob("[!.]*")) - set(members)):
                console.print(
                    f"{path}: passed over {listed([name_of(other.name) for other in others])}"
                )
            for member in members:
                self._add_file(member, name_of(member), encoding)
        else:
            self._add_file(file, path, encoding)
        if len(self.documents) == n_before:
            raise UdshapeError(f"{path} has no sentences")

    def _add_file(self, file: Path, path: str, encoding: str) -> None:
        ending, wanted = ending_of(file), self.text_field or records.DEFAULT_FIELD
        if ending in text_files.NO_PLAIN_TEXT:
            raise UdshapeError(f"{path} is not plain text. Save it as plain text or CSV first.")
        if ending == ".parquet":
            return self._add_records(records.parquet_records(file), wanted, path)
        text = "".join(text_lines(file, encoding)).lstrip("\ufeff")
        if ending in text_files.JSON or records.is_like_json(text):
            return self._add_records(records.json_records(file, path, encoding), wanted, path)
        if ending in text_files.TABLES or (self.text_field and records.find_header(text, wanted)):
            return self._add_records(records.table_records(text, path, wanted), wanted, path)
        return self._add_text(text, path, markdown=self.markdown or ending in text_files.MARKDOWN)

    def _add_text(self, text: str, path: str, *, markdown: bool) -> None:
        passages, left_out = text_passages(text, markdown=markdown, lines=self.lines)
        self._keep([Document(stem_of(path), path, {"file": Path(path).name}, passages)], left_out)
        if not markdown:
            _suggest_markdown([text], path)
        if not markdown and not self.lines:
            _suggest_lines(text, path)

    def _add_records(self, found: list[records.Record], wanted: str, path: str) -> None:
        self.has_records = True
        documents, left_out = [], Counter[str]()
        entries = list(records.entries(found, wanted, path))
        for id_, line, text, others in entries:
            cut_off = others.get("finish_reason") == "length"
            passages, counts = text_passages(
                text, markdown=self.markdown, lines=self.lines, cut_off=cut_off
            )
            left_out += counts
            passages = [passage._replace(line=line) for passage in passages]
            comments = {"file": Path(path).name} | others
            documents.append(Document(f"{stem_of(path)}-{id_}", path, comments, passages))
        self._keep(documents, left_out)
        if not self.markdown:
            _suggest_markdown([entry.text for entry in entries], path)

    def _keep(self, documents: list[Document], left_out: Counter[str]) -> None:
        """Take one file's documents, and say what they lack."""
        self.documents += [document for document in documents if document.passages]
        nouns = {kind.replace("_", " ").removesuffix("s"): n for kind, n in left_out.items()}
        counts = [counted(n, noun) for noun, n in nouns.items()]
        if n_empty := sum(not document.passages for document in documents):
            counts.append(f"{counted(n_empty, 'document')} without prose")
        if counts:
            console.print(f"{documents[0].path}: left out {listed(counts, most=len(counts))}")

    def _add_treebank(self, file: Path, path: str, encoding: str) -> None:
        forest = require_words(treebank_words(file, encoding), path)
        self.rejected += forest.rejected
        places = list(zip(forest.paths, forest.documents, strict=True))
        for (source, id_), trees in groupby(range(len(forest)), places.__getitem__):
            source = path if source in (name_of(file), "") else source
            passages = [tree_passage(forest, tree) for tree in trees]
            comments = {"file": Path(source).name}
            self.documents.append(Document(id_ or stem_of(source), source, comments, passages))


def _suggest_markdown(texts: list[str], path: str) -> None:
    if any(map(_LIKE_MARKDOWN.search, texts)):
        console.print(
            f"{path} seems to hold Markdown, whose markup is parsed as words. "
            "`udshape parse --markdown` takes only its prose."
        )


def _suggest_lines(text: str, path: str) -> None:
    blocks = [block for _, block in paragraphs(text.split("\n"))]
    lines = [line for block in blocks for line in block]
    if len(lines) > 3 * len(blocks) and sum(map(is_finished, lines)) < len(lines) / 100:
        console.print(
            f"{path}: its lines do not end in full stops. If each is a sentence, "
            "use `udshape parse --lines`."
        )
