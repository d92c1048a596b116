# Distances between corpora. Each corpus is measured by jobs of its own, then tables are joined.

TABLE2_ROW = f"{RESULTS}/rows/table2/{{corpus}}.csv"
DISTANCE_ROWS = f"{RESULTS}/rows/distances/{{corpus}}.csv"
PAIRWISE_ROW = f"{RESULTS}/rows/pairwise/{{corpus}}.csv"


rule table2_row:
    input:
        trees=with_reference(TREES),
        embeddings=with_reference(EMBEDDINGS),
    output:
        TABLE2_ROW,
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(5),
    params:
        ted=plan.protocol("ted", lengths=str(study.ted_words)),
        embedding=plan.protocol("embedding"),
    script:
        f"{SCRIPTS}/table2_row.py"


rule table2:
    input:
        rows=each(TABLE2_ROW, plan.on(plan.table2)),
        provenance=rules.provenance.output.record,
    output:
        table("table2"),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        rows=plan.rows(plan.table2),
        caption=tuple(CAPTIONS["table2"]),
    script:
        f"{SCRIPTS}/table2.py"


rule distance_rows:
    input:
        trees=with_reference(TREES),
        embeddings=with_reference(EMBEDDINGS) if "embedding" in study.distances.metrics else [],
    output:
        DISTANCE_ROWS,
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15),
    params:
        protocols={metric: plan.protocol(metric) for metric in study.distances.metrics},
        lengths=study.distances.lengths,
    script:
        f"{SCRIPTS}/distance_rows.py"


rule distances:
    input:
        rows=each(DISTANCE_ROWS, plan.corpora),
    output:
        table("distances"),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        caption=tuple(CAPTIONS["distances"]),
    script:
        f"{SCRIPTS}/join_rows.py"


rule pairwise_row:
    input:
        embeddings=EMBEDDINGS,
        earlier=lambda w: each(EMBEDDINGS, plan.corpora[: plan.corpora.index(w.corpus)]),
    output:
        PAIRWISE_ROW,
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(30),
    params:
        protocol=plan.protocol("embedding", sample_size=plan.pairwise_size),
    script:
        f"{SCRIPTS}/pairwise_row.py"


rule pairwise:
    input:
        rows=each(PAIRWISE_ROW, plan.corpora),
    output:
        table("pairwise"),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        caption=tuple(CAPTIONS["pairwise"]),
    script:
        f"{SCRIPTS}/pairwise.py"
