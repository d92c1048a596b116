"""python -m benchmarks.rehearsal FOLDER ... runs the rehearsal there, or goes on with it."""

import argparse
import json
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd

from benchmarks.rehearsal import stand_ins
from benchmarks.rehearsal.schedule import by_rule, critical_path, read_jobs, schedule_seconds
from udshape.formats.files import sha256
from udshape.formats.tables import write_csv
from udshape.parallel import usable_cores

SERVED = {"ud": "ud.tgz", "udpipe": "model.udpipe", "spacy": "spacy.whl", "squad": "squad.json"}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ud-dir", type=Path, required=True, help="configs/small.yaml's treebanks")
    parser.add_argument("--squad", type=Path, required=True, help="questions in SQuAD's format")
    parser.add_argument("--udpipe", type=Path, required=True, help="a UDPipe 1 model of English")
    parser.add_argument("--spacy", type=Path, required=True, help="the folder of en_core_web_sm")
    parser.add_argument("--cores", type=int, default=usable_cores())
    # A changed address would make Snakemake start again.
    parser.add_argument("--port", type=int, default=18093)
    return parser.parse_args()


def prepare(served: Path, given: argparse.Namespace) -> dict[str, int]:
    """Write the files to serve. Return how many trees of each treebank are grammar samples."""
    record = served / "sampled.json"
    if not record.exists():
        served.mkdir(parents=True, exist_ok=True)
        sampled = stand_ins.write_release(given.ud_dir, served / SERVED["ud"])
        stand_ins.write_esl(given.ud_dir, served / "English-ESL-r2.11.tgz")
        stand_ins.write_squad(given.squad, served / SERVED["squad"])
        stand_ins.write_wheel(given.spacy, served / SERVED["spacy"])
        shutil.copyfile(given.udpipe, served / SERVED["udpipe"])
        record.write_text(json.dumps(sampled))
    return json.loads(record.read_text())


@contextmanager
def serving(folder: Path, port: int) -> Iterator[str]:
    handler = partial(SimpleHTTPRequestHandler, directory=str(folder))
    with ThreadingHTTPServer(("127.0.0.1", port), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{port}"
        server.shutdown()


def run(folder: Path, url: str, cores: int) -> None:
    downloads: dict[str, object] = {"treebank": url + "/{treebank}-r{release}.tgz"}
    for key, name in SERVED.items():
        downloads[key] = {"url": f"{url}/{name}", "sha256": sha256(folder / "served" / name)}
    (folder / "addresses.json").write_text(json.dumps({"downloads": downloads}, indent=2))
    command = ["run", "results/table2.csv", "--cores", str(cores), "--configfile", "addresses.json"]
    if subprocess.run([sys.executable, "-m", "udshape", *command], cwd=folder).returncode:
        sys.exit("The rehearsal failed. The same command goes on from here.")


def label(path: Path, sampled: dict[str, int]) -> pd.DataFrame:
    """The table looks like the paper's, so each row says that it is not."""
    table = pd.read_csv(path)
    table["rehearsal"] = [
        "rehearsal"
        + (f": {sampled[name]:,} trees are grammar samples" if sampled.get(name) else "")
        for name in table.corpus
    ]
    write_csv(path, table)
    return table


def report(table: pd.DataFrame, usage: Path) -> None:
    jobs = read_jobs(usage)
    print(table[["corpus", "trees", "ted_mean", "embedding_mean", "status"]].to_string(index=False))
    print(by_rule(jobs).round().astype(int).to_string())
    print(f"CPU time: {sum(job.cpu_seconds for job in jobs) / 60:.1f} minutes")
    print("Critical path:", ", ".join(f"{j.rule} {j.seconds:.0f} s" for j in critical_path(jobs)))
    print(f"Schedule for eight cores: {schedule_seconds(jobs, 8) / 60:.1f} minutes")


if __name__ == "__main__":
    given = arguments()
    sampled = prepare(given.folder / "served", given)
    with serving(given.folder / "served", given.port) as url:
        run(given.folder, url, given.cores)
    report(label(given.folder / "results/table2.csv", sampled), given.folder / "results/usage")
