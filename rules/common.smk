# The checked config, and what every stage shares.

import os
import re
import sys
from functools import wraps

from udshape import UdshapeError
from udshape.figures.captions import CAPTIONS
from udshape.study.entries import NAME_PATTERN
from udshape.study.plan import Plan
from udshape.paper.targets import Targets


def plainly(function):
    """Stop with the message alone on a user's error. This is for building the DAG."""

    @wraps(function)
    def wrapped(wildcards):
        try:
            return function(wildcards)
        except UdshapeError as error:
            print(f"Error: {error}", file=sys.stderr, flush=True)
            # Snakemake wraps any exception, SystemExit too, in a traceback.
            os._exit(1)

    return wrapped


plan = plainly(Plan)(config)
study = plan.config
targets = Targets(plan)
RESULTS = plan.results
CACHE = str(plan.inputs.cache)
TREES = f"{RESULTS}/trees/{{corpus}}.parquet"
MODEL = f"{RESULTS}/models/{{run}}.safetensors"
EMBEDDINGS = f"{RESULTS}/embeddings/{{corpus}}.parquet"
COMMON = plan.runs.name("common")
SCRIPTS = f"{workflow.basedir}/workflow_scripts"
CORE_ENV = f"{workflow.basedir}/envs/core.yaml"
PARSING_ENV = f"{workflow.basedir}/envs/parsing.yaml"


wildcard_constraints:
    corpus=NAME_PATTERN,
    run=NAME_PATTERN,


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def each(pattern, corpora):
    return [pattern.format(corpus=name) for name in corpora]


def with_reference(pattern):
    return [pattern.format(corpus=study.reference), pattern]


def reported(path, category):
    """Put a result in `snakemake --report`, with the caption that its file name selects."""
    return report(path, caption=f"{workflow.basedir}/rules/caption.rst", category=category)


def table(name):
    return reported(f"{RESULTS}/{name}.csv", "Tables")


def memory(megabytes, per_input_mb=0):
    """A job's memory, which doubles on each retry."""
    return lambda wildcards, input, attempt: int(
        (megabytes + per_input_mb * input.size_mb) * 2 ** (attempt - 1)
    )


def minutes(first_try):
    return lambda wildcards, attempt: first_try * attempt
