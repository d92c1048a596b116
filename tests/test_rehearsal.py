import json

from benchmarks.rehearsal.schedule import Job, critical_path, read_jobs, schedule_seconds


def test_the_schedule_waits_for_input_and_for_cores(tmp_path):
    # rule, seconds, threads, input; each makes a file of its own name
    jobs = [
        ("generate", 7, 1, []),
        ("ingest", 2, 1, ["the user's file"]),
        ("train", 10, 2, ["ingest"]),
        ("table", 1, 1, ["train", "generate"]),
    ]
    for rule, seconds, threads, files in jobs:
        record = {"rule": rule, "seconds": seconds, "cpu_seconds": seconds * threads, "peak_mb": 1}
        record |= {"threads": threads, "input": files, "output": [rule]}
        (tmp_path / f"{rule}.json").write_text(json.dumps(record))
    jobs = read_jobs(tmp_path)
    assert [job.rule for job in critical_path(jobs)] == ["ingest", "train", "table"]
    assert [schedule_seconds(jobs, cores) for cores in (1, 2, 3)] == [20, 18, 13]


def test_other_corpora_leave_the_training_its_cores():
    jobs = [Job("ingest", 1, 1, 0, 1, frozenset()), Job("train", 20, 40, 0, 2, frozenset([0]))]
    jobs += [Job("generate", 10, 10, 0, 1, frozenset())] * 4
    assert schedule_seconds(jobs, 4) == 21
