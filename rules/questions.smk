# A user's own questions: each corpus is stored once, counted in shards, and then asked.

import json

from udshape.study.counting import COUNTED_OPTIONS

STORED = f"{RESULTS}/corpora/{{corpus}}.parquet"
TREE_SHARD = f"{RESULTS}/corpora/{{corpus}}/{{shard}}.parquet"
COUNTS = f"{RESULTS}/counts/{{question}}/{{corpus}}/{{shard}}.parquet"
TEXT_SHARD = f"{RESULTS}/shards/{{corpus}}/{{shard}}.jsonl.gz"
ANSWER = f"{RESULTS}/questions/{{question}}"
SLOWEST_PARSING = 200_000  # bytes of text in a minute
HOLD_ALL_TREES = ("evaluate", "neighbors")  # tasks


wildcard_constraints:
    shard="[0-9a-f]+-[0-9]+",
    question=one_of(plan.questions),


def recipe(wildcards):
    return study.own[wildcards.corpus].recipe()


def corpus_files(wildcards):
    return plan.files(wildcards.corpus)


def shard_of(wildcards):
    return plan.shards(wildcards.corpus)[wildcards.shard]


def question_of(wildcards):
    return plan.question(wildcards.question)


def stored_for(wildcards):
    return [plan.stored(name, wildcards.question) for name in question_of(wildcards).corpora]


def memory_to_answer(wildcards, input, attempt):
    holds_all = plan.questions[wildcards.question].task in HOLD_ALL_TREES
    return memory(2000, per_input_mb=40 if holds_all else 2)(wildcards, input, attempt)


rule store_trees:
    input:
        files=corpus_files,
    output:
        STORED,
    log:
        f"{LOGS}/store_trees/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(plan.of_kind("files")),
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500, per_input_mb=2),
        runtime=minutes(10, per_input_mb=0.05),
    params:
        entry=recipe,
        fingerprint=without_traceback(lambda w: plan.fingerprint(corpus_files(w))),
        code=code_of(f"{SCRIPTS}/questions/store_trees.py"),
    script:
        f"{SCRIPTS}/questions/store_trees.py"


use rule store_trees as store_shard with:
    input:
        files=lambda w: shard_of(w).files,
    output:
        TREE_SHARD,
    log:
        f"{LOGS}/store_shard/{{corpus}}.{{shard}}.log",
    params:
        # Without the corpus's paths, since a new path must not touch the other shards.
        entry=lambda w: recipe(w) | {"paths": []},
        fingerprint=without_traceback(lambda w: plan.fingerprint(shard_of(w).files)),
        code=code_of(f"{SCRIPTS}/questions/store_trees.py"),


rule count_shard:
    input:
        trees=TREE_SHARD,
        files=lambda w: question_of(w).files,
    output:
        COUNTS,
    log:
        f"{LOGS}/count_shard/{{question}}.{{corpus}}.{{shard}}.log",
    wildcard_constraints:
        corpus=one_of(plan.of_kind("files")),
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500, per_input_mb=1),
        runtime=minutes(10, per_input_mb=0.1),
    params:
        task=lambda w: plan.questions[w.question].task,
        # Groups and filters are applied later, so changing them counts nothing again.
        options=lambda w: [question_of(w).options.get(name) for name in COUNTED_OPTIONS],
        fingerprint=without_traceback(lambda w: plan.fingerprint(question_of(w).files)),
        code=code_of(f"{SCRIPTS}/questions/count_shard.py"),
    script:
        f"{SCRIPTS}/questions/count_shard.py"


rule parse_shard:
    input:
        files=lambda w: shard_of(w).files,
        model=parser_model,
    output:
        TEXT_SHARD,
    log:
        f"{LOGS}/parse_shard/{{corpus}}.{{shard}}.log",
    wildcard_constraints:
        corpus=one_of(plan.of_kind("text")),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        mem_mb=memory(2000, per_input_mb=10),
        runtime=lambda w, attempt: (10 + shard_of(w).size // SLOWEST_PARSING) * attempt,
    params:
        # Without the corpus's paths, since a new path must not touch the other shards.
        entry=lambda w: recipe(w) | {"paths": []},
        shard=lambda w: shard_of(w)._asdict(),
        fingerprint=without_traceback(
            lambda w: plan.fingerprint(shard_of(w).files + parser_model(w))
        ),
        code=code_of(f"{SCRIPTS}/questions/parse_shard.py"),
    script:
        f"{SCRIPTS}/questions/parse_shard.py"


rule store_parsed:
    input:
        files=corpus_files,
        shards=lambda w: expand(TEXT_SHARD, corpus=w.corpus, shard=plan.shards(w.corpus)),
        model=parser_model,
    output:
        STORED,
    log:
        f"{LOGS}/store_parsed/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(plan.of_kind("text")),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        mem_mb=memory(1500, per_input_mb=20),
        runtime=minutes(10, per_input_mb=0.1),
    params:
        entry=recipe,
        code=code_of(f"{SCRIPTS}/questions/store_parsed.py"),
    script:
        f"{SCRIPTS}/questions/store_parsed.py"


rule answer:
    input:
        corpora=lambda w: [shard for each in stored_for(w) for shard in each.shards],
        counts=lambda w: [file for each in stored_for(w) for file in each.counts],
        files=lambda w: plan.question_files(w.question),
    output:
        table=f"{ANSWER}/table.csv",
        conclusion=f"{ANSWER}/conclusion.txt",
        methods=f"{ANSWER}/methods.txt",
        printed=f"{ANSWER}/printed.txt",
        provenance=f"{ANSWER}/provenance.json",
        tables=directory(f"{ANSWER}/tables"),
    log:
        f"{LOGS}/answer/{{question}}.log",
    conda:
        CORE_ENV
    threads: lambda w: question_of(w).threads
    resources:
        mem_mb=memory_to_answer,
        runtime=minutes(30, per_input_mb=0.2),
    params:
        task=lambda w: plan.questions[w.question].task,
        corpora=lambda w: question_of(w).corpora,
        options=lambda w: json.dumps(dict(sorted(question_of(w).options.items()))),
        fingerprint=without_traceback(lambda w: plan.fingerprint(plan.question_files(w.question))),
        code=code_of(f"{SCRIPTS}/questions/answer.py"),
    script:
        f"{SCRIPTS}/questions/answer.py"
