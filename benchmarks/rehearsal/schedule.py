"""What a run's jobs took, from its `usage` folder, and how long they would take on more cores."""

import heapq
import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

_MAKE_CORPORA = {
    *("random_trees", "context_free_trees", "parse_text", "reparse", "generate", "parse_answers")
}


class Job(NamedTuple):
    rule: str
    seconds: float
    cpu_seconds: float
    peak_mb: int
    threads: int
    needs: frozenset[int]  # the jobs that make its input


def read_jobs(usage: Path) -> list[Job]:
    records = [json.loads(path.read_text()) for path in sorted(usage.glob("*.json"))]
    maker = {file: number for number, record in enumerate(records) for file in record["output"]}
    return [
        Job(
            record["rule"],
            # Given a core of its own, a job on one thread takes its CPU time.
            record["cpu_seconds"] if record["threads"] == 1 else record["seconds"],
            record["cpu_seconds"],
            record["peak_mb"],
            record["threads"],
            frozenset(maker[file] for file in record["input"] if file in maker),
        )
        for record in records
    ]


def by_rule(jobs: list[Job]) -> pd.DataFrame:
    table = pd.DataFrame(jobs).groupby("rule")
    return table.agg(
        jobs=("rule", "size"),
        cpu_seconds=("cpu_seconds", "sum"),
        longest_seconds=("seconds", "max"),
        peak_mb=("peak_mb", "max"),
    ).sort_values("cpu_seconds", ascending=False)


def critical_path(jobs: list[Job]) -> list[Job]:
    """The longest chain of jobs that wait for each other. No number of cores shortens it."""

    @cache
    def longest_to(number: int) -> tuple[float, list[Job]]:
        job = jobs[number]
        seconds, path = max(map(longest_to, job.needs), default=(0, []), key=lambda p: p[0])
        return seconds + job.seconds, [*path, job]

    return max(map(longest_to, range(len(jobs))), key=lambda p: p[0])[1]


def schedule_seconds(jobs: list[Job], cores: int) -> float:
    """Each job takes its measured time and threads, and starts once its input and cores are free.

    As the rules have it, the training and all that it needs go first. Other corpora leave the
    training its cores, if that leaves them as many.
    """
    first: set[int] = set()
    waiting = [number for number, job in enumerate(jobs) if job.rule == "train"]
    while waiting:
        first.add(number := waiting.pop())
        waiting += jobs[number].needs - first

    reserved = max((jobs[number].threads for number in first), default=1)
    spare = cores - reserved if 1 < reserved <= cores - reserved else cores
    beside = {n for n, job in enumerate(jobs) if job.rule in _MAKE_CORPORA and n not in first}

    waiting = sorted(range(len(jobs)), key=lambda number: number not in first)
    running: list[tuple[float, int]] = []
    done: set[int] = set()
    now, free = 0.0, cores
    while waiting or running:
        for number in list(waiting):
            job = jobs[number]
            if number in beside and sum(other in beside for _, other in running) == spare:
                continue
            if job.needs <= done and min(job.threads, cores) <= free:
                waiting.remove(number)
                free -= min(job.threads, cores)
                heapq.heappush(running, (now + job.seconds, number))
        now, number = heapq.heappop(running)
        done.add(number)
        free += min(jobs[number].threads, cores)
    return now
