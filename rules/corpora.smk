# Every corpus, whatever its origin, ends as one trees file.


def entry(wildcards):
    """A corpus's settings, with the study's sizes filled in."""
    recipe = plan.entry(wildcards.corpus).recipe()
    sizes = {"trees": study.random_trees, "sentences": study.generated_sentences}
    return recipe | {key: recipe[key] or sizes[key] for key in sizes if key in recipe}


def made_from(wildcards):
    return each(TREES, study.made_from(wildcards.corpus))


def fingerprint(wildcards):
    return plan.inputs.fingerprint(wildcards.corpus)


STORING = {"seed": study.seed, "max_words": study.max_words}


rule ingest:
    input:
        files=plainly(lambda w: plan.inputs.trees(w.corpus)),
    output:
        TREES,
    wildcard_constraints:
        corpus=one_of(plan.of_kind("treebank", "files", "synthetic")),
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10),
    params:
        entry=plainly(entry),
        storing=STORING,
        fingerprint=plainly(fingerprint),
    script:
        f"{SCRIPTS}/ingest.py"


rule synthetic_conllu:
    output:
        f"{RESULTS}/synthetic/{{corpus}}.conllu",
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
        entry=plainly(entry),
        storing=STORING,
    script:
        f"{SCRIPTS}/synthetic_conllu.py"


rule random_trees:
    input:
        lengths_from=made_from,
    output:
        TREES,
    wildcard_constraints:
        corpus=one_of(plan.of_kind("random")),
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(5),
    params:
        entry=plainly(entry),
        storing=STORING,
    script:
        f"{SCRIPTS}/random_trees.py"


rule context_free_trees:
    input:
        source=made_from,
    output:
        TREES,
    wildcard_constraints:
        corpus=one_of(plan.of_kind("context_free")),
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(5),
    params:
        entry=plainly(entry),
        storing=STORING,
    script:
        f"{SCRIPTS}/context_free_trees.py"
