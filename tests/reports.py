"""Building reports for tests, and reading their data back."""

import gzip
import json
import re
from base64 import b64decode
from dataclasses import replace

from udshape.cli import app


def build(path, *arguments):
    app(["report", *map(str, arguments), "-o", str(path)], standalone_mode=False)
    return path


def data_of(path):
    packed = re.search(r'<script id="data"[^>]*>([^<]*)', path.read_text())[1]
    return json.loads(gzip.decompress(b64decode(packed)))


def sentence(name, words, heads, tag="X", relation="dep", **comments):
    """As CoNLL-U."""
    lines = [f"# {key} = {value}" for key, value in {"sent_id": name, **comments}.items()]
    for number, (word, head) in enumerate(zip(words, heads, strict=True), 1):
        lines.append(f"{number}\t{word}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")
    return "\n".join(lines) + "\n\n"


def misparsed(gold):
    """Every obj has become obl, and every determiner hangs from the root."""
    heads, is_determiner = gold.heads.copy(), gold.relation_labels.where(lambda name: name == "det")
    root = [tree.index(0) + 1 for tree in gold.to_lists()]
    heads[is_determiner] = [root[tree] for tree in gold.tree_of_word()[is_determiner]]
    relations = gold.relation_labels.renamed(lambda name: "obl" if name == "obj" else name)
    return replace(gold, heads=heads).with_columns(deprel=relations)
