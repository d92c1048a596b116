# Corpora from parsers and language models. Those behind an API are made where Snakemake runs.


@plainly
def parser_model(wildcards):
    if "conda" not in str(workflow.deployment_settings.deployment_method).lower():
        plan.check_libraries(wildcards.corpus)
    return plan.inputs.parser_model(wildcards.corpus)


def local(kind):
    return one_of(name for name in plan.of_kind(kind) if name not in plan.behind_api)


def remote(kind):
    return one_of(name for name in plan.of_kind(kind) if name in plan.behind_api)


REPARSED = plan.of_kind("reparsed")
GENERATED = plan.of_kind("generated")


rule parse_text:
    input:
        files=plainly(lambda w: plan.inputs.trees(w.corpus)),
        model=parser_model,
    output:
        TREES,
    wildcard_constraints:
        corpus=local("text"),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(60),
    params:
        entry=plainly(entry),
        storing=STORING,
        fingerprint=plainly(fingerprint),
    script:
        f"{SCRIPTS}/parse_text.py"


rule reparse:
    input:
        gold=made_from,
        model=parser_model,
    output:
        TREES,
    wildcard_constraints:
        corpus=local("reparsed"),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(20),
    params:
        entry=plainly(entry),
        storing=STORING,
        fingerprint=plainly(fingerprint),
    script:
        f"{SCRIPTS}/reparse.py"


use rule reparse as reparse_by_api with:
    wildcard_constraints:
        corpus=remote("reparsed"),


rule generate:
    input:
        model=parser_model,
        prompts=plainly(lambda w: plan.inputs.prompts(w.corpus)),
        language_model=lambda w: plan.inputs.language_model(w.corpus),
    output:
        TREES,
    wildcard_constraints:
        corpus=local("generated"),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        **{key: lambda w: len(plan.inputs.language_model(w.corpus)) for key in GPU},
        mem_mb=memory(3000),
        runtime=minutes(120),
    params:
        entry=plainly(entry),
        storing=STORING,
        fingerprint=plainly(fingerprint),
    script:
        f"{SCRIPTS}/generate.py"


use rule generate as generate_by_api with:
    wildcard_constraints:
        corpus=remote("generated"),


localrules:
    reparse_by_api,
    generate_by_api,


rule parsers:
    input:
        gold=each(TREES, [study.entries[name].of for name in plan.on(REPARSED)]),
        parsed=each(TREES, plan.on(REPARSED)),
    output:
        table("parsers"),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        rows=plan.rows(REPARSED),
        caption=tuple(CAPTIONS["parsers"]),
    script:
        f"{SCRIPTS}/parsers.py"


rule generation:
    input:
        trees=each(TREES, plan.on(GENERATED)),
    output:
        table("generation"),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    params:
        rows=plan.rows(GENERATED),
        caption=tuple(CAPTIONS["generation"]),
    script:
        f"{SCRIPTS}/generation.py"


rule estimate:
    """Print the requests and tokens that the paid corpora need. It has no output, so it is never stale."""
    input:
        sources=plainly(
            lambda w: [
                (plan.inputs.prompts(name) or each(TREES, study.made_from(name)))[0]
                for name in plan.paid
            ]
        ),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(5),
    params:
        corpora=plan.paid,
    script:
        f"{SCRIPTS}/estimate.py"
