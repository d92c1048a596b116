# Every corpus, whatever its origin, ends as one trees file.


def entry_settings(wildcards):
    """A corpus's settings, with the study's sizes filled in."""
    recipe = plan.entry(wildcards.corpus).recipe()
    sizes = {"trees": study.random_trees, "sentences": study.generated_sentences}
    return recipe | {key: recipe[key] or sizes[key] for key in sizes if key in recipe}


def source_files(wildcards):
    plan.inputs.refuse_overwriting(wildcards.corpus)
    return plan.inputs.trees(wildcards.corpus)


def made_from(wildcards):
    return for_corpora(TREES, study.made_from(wildcards.corpus))


def fingerprint(wildcards):
    return plan.inputs.fingerprint(wildcards.corpus)


SEED_AND_MAX_WORDS = {"seed": study.seed, "max_words": study.max_words}


rule ingest:
    input:
        files=without_traceback(source_files),
    output:
        TREES,
    log:
        f"{LOGS}/ingest/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(plan.of_kind("treebank", "files", "synthetic")),
    priority: 1  # training waits for these, and takes longest
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10),
    params:
        entry=without_traceback(entry_settings),
        storing=SEED_AND_MAX_WORDS,
        fingerprint=without_traceback(fingerprint),
        code=code_of(f"{SCRIPTS}/corpora/ingest.py"),
    script:
        f"{SCRIPTS}/corpora/ingest.py"


rule synthetic_conllu:
    output:
        f"{RESULTS}/synthetic/{{corpus}}.conllu",
    log:
        f"{LOGS}/synthetic_conllu/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(plan.of_kind("synthetic")),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10),
    params:
        entry=without_traceback(entry_settings),
        storing=SEED_AND_MAX_WORDS,
        code=code_of(f"{SCRIPTS}/corpora/synthetic_conllu.py"),
    script:
        f"{SCRIPTS}/corpora/synthetic_conllu.py"


rule random_trees:
    input:
        lengths_from=made_from,
    output:
        TREES,
    log:
        f"{LOGS}/random_trees/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(plan.of_kind("random")),
    conda:
        CORE_ENV
    threads: 1
    resources:
        beside_training=beside_training,
        mem_mb=memory(1500),
        runtime=minutes(5),
    params:
        entry=without_traceback(entry_settings),
        storing=SEED_AND_MAX_WORDS,
        code=code_of(f"{SCRIPTS}/corpora/random_trees.py"),
    script:
        f"{SCRIPTS}/corpora/random_trees.py"


rule context_free_trees:
    input:
        source=made_from,
    output:
        TREES,
    log:
        f"{LOGS}/context_free_trees/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(plan.of_kind("context_free")),
    conda:
        CORE_ENV
    threads: 1
    resources:
        beside_training=beside_training,
        mem_mb=memory(2000),
        runtime=minutes(5),
    params:
        entry=without_traceback(entry_settings),
        storing=SEED_AND_MAX_WORDS,
        code=code_of(f"{SCRIPTS}/corpora/context_free_trees.py"),
    script:
        f"{SCRIPTS}/corpora/context_free_trees.py"
