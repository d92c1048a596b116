"""Rows of words, which every input becomes. `pack` keeps the trees, and rejects the rest."""

import ast
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udshape.errors import UdshapeError
from udshape.parallel import Ready
from udshape.progress import log
from udshape.trees.columns import Lazy
from udshape.trees.forest import Forest
from udshape.trees.groups import blanks
from udshape.trees.heads import (
    MAX_SENTENCE_WORDS,
    SEVERAL_ROOTS,
    TOO_LONG,
    are_trees,
    offsets_of,
    why_no_tree,
    with_one_root,
)
from udshape.trees.labels import Labels
from udshape.trees.sentences import Rejected

MAX_SENTENCE_LINES = 100_000
MAX_COMMENT_KEYS = 100  # each is a column, and remarks with an equals sign look like keys
NO_NUMBER = -(2**31)
MISSING = {"", "_", "NA", "None", "nan", "NaN", "<NA>", "null", "NULL"}
_NUMBER = re.compile(r"-?[0-9]{1,9}([.,]0+)?|[0-9](\.[0-9]+)?[eE]\+?0?[0-8]")  # 2, 2.0, 2.00E+00
# 2-3 and 8.1, Python's (2, 3), and what spreadsheets make: 2-Mar, Feb-03, 02/03/2024, 8,1.
_RANGE_OR_EMPTY_NODE = re.compile(r"[(\[]?'?\d+'?[-\u2013./,].+|\w{3,4}[- ]\d+")


_RANGE = re.compile(r"[(\[]?'?([0-9]{1,4})'?(?:-|, *|, '-', )'?([0-9]{1,4})'?[)\]]?")
_EMPTY_NODE = re.compile(r"[0-9]{1,4}\.[0-9]+")
MULTIWORD_COLUMNS = tuple(f"multiword_{name}" for name in ("length", "form", "feats", "misc"))
CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
NAME_THE_COLUMNS = (
    "If it has one word a line in other columns than CoNLL-U's, name them in a first line such as "
    "`# global.columns = FORM LEMMA UPOS ID HEAD DEPREL`"
)
_JOIN_THE_ROOTS = (
    "Many sentences have several roots. To hang further roots on the first, "
    "use --join-roots (join_roots in Python and in a config)"
)
_MANY = 0.02  # of all sentences


@dataclass(frozen=True)
class WordRows:
    """Sentences as an input gives them, unchecked. Sentence `i` has the rows from `offsets[i]`."""

    offsets: np.ndarray
    # Text, one cell a row, under CoNLL-U's names in lower case; "" where the input has none.
    # It has id, head and form, and each further column becomes one of the forest's.
    word_columns: Mapping[str, pa.Array]
    # One value a sentence, as in `Forest`.
    ids: np.ndarray | pa.Array
    documents: np.ndarray
    paths: np.ndarray
    lines: np.ndarray
    comments: Mapping[str, np.ndarray | pa.Array] = field(default_factory=dict)
    # For the sentences that the format's own reader found broken, the reason.
    faults: Mapping[int, str] = field(default_factory=dict)
    more_sentence_columns: Mapping[str, np.ndarray | pa.Array] = field(default_factory=dict)

    def __getitem__(self, name: str) -> pa.Array:
        return self.word_columns[name]

    def with_columns(self, **columns: pa.Array) -> Self:
        return replace(self, word_columns={**self.word_columns, **columns})


def pack(
    rows: WordRows, *, join_roots: bool = False, wants: Callable[[str], bool] = bool
) -> Forest:
    """The sentences that are trees, with the others in `rejected`."""
    rows = words_only(rows)
    lengths = np.diff(rows.offsets)
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    word_ids, heads = whole_numbers(rows["id"]), whole_numbers(rows["head"])
    if join_roots:
        heads = with_one_root(heads, rows.offsets)
    is_tree = are_trees(heads, rows.offsets)
    is_tree[sentence[word_ids != np.arange(len(heads)) - rows.offsets[sentence] + 1]] = False
    is_tree[list(rows.faults)] = False

    forms = pa.ListArray.from_arrays(rows.offsets.astype(np.int32), rows["form"])
    words = pc.binary_join(forms, "\t")
    has_letters = pc.binary_length(words).to_numpy() >= lengths  # and not tabs alone
    everything = Forest(
        heads=heads.astype(np.int16),
        offsets=rows.offsets,
        word_columns=_word_columns(rows, wants),
        sentence_columns=_when_asked(
            {
                "ids": rows.ids,
                "words": pc.if_else(has_letters, words, "") if not has_letters.all() else words,
                "documents": rows.documents,
                "paths": rows.paths,
                "lines": rows.lines,
                **{
                    name: each
                    for name, each in rows.more_sentence_columns.items()
                    if wants(name) or name == "paragraphs"
                },
            }
        ),
        comments=_when_asked(rows.comments),
    )
    if is_tree.all():
        return everything
    rejected = [
        Rejected(
            rows.paths[number],
            int(rows.lines[number]),
            rows.faults.get(number) or _fault(rows, number, word_ids, heads),
            rows.documents[number],
            {key: values[number] for key, values in everything.comments.items() if values[number]},
        )
        for number in np.flatnonzero(~is_tree).tolist()
    ]
    return replace(everything[is_tree].loaded(), rejected=rejected)


def _when_asked(columns: Mapping[str, np.ndarray | pa.Array]) -> Lazy[np.ndarray]:
    """Most tasks never look at most texts, and making Python's strings would take one core."""
    return Lazy(
        {
            name: partial(texts, each) if isinstance(each, pa.Array) else Ready(each)
            for name, each in columns.items()
        }
    )


def _word_columns(rows: WordRows, wants: Callable[[str], bool]) -> dict[str, Labels]:
    """Tags and relations that look alike are made alike. The rest stays as it was written."""
    columns = {}
    for name, cells in rows.word_columns.items():
        if wants(name) and name not in ("id", "head", "form"):
            is_label = name in ("upos", "deprel")
            labels = labels_of(cells) if is_label else _as_written(cells, name)
            if is_label or labels.known:
                columns[name] = labels
    return columns


def _as_written(cells: pa.Array, column: str) -> Labels:
    encoded = cells.dictionary_encode()
    names = pc.utf8_trim(on_one_line(encoded.dictionary), " ")
    as_text = names.to_pylist()
    if column in ("feats", "deps", "misc"):
        for place in np.flatnonzero(flags(pc.match_substring_regex(names, r"^(None$|nan$|[{\[])"))):
            as_text[place] = _from_python(as_text[place], column)
    return Labels.of(encoded.indices.to_numpy(), as_text)


def _from_python(cell: str, column: str) -> str:
    """Hugging Face's datasets have `None`, `{'Case': 'Nom'}` and `[('obj', 2)]`."""
    try:
        value = ast.literal_eval("None" if cell == "nan" else cell) or {}
        if column == "deps":
            heads = ("".join(map(str, h)) if isinstance(h, tuple | list) else h for _, h in value)
            return "|".join(
                f"{head}:{relation}" for head, (relation, _) in zip(heads, value, strict=True)
            )
        return "|".join(f"{key}={each}" for key, each in dict(value).items() if each is not None)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return cell


def are_words(word_ids: pa.Array, heads: pa.Array) -> np.ndarray:
    """False for multiword ranges and empty nodes."""
    is_word = ~for_each_cell(word_ids, _is_range_or_empty_node)
    if len(suspects := np.flatnonzero(~is_word)):
        has_no_head = for_each_cell(heads.take(suspects), MISSING.__contains__)
        is_range = for_each_cell(word_ids.take(suspects), lambda cell: "-" in cell)
        is_word[suspects] = ~(has_no_head | is_range)
    return is_word


@lru_cache(maxsize=2048)
def _is_range_or_empty_node(cell: str) -> bool:
    return bool(_RANGE_OR_EMPTY_NODE.fullmatch(cell)) and whole_number(cell) == NO_NUMBER


def words_only(rows: WordRows) -> WordRows:
    """A multiword token moves to its first word, and an empty node to its sentence."""
    is_word = are_words(rows["id"], rows["head"])
    if is_word.all():
        return rows
    others, n_before = np.flatnonzero(~is_word), offsets_of(is_word)
    sentences = np.searchsorted(rows.offsets, others, "right") - 1
    cells = {name: column.take(others) for name, column in rows.word_columns.items()}
    first, last = for_each_cell(cells["id"], _span_of).T
    words, lengths = n_before[others], last - first + 1
    starts, ends = (n_before[rows.offsets[sentences + n]] for n in (0, 1))
    ranges = np.flatnonzero(
        (first == words - starts + 1) & (lengths > 1) & (lengths <= ends - words)
    )
    ranges = ranges[_not_overlapping(words[ranges], lengths[ranges])]
    codes = np.zeros(n_before[-1], np.int32)
    codes[words[ranges]] = np.arange(1, len(ranges) + 1)
    of_tokens = {"length": pa.array(lengths[ranges]).cast(pa.string())}
    of_tokens |= {
        name: cells[name].take(ranges) for name in ("form", "feats", "misc") if name in cells
    }
    columns = {
        f"multiword_{name}": _on_first_words(each, codes) for name, each in of_tokens.items()
    }

    more = {}
    if len(empty := np.flatnonzero(for_each_cell(cells["id"], _is_empty_node))):
        more["empty_nodes"] = lines = blanks(len(rows.ids))
        nodes = pa.table({name: each.take(empty) for name, each in cells.items()}).to_pylist()
        for sentence, node in zip(sentences[empty], nodes, strict=True):
            line = "\t".join(node.get(name) or "_" for name in CONLLU_COLUMNS)
            lines[sentence] = f"{lines[sentence]}\n{line}".lstrip("\n")
    rows = with_rows(rows, is_word).with_columns(**columns)
    return replace(rows, more_sentence_columns={**rows.more_sentence_columns, **more})


@lru_cache(maxsize=2048)
def _span_of(cell: str) -> tuple[int, int]:
    """The first and last word of a multiword token."""
    found = _RANGE.fullmatch(cell)
    return (int(found[1]), int(found[2])) if found else (0, 0)


def _is_empty_node(cell: str) -> bool:
    return bool(_EMPTY_NODE.fullmatch(cell))


def _not_overlapping(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Of tokens that share a word, the first counts."""
    is_kept, free = np.ones(len(starts), bool), 0
    for n in range(len(starts)) if (starts[1:] < (starts + lengths)[:-1]).any() else ():
        is_kept[n] = starts[n] >= free
        free = starts[n] + lengths[n] if is_kept[n] else free
    return is_kept


def _on_first_words(of_tokens: pa.Array, codes: np.ndarray) -> pa.Array:
    """`codes` has the number of the token that each word starts, or 0."""
    encoded = pa.concat_arrays([pa.array([""]), of_tokens.cast(pa.string())]).dictionary_encode()
    return pa.DictionaryArray.from_arrays(
        encoded.indices.to_numpy().take(codes), encoded.dictionary
    )


def with_rows(rows: WordRows, is_kept: np.ndarray) -> WordRows:
    if is_kept.all():
        return rows
    kept = pa.array(is_kept)
    return replace(
        rows,
        offsets=offsets_of(is_kept)[rows.offsets],
        word_columns={name: cells.filter(kept) for name, cells in rows.word_columns.items()},
    )


def _fault(rows: WordRows, number: int, word_ids: np.ndarray, heads: np.ndarray) -> str:
    start, end = rows.offsets[number : number + 2].tolist()

    def unreadable(name: str, cells: pa.Array, numbers: np.ndarray) -> str | None:
        for row in np.flatnonzero(numbers[start:end] == NO_NUMBER):
            return f"{name} is not a number: {cells[start + row].as_py().strip()[:30]!r}"
        return None

    if end - start > MAX_SENTENCE_WORDS:
        restarts = np.count_nonzero(word_ids[start:end] == 1) > 1
        return f"{TOO_LONG} (are the blank lines missing?)" if restarts else TOO_LONG
    if reason := unreadable("ID", rows["id"], word_ids):
        return reason
    if word_ids[start:end].tolist() != list(range(1, end - start + 1)):
        return "word IDs out of sequence (is a word or a blank line missing?)"
    return unreadable("HEAD", rows["head"], heads) or str(why_no_tree(heads[start:end].tolist()))


def for_each_cell(cells: pa.Array, read: Callable[[str], object]) -> np.ndarray:
    """`read` of each cell, less quotes and spaces. It is called once for each distinct one."""
    encoded = cells.dictionary_encode()
    values = [read(cell.strip().strip('"')) for cell in encoded.dictionary.to_pylist()]
    return np.array(values or [read("")]).take(encoded.indices.to_numpy(), axis=0)


@lru_cache(maxsize=2048)  # each block of a file has the same few numbers
def whole_number(cell: str) -> int:
    """A cell's number, or `NO_NUMBER`."""
    if _NUMBER.fullmatch(cell) and (number := float(cell.replace(",", "."))).is_integer():
        return int(number)
    return NO_NUMBER


def whole_numbers(cells: pa.Array) -> np.ndarray:
    return for_each_cell(cells, whole_number)


def labels_of(cells: pa.Array) -> Labels:
    encoded = cells.dictionary_encode()
    names = [" ".join(name.split()) for name in encoded.dictionary.to_pylist()]
    names = [unicodedata.normalize("NFC", name) for name in names]
    return Labels.of(encoded.indices.to_numpy(), names)


def on_one_line(cells: pa.Array) -> pa.Array:
    """A cell may hold tabs and line breaks, which a forest and CoNLL-U use as separators."""
    content = cells.buffers()[2]
    if content is None or np.frombuffer(content, np.uint8).min(initial=32) >= 32:
        return cells
    return pc.replace_substring_regex(cells, r"[\t\r\n]+", " ")


def texts(cells: pa.Array) -> np.ndarray:
    return cells.to_numpy(zero_copy_only=False)


def text_and_bounds(cells: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of all the cells, of which cell `i` has those from `bounds[i]`."""
    _, offsets, content = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return np.frombuffer(content, np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def starts_with(cells: pa.StringArray, sign: str) -> np.ndarray:
    """For one sign of ASCII, which is several times as fast as Arrow's own search."""
    text, bounds = text_and_bounds(cells)
    if not len(text):
        return np.zeros(len(cells), bool)
    return (text.take(bounds[:-1], mode="clip") == ord(sign)) & (bounds[1:] > bounds[:-1])


def flags(answers: pa.Array) -> np.ndarray:
    return answers.to_numpy(zero_copy_only=False)


def requiring_trees(chunks: Iterable[Forest], *, strict: bool) -> Iterator[Forest]:
    """Pass chunks on. Finding no tree at all is an error, and so under `strict` is any loss."""
    n_trees, rejected = 0, []
    for chunk in chunks:
        if strict and chunk.rejected:
            raise UdshapeError(str(chunk.rejected[0]))
        n_trees += len(chunk)
        rejected += chunk.rejected if not n_trees else []
        yield chunk
    if not n_trees:
        cause = ". ".join([str(rejected[0]), *advice(rejected, 0)]) if rejected else "none is there"
        raise UdshapeError(f"No sentences are trees: {cause}")


def advice(rejected: Sequence[Rejected], n_trees: int) -> list[str]:
    """What to do, where many sentences were rejected for a cause that has a remedy."""
    n_with_roots = sum(sentence.reason == SEVERAL_ROOTS for sentence in rejected)
    if n_with_roots > _MANY * (n_trees + len(rejected)):
        return [_JOIN_THE_ROOTS]
    misplaced = ("wrong number of columns", "HEAD is not a number")
    if not n_trees and rejected and rejected[0].reason.startswith(misplaced):
        return [NAME_THE_COLUMNS]
    return []


def report_advice(name: str, rejected: Sequence[Rejected], n_trees: int) -> None:
    for line in advice(rejected, n_trees):
        log.warning(f"{name}: {line}")
