"""python -m benchmarks UD_DIR [NAME...] prints a Markdown table."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

NAMES = [
    "ted",
    "reading",
    "tables",
    "embedding",
    "training",
    "gpu",
    "million",
    "ted_model",
    "transport",
    "comparing",
    "calibration",
    "coverage",
    "power",
    "control",
    "rates",
    "matrix",
    "constructions",
    "questions",
    "counting",
    "size",
    "parliament",
    "variation",
    "collocations",
    "biber",
    "scoring",
    "memory",
    "atlas",
    "release",
    "report",
    "app",
    "generation",
]

if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(NAMES):
    sys.exit(f"Usage: python -m benchmarks UD_DIR [{' '.join(NAMES)}]")

print("| Measure | udshape | Beside | Ratio |\n| --- | --- | --- | --- |")
for name in sys.argv[2:] or NAMES:
    with tempfile.TemporaryDirectory() as scratch:
        for row in import_module(f"benchmarks.{name}").rows(Path(sys.argv[1]), Path(scratch)):
            ratio = f"{row.ratio:.3g}" if row.ratio else ""
            print(f"| {row.measure} | {row.ours} | {row.peer} | {ratio} |", flush=True)
