"""`evaluate` beside the official scorer, and whether its test and intervals keep their word."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from udtools.udeval import evaluate as udeval
from udtools.udeval import load_conllu_file

from benchmarks.halvings import by_document, shares
from benchmarks.tools import Row, best_seconds, million_words, process, text_of
from udshape import Forest, evaluate, read_trees
from udshape.trees.groups import numbered

_UDEVAL = "import sys; from udtools.udeval import *; evaluate(*map(load_conllu_file, sys.argv[1:]))"
_UDPIPE = """
import sys
from ufal.udpipe import Model, Pipeline
model, kind, source, output = Model.load(sys.argv[1]), *sys.argv[2:]
pipeline = Pipeline(model, kind, Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
open(output, "w").write(pipeline.process(open(source).read()))
"""


def _trial(gold: Forest, parsed: Forest, whole: float, seed: int) -> dict[str, bool]:
    rng = np.random.default_rng(seed)
    # In each document one system is right and the other is the parser: which, a coin decides.
    first, both, n = by_document(gold, 0.5, rng), Forest.concatenate([gold, parsed]), len(gold)
    systems = {
        name: both[np.arange(n) + n * wrong] for name, wrong in (("a", first), ("b", ~first))
    }
    test = evaluate(gold, systems).contrasts.set_index("metric").loc["LAS"]
    documents, names = numbered(gold.documents)
    drawn = np.isin(documents, rng.permutation(len(names))[: len(names) // 5])
    score = evaluate(gold[drawn], parsed[drawn]).scores.set_index("metric").loc["LAS"]
    return {
        "Equally good parses are told apart": test.p_value < 0.05,
        "The interval of LAS from a fifth of the documents covers": score.low
        <= whole
        <= score.high,
    }


def _real_parses(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    """The model is the one in the folder `udpipe` beside UD_DIR."""
    gold, raw, parsed = (scratch / name for name in ("gold.conllu", "raw.txt", "parsed.conllu"))
    gold.write_text(text := text_of(*ud_dir.glob("UD_English-EWT/*test*")))
    raw.write_text(" ".join(re.findall(r"(?m)^# text = (.*)", text)))
    model = next(ud_dir.parent.glob("udpipe/*.udpipe"))
    for title, kind, source in (("raw text", "tokenize", raw), ("gold words", "conllu", gold)):
        process("-c", _UDPIPE, model, kind, source, parsed)
        theirs = udeval(load_conllu_file(str(gold)), load_conllu_file(str(parsed)))
        ours = evaluate(gold, parsed).scores.set_index("metric").f1
        gap = max(abs(f1 - 100 * theirs[metric].f1) for metric, f1 in ours.items())
        figures = f"LAS {ours['LAS']:.2f}; {len(ours)} scores within {gap:.0e} of udeval's"
        yield Row(f"UDPipe on EWT test, from {title}", figures)
    trial = partial(_trial, read_trees(gold), read_trees(parsed), ours["LAS"])
    yield from (Row(title, f"{share:.1%}") for title, share in shares(trial))


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    yield from _real_parses(ud_dir, scratch)
    gold, parsed, text = scratch / "gold.conllu", scratch / "parsed.conllu", million_words(ud_dir)
    gold.write_text(text)
    parsed.write_text(text.replace("\tobl\t", "\tnmod\t").replace("\tPROPN\t", "\tNOUN\t"))
    ours, theirs = best_seconds(
        partial(process, "-m", "udshape", "evaluate", gold, parsed),
        partial(process, "-c", _UDEVAL, gold, parsed),
        repeats=2,
    )
    yield Row(
        "`udshape evaluate`, a million words",
        f"{ours:.1f} s",
        f"udeval {theirs:.1f} s",
        theirs / ours,
    )
