# Tables 3 to 6, and the paper's claims beside our figures.

METRIC_ROWS = f"{ROWS}/metrics/{{corpus}}.csv"
LANGUAGES = plan.runs[COMMON].train_on


def part_files(target):
    return [f"{ROWS}/{part.file}.csv" for part in targets.parts(target)]


def part_labels(target):
    return [part.labels for part in targets.parts(target)]


rule table3:
    """Times one thread. It reserves more, so that other jobs do not disturb the timing."""
    input:
        model=MODEL.format(run=COMMON),
        trees=TREES.format(corpus=study.reference),
    output:
        table("table3"),
    log:
        f"{LOGS}/table3.log",
    conda:
        CORE_ENV
    threads: 8
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    params:
        timing={"pairs": study.timed_pairs, "trials": study.I, "seed": study.seed},
        caption=tuple(CAPTIONS["table3"]),
        code=code_of(f"{SCRIPTS}/tables/table3.py"),
    script:
        f"{SCRIPTS}/tables/table3.py"


rule table4:
    input:
        rows=without_traceback(lambda w: part_files("table4")),
    output:
        table("table4"),
    log:
        f"{LOGS}/table4.log",
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        labels=lambda w: part_labels("table4"),
        caption=tuple(CAPTIONS["table4"]),
        code=code_of(f"{SCRIPTS}/tables/table4.py"),
    script:
        f"{SCRIPTS}/tables/table4.py"


rule metric_rows:
    input:
        trees=with_reference(TREES),
        embeddings=with_reference(EMBEDDINGS),
    output:
        METRIC_ROWS,
    log:
        f"{LOGS}/metric_rows/{{corpus}}.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10),
    params:
        protocol=plan.protocol("ted"),
        words=study.ted_words,
        code=code_of(f"{SCRIPTS}/tables/metric_rows.py"),
    script:
        f"{SCRIPTS}/tables/metric_rows.py"


rule table5:
    input:
        rows=for_corpora(METRIC_ROWS, plan.on(plan.table2)),
        table2=for_corpora(TABLE2_ROW, plan.on(plan.table2)),
        trees=for_corpora(TREES, LANGUAGES),
        embeddings=for_corpora(EMBEDDINGS, LANGUAGES),
    output:
        table("table5"),
    log:
        f"{LOGS}/table5.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10),
    params:
        seed=study.seed,
        caption=tuple(CAPTIONS["table5"]),
        code=code_of(f"{SCRIPTS}/tables/table5.py"),
    script:
        f"{SCRIPTS}/tables/table5.py"


rule table6:
    input:
        rows=without_traceback(lambda w: for_corpora(TABLE2_ROW, targets.varieties)),
    output:
        table("table6"),
    log:
        f"{LOGS}/table6.log",
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        rows=plan.rows(study.varieties),
        caption=tuple(CAPTIONS["table6"]),
        code=code_of(f"{SCRIPTS}/tables/table6.py"),
    script:
        f"{SCRIPTS}/tables/table6.py"


rule reproduction:
    input:
        tables=expand(
            f"{RESULTS}/{{name}}.csv",
            name=["table2", "table3", "table4", "table5", "table6", "distances", "pairwise"],
        ),
        figures=expand(f"{RESULTS}/figures/figure{{number}}.csv", number=[4, 7, 8, 9]),
    output:
        table("reproduction"),
    log:
        f"{LOGS}/reproduction.log",
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        caption=tuple(CAPTIONS["reproduction"]),
        code=code_of(f"{SCRIPTS}/tables/reproduction.py"),
    script:
        f"{SCRIPTS}/tables/reproduction.py"
