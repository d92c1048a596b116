"""A million words as tables, against the same as CoNLL-U."""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import conllu
import pandas as pd
from xopen import xopen

from benchmarks.tools import Row, best_seconds, process
from udshape import read_trees
from udshape.formats.folders import tree_files

COPIES = 4  # of EWT
_FIELDS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]


def _word_table(text: str) -> pd.DataFrame:
    as_text = dict.fromkeys(_FIELDS, lambda cells, place: cells[place])
    rows, document = [], ""
    for sentence in conllu.parse(text, field_parsers=as_text):
        said = sentence.metadata
        document = said.get("newdoc id", document)
        rows += [(document, said["sent_id"], said["text"], *word.values()) for word in sentence]
    return pd.DataFrame(rows, columns=["doc_id", "sent_id", "sentence", *_FIELDS])


def _sentence_table(words: pd.DataFrame) -> pd.DataFrame:
    sentences = words.astype(object).groupby(["doc_id", "sent_id", "sentence"], sort=False)
    return sentences[_FIELDS[1:]].agg(list).reset_index()


def _write_copies(path: Path, text: str, copies: int, *, has_header: bool = False) -> Path:
    start = text.index("\n") + 1 if has_header else 0
    path.write_text(text[:start] + copies * text[start:], encoding="utf-8")
    return path


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    text = ""
    for part in tree_files(ud_dir / "UD_English-EWT"):
        with xopen(part, encoding="utf-8") as file:
            text += file.read()
    words = _word_table(text)
    sentences = _sentence_table(words)
    as_csv = words.drop(columns="sentence").to_csv(index=False)
    as_r = words.to_csv(quoting=csv.QUOTE_ALL)
    as_lines = sentences.to_json(orient="records", lines=True)
    pd.concat(COPIES * [words]).to_parquet(scratch / "words.parquet", index=False)
    pd.concat(COPIES * [sentences]).to_parquet(scratch / "lists.parquet", index=False)

    plain = _write_copies(scratch / "plain.conllu", text, COPIES)
    tables = {
        "CSV": _write_copies(scratch / "words.csv", as_csv, COPIES, has_header=True),
        "R's CSV, with the sentence in each row": _write_copies(
            scratch / "r.csv", as_r, COPIES, has_header=True
        ),
        "Parquet, a row a word": scratch / "words.parquet",
        "Parquet, a row a sentence": scratch / "lists.parquet",
        "JSON Lines, a row a sentence": _write_copies(scratch / "lists.jsonl", as_lines, COPIES),
    }
    forest = read_trees(plain)
    for path in tables.values():
        assert read_trees(path).shapes() == forest.shapes()
    tasks = [partial(read_trees, path) for path in (plain, *tables.values())]
    theirs, *times = best_seconds(*tasks, repeats=3)
    for name, ours in zip(tables, times, strict=True):
        measure = f"Reading {len(forest.heads):,} words as {name}, seconds"
        yield Row(measure, f"{ours:.2f}", f"CoNLL-U {theirs:.2f}", theirs / ours)

    peaks = []
    for copies in (COPIES // 2, COPIES, 2 * COPIES):
        path = _write_copies(scratch / "words.csv", as_csv, copies, has_header=True)
        peaks.append(process("-c", "import sys, udshape; udshape.read_trees(sys.argv[1])", path)[1])
    yield Row(
        "Peak memory for half, once and twice that CSV, GB", ", ".join(f"{gb:.2f}" for gb in peaks)
    )
