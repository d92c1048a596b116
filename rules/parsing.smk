# Corpora from parsers and language models. Those behind an API are made where Snakemake runs.

from snakemake.settings.types import DeploymentMethod


@without_traceback
def parser_model(wildcards):
    # Under conda the job has an environment of its own, with the libraries in it.
    if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
        plan.check_libraries(wildcards.corpus)
    return plan.inputs.parser_model(wildcards.corpus)


def made_locally(kind):
    return one_of(name for name in plan.of_kind(kind) if name not in plan.behind_api)


def made_by_api(kind):
    return one_of(name for name in plan.of_kind(kind) if name in plan.behind_api)


def gold_or_questions(wildcards):
    """For each paid corpus, the file that its requests are made from."""
    sources = []
    for name in plan.paid:
        sources += plan.inputs.prompts(name) or for_corpora(TREES, study.made_from(name))
    return sources


REPARSED = plan.of_kind("reparsed")
GENERATED = plan.of_kind("generated")


rule parse_text:
    input:
        files=without_traceback(source_files),
        model=parser_model,
    output:
        TREES,
    log:
        f"{LOGS}/parse_text/{{corpus}}.log",
    wildcard_constraints:
        corpus=made_locally("text"),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(60),
    params:
        entry=without_traceback(entry_settings),
        storing=SEED_AND_MAX_WORDS,
        fingerprint=without_traceback(fingerprint),
    script:
        f"{SCRIPTS}/parsing/parse_text.py"


rule reparse:
    input:
        gold=made_from,
        model=parser_model,
    output:
        TREES,
    log:
        f"{LOGS}/reparse/{{corpus}}.log",
    wildcard_constraints:
        corpus=made_locally("reparsed"),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(20),
    params:
        entry=without_traceback(entry_settings),
        storing=SEED_AND_MAX_WORDS,
        fingerprint=without_traceback(fingerprint),
    script:
        f"{SCRIPTS}/parsing/reparse.py"


use rule reparse as reparse_by_api with:
    log:
        f"{LOGS}/reparse_by_api/{{corpus}}.log",
    wildcard_constraints:
        corpus=made_by_api("reparsed"),


rule generate:
    input:
        model=parser_model,
        prompts=without_traceback(lambda w: plan.inputs.prompts(w.corpus)),
        language_model=lambda w: plan.inputs.language_model(w.corpus),
    output:
        TREES,
    log:
        f"{LOGS}/generate/{{corpus}}.log",
    wildcard_constraints:
        corpus=made_locally("generated"),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        # One GPU for a local language model, and none for any other generator.
        **{key: lambda w: len(plan.inputs.language_model(w.corpus)) for key in GPU},
        mem_mb=memory(3000),
        runtime=minutes(120),
    params:
        entry=without_traceback(entry_settings),
        storing=SEED_AND_MAX_WORDS,
        fingerprint=without_traceback(fingerprint),
    script:
        f"{SCRIPTS}/parsing/generate.py"


use rule generate as generate_by_api with:
    log:
        f"{LOGS}/generate_by_api/{{corpus}}.log",
    wildcard_constraints:
        corpus=made_by_api("generated"),


localrules:
    reparse_by_api,
    generate_by_api,


rule parsers:
    input:
        gold=for_corpora(TREES, [study.entries[name].of for name in plan.on(REPARSED)]),
        parsed=for_corpora(TREES, plan.on(REPARSED)),
    output:
        table("parsers"),
    log:
        f"{LOGS}/parsers.log",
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
        f"{SCRIPTS}/parsing/parsers.py"


rule generation:
    input:
        trees=for_corpora(TREES, plan.on(GENERATED)),
    output:
        table("generation"),
    log:
        f"{LOGS}/generation.log",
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
        f"{SCRIPTS}/parsing/generation.py"


rule estimate:
    """Print the requests and tokens that the paid corpora need. It has no output, so it is never stale."""
    input:
        sources=without_traceback(gold_or_questions),
    log:
        f"{LOGS}/estimate.log",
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
        f"{SCRIPTS}/parsing/estimate.py"
