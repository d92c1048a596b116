"""Whole commands beside the last release, and what the library's t-SNE costs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.tools import Row, best_seconds, million_words, process_with_output, with_release
from udshape import load_model, read_trees, write_trees
from udshape.distances.projection import layout

_TED = "import sys, udshape; f = udshape.read_trees(sys.argv[1]); udshape.ted_matrix(f, f)"


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    names = ("English-EWT", "Norwegian-Bokmaal", "Finnish-FTB", "Polish-PDB")
    files, million = [scratch / f"{name}.conllu" for name in names], scratch / "million.conllu"
    for file in files:
        write_trees(read_trees(ud_dir / f"UD_{file.stem}")[:2000], file)
    million.write_text(million_words(ud_dir))
    compare, embedding = ["compare", *files[:2]], ["--metric", "embedding"]
    commands = {
        "`compare`, 2,000 sentences a side, embedding": [*compare, *embedding],
        # Only a difference is explained, and the release finds none in the pair above.
        "The same for a pair that both explain": ["compare", files[0], files[2], *embedding],
        "The first by constructions": [*compare, "--metric", "constructions"],
        "The same against a million words": [
            "compare",
            million,
            files[1],
            "--metric",
            "constructions",
        ],
        "`constructions`, the same": ["constructions", million, files[1]],
        "`matrix`, four corpora, embedding": ["matrix", *files, *embedding],
        "`embed`, 2,000 sentences": ["embed", files[0], "-o", scratch / "vectors.parquet"],
        "`train`, 4,000 sentences, two epochs": [
            "train",
            *files[:2],
            "--epochs",
            2,
            "-o",
            scratch / "m.safetensors",
        ],
    }
    programs = {title: ["-m", "udshape", *command] for title, command in commands.items()}
    for title, program in (programs | {"TED, 2,000 x 2,000": ["-c", _TED, files[0]]}).items():
        ours, theirs = best_seconds(
            partial(process_with_output, *program),
            partial(process_with_output, *program, environment=with_release(scratch)),
            repeats=4,  # the first compiles
        )
        yield Row(title, f"{ours:.2f} s", f"release {theirs:.2f} s", theirs / ours)
    vectors = load_model("common").embed(read_trees(*files[:2]))
    [seconds] = best_seconds(partial(layout, vectors, 0, quick=True), repeats=1)
    yield Row("scikit-learn's t-SNE, 4,000 sentences", f"{seconds:.1f} s")
