"""Constructions: counts and time against STARK, a million sentences, and known answers."""

import csv
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from xopen import xopen

from benchmarks.halvings import halves
from benchmarks.tools import REPARSED, Row, best_seconds, process
from udshape import Forest, constructions, read_trees
from udshape.formats.folders import tree_files
from udshape.trees.labels import Labels

_STARK = "import sys, stark; stark.run(stark.read_settings(sys.argv[1], stark.parse_args([])))"
_SETTINGS = """[settings]
input = {input}
output = {output}
size = 2-3
processing_size = 1-3
node_type = upos
labeled = yes
label_subtypes = no
fixed = yes
complete = no
greedy_counter = yes
cpu_cores = 1
association_measures = no
example = no
grew_match = no
depsearch = no
node_info = no
head_info = no
frequency_threshold = 0
"""
_COUNT = """
import sys, time, numpy as np, udshape
from udshape.trees.construction_counts import Inventory
forest = udshape.read_trees(sys.argv[1])
forest = forest[np.arange(int(sys.argv[2])) % len(forest)]
Inventory(forest, 3).count(np.arange(len(forest)), len(forest))
"""


def _against_stark(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    files = [scratch / f"{name}.conllu" for name in ("EWT", "Atis")]
    for file in files:
        with file.open("wb") as joined:
            for part in tree_files(ud_dir / f"UD_English-{file.stem}"):
                with xopen(part, "rb") as text:
                    joined.write(text.read())
    settings = _SETTINGS.format(input=files[0], output=scratch / "stark.tsv")
    (scratch / "stark.ini").write_text(f"{settings}compare = {files[1]}\n")
    ours, theirs = best_seconds(
        partial(process, "-m", "udshape", "constructions", *files),
        partial(process, "-c", _STARK, scratch / "stark.ini"),
        repeats=2,
    )
    yield Row(
        "`udshape constructions`, EWT and Atis",
        f"{ours:.2f} s",
        f"STARK {theirs:.1f} s",
        theirs / ours,
    )

    expected = Counter[str]()
    with (scratch / "stark.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            expected[row["Tree"]] += int(row["Absolute frequency"])
    found = constructions(*files).query("reference_count > 0").set_index("pattern").reference_count
    differing = {*expected.items()} ^ {*found.items()}
    yield Row(
        "Patterns of EWT whose count differs from STARK's",
        f"{len({pattern for pattern, _ in differing})} of {len(found):,}",
        f"STARK has {len(expected):,}",
    )


def _changed(forest: Forest, old: str, new: str, rng: np.random.Generator) -> Forest:
    labels = forest.relation_labels
    chosen = (labels.codes == labels.names.index(old)) & (rng.random(len(labels.codes)) < 0.1)
    codes = np.where(chosen, labels.names.index(new), labels.codes)
    return forest.with_columns(deprel=Labels(codes, labels.names))


def _known_answers(ud_dir: Path) -> Iterator[Row]:
    english = read_trees(ud_dir / "UD_English-EWT")
    genres, (ours, theirs) = english.split("sent_id=^[a-z]+"), halves(english, 0)
    changed = _changed(theirs, "obj", "iobj", np.random.default_rng(0))
    pairs = {
        "Japanese against EWT": (english, ud_dir / "UD_Japanese-GSD"),
        "EWT's reviews against its answers": (genres["answers"], genres["reviews"]),
        "Half of EWT, with a tenth of obj made iobj, against the other": (ours, changed),
    }
    pairs |= {f"{path.stem} against gold": (english, path) for path in REPARSED if path.exists()}
    for title, pair in pairs.items():
        listed = constructions(*pair).query("listed")
        first = [f"`{row.pattern}` {row.log_ratio:+.1f}" for row in listed[:10].itertuples()]
        yield Row(f"{title}: {len(listed)} listed", ", ".join(first))


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    yield from _known_answers(ud_dir)
    (tenth, _), (whole, peak) = (
        process("-c", _COUNT, ud_dir / "UD_English-EWT", n) for n in (100_000, 1_000_000)
    )
    yield Row(
        "Counting a million sentences, each a unit",
        f"{whole:.1f} s, {peak:.2f} GB",
        f"100,000 {tenth:.1f} s",
        whole / tenth,
    )
    yield from _against_stark(ud_dir, scratch)
