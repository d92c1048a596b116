# Training and embedding.

GPU = {"gpu": 1} if study.gpu else {}


def run_settings(wildcards):
    return plan.runs[wildcards.run].model_dump()


def training_trees(wildcards):
    return each(TREES, plan.runs[wildcards.run].train_on)


rule train:
    input:
        trees=plainly(training_trees),
    output:
        model=MODEL,
        log=f"{RESULTS}/models/{{run}}.epochs.csv",
    priority: 1
    conda:
        CORE_ENV
    # One thread, as the weights depend on the number: small batches gain little from more.
    threads: 1
    resources:
        **GPU,
        mem_mb=memory(2500),
        runtime=minutes(240),
    params:
        run=plainly(run_settings),
    script:
        f"{SCRIPTS}/train.py"


rule embed:
    input:
        model=MODEL.format(run=COMMON),
        trees=TREES,
    output:
        EMBEDDINGS,
    conda:
        CORE_ENV
    threads: 1
    resources:
        **GPU,
        mem_mb=memory(1500),
        runtime=minutes(15),
    params:
        run=plan.runs[COMMON].model_dump(),
    script:
        f"{SCRIPTS}/embed.py"


rule provenance:
    input:
        model=MODEL.format(run=COMMON),
        trees=each(TREES, plan.on(plan.table2)),
    output:
        record=f"{RESULTS}/provenance.json",
        rejected=f"{RESULTS}/rejected.csv",
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    params:
        config=study.model_dump(mode="json"),
    script:
        f"{SCRIPTS}/provenance.py"
