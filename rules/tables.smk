# Tables 3 to 6, and the paper's claims beside our figures.

METRIC_ROWS = f"{ROWS}/metrics/{{corpus}}.csv"
LANGUAGES = plan.runs[COMMON].train_on


def part_files(target):
    return [f"{ROWS}/{part.file}.csv" for part in targets.parts(target)]


def part_labels(target):
    return [part.labels for part in targets.parts(target)]


rule table3:
    """It times one thread, and takes more so that little runs beside it."""
    input:
        model=MODEL.format(run=COMMON),
        trees=TREES.format(corpus=study.reference),
    output:
        table("table3"),
    conda:
        CORE_ENV
    threads: 8
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    params:
        timing={"pairs": study.timed_pairs, "trials": study.I, "seed": study.seed},
        caption=tuple(CAPTIONS["table3"]),
    script:
        f"{SCRIPTS}/table3.py"


rule table4:
    input:
        rows=plainly(lambda w: part_files("table4")),
    output:
        table("table4"),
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
    script:
        f"{SCRIPTS}/join_rows.py"


rule metric_rows:
    input:
        trees=with_reference(TREES),
        embeddings=with_reference(EMBEDDINGS),
    output:
        METRIC_ROWS,
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10),
    params:
        protocol=plan.protocol("ted"),
        words=study.ted_words,
    script:
        f"{SCRIPTS}/metric_rows.py"


rule table5:
    input:
        rows=each(METRIC_ROWS, plan.on(plan.table2)),
        table2=each(TABLE2_ROW, plan.on(plan.table2)),
        trees=each(TREES, LANGUAGES),
        embeddings=each(EMBEDDINGS, LANGUAGES),
    output:
        table("table5"),
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10),
    params:
        seed=study.seed,
        caption=tuple(CAPTIONS["table5"]),
    script:
        f"{SCRIPTS}/table5.py"


rule table6:
    input:
        rows=plainly(lambda w: each(TABLE2_ROW, targets.varieties)),
    output:
        table("table6"),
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
    script:
        f"{SCRIPTS}/table2.py"


rule reproduction:
    input:
        tables=expand(
            f"{RESULTS}/{{name}}.csv",
            name=["table2", "table3", "table4", "table5", "table6", "distances", "pairwise"],
        ),
        figures=expand(f"{RESULTS}/figures/figure{{number}}.csv", number=[4, 7, 8, 9]),
    output:
        table("reproduction"),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        caption=tuple(CAPTIONS["reproduction"]),
    script:
        f"{SCRIPTS}/reproduction.py"
