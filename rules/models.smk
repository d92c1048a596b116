# Training and embedding.

GPU = {"gpu": 1} if study.asks_for_gpu else {}


def run_settings(wildcards):
    return plan.runs.settings(wildcards.run)


def training_trees(wildcards):
    return for_corpora(TREES, plan.runs[wildcards.run].train_on)


# Snakemake gives each core that comes free to the next small job. So the training, which needs
# several at once and takes longest, would start only when no small job is left. While it is due,
# the corpora that it does not wait for are therefore made on the other cores alone.
TRAINING_THREADS = 1 if GPU else plan.runs.threads(COMMON)
SPARE_CORES = (workflow.resource_settings.cores or 0) - TRAINING_THREADS
if 1 < TRAINING_THREADS <= SPARE_CORES and workflow.resource_settings.nodes is None:
    workflow.register_resource("beside_training", SPARE_CORES)
not_awaited = set()


def beside_training(wildcards):
    """1 for a job that must leave the training its cores."""
    return int(wildcards.corpus in not_awaited)


onstart:
    if any(MODEL.format(run=COMMON) in job.output for job in workflow.dag.needrun_jobs()):
        trained_on = plan.runs[COMMON].train_on
        awaited = set(trained_on).union(*map(study.ancestors, trained_on))
        not_awaited.update(study.entries.keys() - awaited)


rule train:
    input:
        trees=without_traceback(training_trees),
    output:
        model=MODEL,
        log=f"{RESULTS}/models/{{run}}.epochs.csv",
    log:
        f"{LOGS}/train/{{run}}.log",
    priority: 1
    conda:
        CORE_ENV
    threads: without_traceback(lambda w: 1 if GPU else plan.runs.threads(w.run))
    resources:
        **GPU,
        mem_mb=memory(2500),
        runtime=minutes(240),
    params:
        run=without_traceback(run_settings),
        code=code_of(f"{SCRIPTS}/models/train.py"),
    script:
        f"{SCRIPTS}/models/train.py"


rule embed:
    input:
        model=MODEL.format(run=COMMON),
        trees=TREES,
    output:
        EMBEDDINGS,
    log:
        f"{LOGS}/embed/{{corpus}}.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        **GPU,
        mem_mb=memory(1500),
        runtime=minutes(15),
    params:
        run=lambda w: plan.runs.settings(COMMON, applied_to=[w.corpus]),
        code=code_of(f"{SCRIPTS}/models/embed.py"),
    script:
        f"{SCRIPTS}/models/embed.py"


rule provenance:
    input:
        model=MODEL.format(run=COMMON),
        trees=for_corpora(TREES, plan.on(plan.table2)),
        # If a row fails, the old table stays, and so must the record of it.
        rows=for_corpora(TABLE2_ROW, plan.on(plan.table2)),
    output:
        record=f"{RESULTS}/provenance.json",
        rejected=f"{RESULTS}/rejected.csv",
    log:
        f"{LOGS}/provenance.log",
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    params:
        config=study.model_dump(mode="json"),
        code=code_of(f"{SCRIPTS}/models/provenance.py"),
    script:
        f"{SCRIPTS}/models/provenance.py"
