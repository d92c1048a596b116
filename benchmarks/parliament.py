"""A hundred million words, or as many millions as `MILLIONS` says, laid out like ParlaMint.

There is a folder for each year, a file for each sitting, and beside it a table with a row for each
speech. The speeches are EWT's documents, and the speakers are drawn at random. Each command has a
process of its own, and is timed with its start-up. The same commands run on a tenth of the files.
The workflow then answers the first question, and must give the command's table.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tools import Row, million_words, process_with_output

MILLIONS = int(os.environ.get("MILLIONS", "100"))
_SITTINGS_A_MILLION, _SPEAKERS, _PARTIES = 30, 2000, 8
_NEWDOC, _MARK = "# newdoc id = ", "\x01"
_OF_SITTINGS = "Title Date Body Term Session Meeting Sitting Agenda Subcorpus Lang"
_OF_SPEAKERS = (
    "Speaker_role Speaker_MP Speaker_minister Speaker_party Speaker_party_name Party_status "
    "Party_orientation Speaker_ID Speaker_name Speaker_gender Speaker_birth"
)
_BY_GENDER = ["--metadata=-meta.tsv", "--by", "Speaker_gender"]
_OBJECTS = "pattern { V -[obj]-> O }"
COMMANDS = {
    "count": ["count", _OBJECTS, "{}", *_BY_GENDER, "--csv"],
    "profile": ["profile", "{}", *_BY_GENDER],
    "compare": ["compare", "{}", *_BY_GENDER, "--metric", "constructions"],
    "constructions": ["constructions", "{}", *_BY_GENDER],
}


def _speaker(number: int) -> list[object]:
    party = number % _PARTIES
    about_party = [f"P{party}", f"Party {party}", "Coalition" if party < 3 else "Opposition", "-"]
    person = [f"S{number}", f"Speaker {number}", "FMM"[number % 3], 1940 + number % 50]
    return ["Regular", "MP", "notMinister", *about_party, *person]


def write_parliament(ud_dir: Path, folder: Path, millions: int) -> None:
    """Each million has ids and last words of its own, so that none is a copy."""
    text = re.sub(r"(?m)^# (sent_id|newpar id) = ", rf"\g<0>{_MARK}", million_words(ud_dir))
    text = re.sub(r"(?m)^(\d+\t[^\t]*)(.*\n\n)", rf"\1{_MARK}\2", text)
    speeches = [each.partition("\n")[2] for each in text.split(_NEWDOC)[1:]]
    heading = "\t".join(["Text_ID", "ID", *_OF_SITTINGS.split(), *_OF_SPEAKERS.split()])
    rng = np.random.default_rng(0)
    for number in range(millions * _SITTINGS_A_MILLION):
        million, share = divmod(number, _SITTINGS_A_MILLION)
        day = date(2010, 1, 1) + timedelta(number)
        name, own = f"ParlaMint-XX_{day}", speeches[share::_SITTINGS_A_MILLION]
        ids = [f"{name}.u{n}" for n in range(len(own))]
        trees = "".join(f"{_NEWDOC}{id_}\n{each}" for id_, each in zip(ids, own, strict=True))
        (year := folder / str(day.year)).mkdir(parents=True, exist_ok=True)
        (year / f"{name}.conllu").write_text(trees.replace(_MARK, f"m{million}-"), "utf-8")
        sitting = [
            f"Sitting of {day}",
            day,
            "House",
            day.year // 4,
            "-",
            "-",
            number,
            "-",
            "A",
            "xx",
        ]
        rows = (
            "\t".join(map(str, [name, id_, *sitting, *_speaker(speaker)]))
            for id_, speaker in zip(ids, rng.integers(_SPEAKERS, size=len(ids)), strict=True)
        )
        (year / f"{name}-meta.tsv").write_text("\n".join([heading, *rows, ""]), "utf-8")


def _in_the_workflow(folder: Path, table: str, scratch: Path) -> Iterator[Row]:
    question = {"name": "q", "task": "count", "request": _OBJECTS, "by": "Speaker_gender"}
    corpora = [{"name": "whole", "paths": str(folder)}]
    config = {"corpora": corpora, "metadata": "-meta.tsv", "questions": [question]}
    (scratch / "config.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "udshape", "run", "--cores=2", "--configfile=config.json"]
    subprocess.run(command, cwd=scratch, check=True, capture_output=True)
    assert (scratch / "results/questions/q/table.csv").read_text() == table
    jobs = pd.DataFrame(json.loads(each.read_text()) for each in scratch.glob("results/usage/*"))
    for rule, own in jobs.groupby("rule"):
        usage = f"{own.seconds.sum():.0f} s in all, {own.peak_mb.max() / 1000:.2f} GB"
        yield Row(f"count in the workflow, {len(own)} times {rule}", usage)


def rows(ud_dir: Path, scratch: Path) -> Iterator[Row]:
    whole, tenth = scratch / "whole", scratch / "tenth"
    write_parliament(ud_dir, whole, MILLIONS)
    write_parliament(ud_dir, tenth, MILLIONS // 10)
    printed = {}
    for name, arguments in COMMANDS.items():
        small, large = (
            process_with_output("-m", "udshape", *(folder if a == "{}" else a for a in arguments))
            for folder in (tenth, whole)
        )
        ours, peer = (f"{seconds:.0f} s, {peak:.2f} GB" for seconds, peak, _ in (large, small))
        yield Row(f"{name}, {MILLIONS} million words", ours, f"a tenth {peer}", large[0] / small[0])
        printed[name] = large[2]
    yield from _in_the_workflow(whole, printed["count"], scratch)
