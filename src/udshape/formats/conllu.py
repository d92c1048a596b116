"""A streaming CoNLL-U reader that skips and reports each sentence that is no tree.

It also takes the neighbouring formats that parsers, editors and spreadsheets save; the
list is in docs/formats.md.
"""

import re
from collections.abc import Iterator, Sequence
from io import StringIO
from typing import NamedTuple, TextIO

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, atomic, open_text
from udshape.formats.paragraphs import paragraphs
from udshape.trees.forest import MAX_SENTENCE_WORDS, Forest, Rejected, Sentence, why_no_tree

MAX_LINE_CHARACTERS = 1_000_000
_MAX_ROWS = 3 * MAX_SENTENCE_WORDS  # leaves room for multiword ranges and empty nodes

_IDS = [str(number) for number in range(1, MAX_SENTENCE_WORDS + 1)]
_NUMBERS = {str(number): number for number in range(MAX_SENTENCE_WORDS + 1)}
_SENT_ID = re.compile(r"#\s*sent_id\s*[=\s]\s*(.*)")
_GLOBAL_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,9})(?:\.0)?")
# 2-3 and 8.1, and what spreadsheets make of them: 2-Mar, Feb-03, 02/03/2024, 8,1.
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-\u2013./,].+|\w{3,4}[- ]\d+")


class Layout(NamedTuple):
    """Which column holds what; None where a CoNLL-U Plus file leaves one out."""

    width: int
    id: int = 0
    head: int = 6
    form: int | None = 1
    upos: int | None = 3
    deprel: int | None = 7


_CONLLU = Layout(10)
_REGULAR = Layout(5, upos=2, head=3, deprel=4)
_CORENLP = Layout(7, head=5, deprel=6)


class _Block(NamedTuple):
    line: int
    sent_id: str
    rows: list[list[str]]
    declared: Layout | None
    columns: Sequence[list[str]] = ()  # in place of rows, for a regular sentence


class _NoTree(Exception):
    pass


def read_conllu(path: PathLike, encoding: str = "utf-8") -> Iterator[Sentence | Rejected]:
    """Yield each sentence of a file in order, as a tree or as the reason that it is none."""
    name, position = str(path), 0
    with open_text(path, encoding) as file:
        for position, block in enumerate(_rejoined(_blocks(file, name)), 1):
            if position == 1:
                _refuse_other_formats(block, name)
            try:
                yield _sentence(block, block.sent_id or str(position), name)
            except _NoTree as reason:
                yield Rejected(name, block.line, str(reason))
    if not position:
        raise UdshapeError(f"{name} has no sentences")


def _blocks(file: TextIO, path: str) -> Iterator[_Block]:
    """Split a file at blank lines, and its word lines into cells."""
    rows: list[list[str]] = []
    start, sent_id, declared = 0, "", None
    n_lines = 0
    for paragraph, regular in paragraphs(file, MAX_LINE_CHARACTERS):
        first, n_lines = n_lines + 1, n_lines + paragraph.count("\n")
        if regular and not start and not declared:
            yield _Block(first, regular.sent_id, [], None, regular.columns)
            continue
        for number, line in enumerate(StringIO(paragraph), first):
            if len(line) > MAX_LINE_CHARACTERS + 1:
                raise UdshapeError(
                    f"{path}, line {number}: over the limit of {MAX_LINE_CHARACTERS:,} characters "
                    "a line. Is this CoNLL-U?"
                )
            cells = line.split("\t")
            if cells[0] not in _NUMBERS or len(cells) < 7:
                # Byte order marks also turn up inside files that were joined with `cat`.
                text = line.lstrip("\ufeff").strip().strip("\x1a")
                if not text.strip('"\t'):
                    if rows:
                        yield _Block(start, sent_id, rows, declared)
                        rows, sent_id = [], ""
                    if not sent_id:
                        start = 0
                    continue
                if text.startswith(("#", '"#')):
                    comment = _unquoted(text.split("\t")[0]) if text[0] == '"' else text
                    if found := _SENT_ID.match(comment):
                        if sent_id and not rows:
                            yield _Block(start, sent_id, [], declared)
                            start = 0
                        sent_id = sent_id if rows else found[1]
                    elif found := _GLOBAL_COLUMNS.match(comment):
                        declared = _declared_layout(found[1].split(), path, number)
                        continue
                    start = start or number
                    continue
                cells = line.lstrip("\ufeff").split("\t") if "\t" in text else text.split()
                if not rows and not cells[0].strip('" ').isdigit():
                    names = [cell.strip('" \n').upper() for cell in cells]
                    if "ID" in names and "HEAD" in names:
                        declared = _declared_layout([name for name in names if name], path, number)
                        continue
            rows.append(cells)
            start = start or number
            if len(rows) > _MAX_ROWS:
                _refuse_other_formats(_Block(start, sent_id, rows, declared), path)
                raise _too_long(path, start)
    if rows or sent_id:
        yield _Block(start, sent_id, rows, declared)


def _rejoined(blocks: Iterator[_Block]) -> Iterator[_Block]:
    """Keep a sentence with a blank line in one piece: its first half may look like a tree."""
    held = None
    for block in blocks:
        if held and 0 < len(held.rows) < _MAX_ROWS and block.rows and not block.sent_id:
            last, following = _NUMBERS.get(held.rows[-1][0]), _NUMBERS.get(block.rows[0][0])
            if last and following == last + 1:
                held.rows.extend([[], *block.rows])
                continue
            begins = following is not None or block.rows[0][0].startswith("1-")
            if not begins and len(held.rows[-1]) < 7:  # a word that is a line break
                held.rows.extend(block.rows)
                continue
        if held:
            yield held
        held = block
    if held:
        yield held


def _declared_layout(names: list[str], path: str, line: int) -> Layout:
    column = {name.upper(): index for index, name in enumerate(names)}
    if "ID" not in column or "HEAD" not in column:
        raise UdshapeError(f"{path}, line {line}: a tree needs the columns ID and HEAD")
    optional = (column.get(name) for name in ("FORM", "UPOS", "DEPREL"))
    return Layout(len(names), column["ID"], column["HEAD"], *optional)


def _refuse_other_formats(block: _Block, path: str) -> None:
    if block.declared or not block.rows:
        return
    for row in filter(None, block.rows):
        if _WHOLE_NUMBER.fullmatch(row[0].strip('" ')) and len(row) > 1:
            return
    first = " ".join(block.rows[0]).strip()
    if "\0" in first:
        cause = "it is not UTF-8 text. If it is UTF-16, say so with the encoding option"
    elif max(first.count(","), first.count(";")) >= 6:
        cause = "its columns seem to be separated by commas or semicolons. Save it tab-separated"
    else:
        cause = f"expected a word line, found {first[:60]!r}. Plain text needs a parser"
    raise UdshapeError(f"{path}, line {block.line}: this is not CoNLL-U: {cause}.")


def _too_long(path: str, line: int) -> UdshapeError:
    return UdshapeError(
        f"{path}, line {line}: this sentence is over the limit of {MAX_SENTENCE_WORDS:,} words. "
        "Are the blank lines between sentences missing?"
    )


def _sentence(block: _Block, sent_id: str, path: str) -> Sentence:
    layout, columns = (_REGULAR, block.columns) if block.columns else _columns(block)
    ids, head_cells = columns[layout.id], columns[layout.head]
    if ids != _IDS[: len(ids)]:
        for row in reversed([row for row, id_ in enumerate(ids) if id_ not in _NUMBERS]):
            if not _is_word(ids[row], head_cells[row]):
                for column in columns:
                    del column[row]
        if not ids:
            raise _NoTree("no words")
        if len(ids) > MAX_SENTENCE_WORDS:
            raise _too_long(path, block.line)
        if _numbers(ids, "ID") != list(range(1, len(ids) + 1)):
            raise _NoTree("word IDs out of sequence (is a word or a blank line missing?)")
    heads = _numbers(head_cells, "HEAD")
    if reason := why_no_tree(heads):
        raise _NoTree(reason)
    words = _joined(columns, layout.form)
    tags, relations = _joined(columns, layout.upos), _joined(columns, layout.deprel)
    if '"' in words:
        all_quoted = relations.startswith('"')
        words, tags, relations = (_unquoted_all(t, all_quoted) for t in (words, tags, relations))
    return Sentence(heads, sent_id, words, tags, relations, path, block.line)


def _columns(block: _Block) -> tuple[Layout, list[list[str]]]:
    layout, rows = block.declared or _CONLLU, block.rows
    if set(map(len, rows)) != {layout.width}:
        layout, rows = _fitted(rows, block.declared)
    return layout, list(map(list, zip(*rows, strict=False)))


def _fitted(rows: list[list[str]], declared: Layout | None) -> tuple[Layout, list[list[str]]]:
    """The layout of a sentence whose lines do not all have the expected number of columns."""
    if not rows:
        raise _NoTree("no words")
    if [] in rows:
        raise _NoTree("blank line inside the sentence")
    widths = {len(row) for row in rows}
    filled = {len("\t".join(row).rstrip().split("\t")) for row in rows}
    if declared:
        if filled == {declared.width} or (len(widths) == 1 and min(widths) > declared.width):
            return declared, rows
    elif filled == {7}:
        return _CORENLP, rows
    # An empty MISC may have lost its tab, and a spreadsheet may have added columns.
    elif filled <= {9, 10} or (len(widths) == 1 and min(widths) >= 8):
        return _CONLLU, rows
    found, expected = " and ".join(map(str, sorted(widths))), (declared or _CONLLU).width
    raise _NoTree(f"wrong number of columns: {found}, where {expected} are expected")


def _is_word(id_: str, head: str) -> bool:
    id_, head = id_.strip('" '), head.strip('" \n')
    return bool(_WHOLE_NUMBER.fullmatch(id_)) or not (
        _RANGE_OR_EMPTY_NODE.fullmatch(id_) and (head in ("_", "") or "-" in id_)
    )


def _numbers(cells: Sequence[str], column: str) -> list[int]:
    try:
        return list(map(_NUMBERS.__getitem__, cells))
    except KeyError:
        numbers = []
        for cell in cells:
            if not (found := _WHOLE_NUMBER.fullmatch(cell.strip().strip('"'))):
                raise _NoTree(f"{column} is not a number: {cell.strip()[:30]!r}") from None
            numbers.append(int(found[1]))
        return numbers


def _joined(columns: Sequence[list[str]], column: int | None) -> str:
    return "" if column is None else "\t".join(columns[column]).replace("\n", "")


def _unquoted_all(text: str, all_quoted: bool) -> str:
    """A spreadsheet quotes either all text or the cells that hold a quote or a comma."""
    if '"' not in text:
        return text
    return "\t".join(
        _unquoted(cell) if all_quoted or '""' in cell[1:-1] or "," in cell else cell
        for cell in text.split("\t")
    )


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def write_conllu(path: PathLike, forest: Forest, comment: str | None = None) -> None:
    """Write ids, words, tags, heads and relations; `comment` goes on the first sentence."""
    from conllu import Token, TokenList

    with atomic(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for tree, heads in enumerate(forest.to_lists()):
            words, tags, relations = (
                column[tree].split("\t") if column[tree] else ["_"] * len(heads)
                for column in (forest.words, forest.tags, forest.relations)
            )
            sentence = TokenList()
            for i, head in enumerate(heads):
                token = Token(id=i + 1, form=words[i], lemma=None, upos=tags[i], xpos=None)
                token.update(feats=None, head=head, deprel=relations[i], deps=None, misc=None)
                sentence.append(token)
            if comment and tree == 0:
                sentence.metadata["note"] = comment
            sentence.metadata["sent_id"] = forest.ids[tree]
            file.write(sentence.serialize())
