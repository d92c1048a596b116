"""What `compare` detects, and its attachment scores beside the official scorer's."""

from collections.abc import Iterator
from pathlib import Path

from udtools.udeval import evaluate, load_conllu_file

from benchmarks.tools import REPARSED, Row
from udshape import compare, read_trees
from udshape.formats.conllu.writer import write_conllu

SEEDS = range(5)


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    english = read_trees(ud_dir / "UD_English-EWT")
    others = [ud_dir / "UD_English-Atis", ud_dir / "UD_Norwegian-Bokmaal", *REPARSED]
    for path in filter(Path.exists, others):
        other, name = read_trees(path), path.stem.removeprefix("UD_")
        for metric in ("embedding", "ted", "constructions"):
            found = [compare(english, other, metric=metric, seed=seed, trials=2) for seed in SEEDS]
            values = ", ".join(f"{each.p_value:.3f}" for each in found)
            yield Row(f"p, EWT against {name}, {metric}, five seeds", values)
        if found[0].paired:
            files = [scratch / "gold", scratch / "parsed"]
            for file, forest in zip(files, (english, other), strict=True):
                write_conllu(file, forest)
            official = evaluate(*(load_conllu_file(str(file)) for file in files))
            uas, las = (100 * official[score].f1 for score in ("UAS", "LAS"))
            yield Row(
                f"UAS and LAS, {name}",
                f"{found[0].uas:.4f}, {found[0].las:.4f}",
                f"the official scorer {uas:.4f}, {las:.4f}",
            )
