# Corpora from parsers and language models. Those behind an API are made where Snakemake runs.


def made_in_shards(*kinds):
    return one_of(name for name in plan.of_kind(*kinds) if study.n_shards(name))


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
RECORDED = [name for name in GENERATED if not (study.n_shards(name) or name in plan.behind_api)]
SHARD = f"{RESULTS}/shards/{{corpus}}/{{shard,[0-9]+}}.parquet"


def shards(wildcards):
    folder = f"{RESULTS}/shards/{wildcards.corpus}"
    return [f"{folder}/{shard}.parquet" for shard in range(study.n_shards(wildcards.corpus))]


rule parse_text:
    input:
        files=without_traceback(source_files),
        model=parser_model,
    output:
        TREES,
    log:
        f"{LOGS}/parse_text/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(plan.of_kind("text")),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        beside_training=beside_training,
        mem_mb=memory(2000),
        runtime=minutes(60),
    params:
        entry=without_traceback(entry_settings),
        storing=SEED_AND_MAX_WORDS,
        fingerprint=without_traceback(fingerprint),
        code=code_of(f"{SCRIPTS}/parsing/parse_text.py"),
    script:
        f"{SCRIPTS}/parsing/parse_text.py"


rule reparse:
    input:
        gold=made_from,
        model=parser_model,
    output:
        SHARD,
    log:
        f"{LOGS}/reparse/{{corpus}}.{{shard}}.log",
    wildcard_constraints:
        corpus=made_in_shards("reparsed"),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        beside_training=beside_training,
        mem_mb=memory(1500),
        runtime=minutes(20),
    params:
        entry=without_traceback(entry_settings),
        n_shards=lambda w: study.n_shards(w.corpus),
        fingerprint=without_traceback(fingerprint),
        code=code_of(f"{SCRIPTS}/parsing/reparse.py"),
    script:
        f"{SCRIPTS}/parsing/reparse.py"


rule generate:
    input:
        model=parser_model,
        prompts=without_traceback(lambda w: plan.inputs.prompts(w.corpus)),
        language_model=lambda w: plan.inputs.language_model(w.corpus),
    output:
        SHARD,
    log:
        f"{LOGS}/generate/{{corpus}}.{{shard}}.log",
    wildcard_constraints:
        corpus=made_in_shards("generated"),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        **GPU,
        beside_training=beside_training,
        mem_mb=memory(3500),
        runtime=minutes(60),
    params:
        entry=without_traceback(entry_settings),
        n_shards=lambda w: study.n_shards(w.corpus),
        seed=study.seed,
        fingerprint=without_traceback(fingerprint),
        code=code_of(f"{SCRIPTS}/parsing/generate.py"),
    script:
        f"{SCRIPTS}/parsing/generate.py"


rule join_shards:
    input:
        shards=shards,
        prompts=without_traceback(lambda w: plan.inputs.prompts(w.corpus)),
        model=parser_model,
    output:
        TREES,
    log:
        f"{LOGS}/join_shards/{{corpus}}.log",
    wildcard_constraints:
        corpus=made_in_shards("reparsed", "generated"),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(5),
    params:
        storing=SEED_AND_MAX_WORDS,
        code=code_of(f"{SCRIPTS}/parsing/join_shards.py"),
    script:
        f"{SCRIPTS}/parsing/join_shards.py"


rule reparse_by_api:
    input:
        gold=made_from,
        model=parser_model,
    output:
        TREES,
    log:
        f"{LOGS}/reparse_by_api/{{corpus}}.log",
    wildcard_constraints:
        corpus=made_by_api("reparsed"),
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
        code=code_of(f"{SCRIPTS}/parsing/reparse_by_api.py"),
    script:
        f"{SCRIPTS}/parsing/reparse_by_api.py"


rule parse_answers:
    input:
        model=parser_model,
        prompts=without_traceback(lambda w: plan.inputs.prompts(w.corpus)),
    output:
        TREES,
    log:
        f"{LOGS}/parse_answers/{{corpus}}.log",
    wildcard_constraints:
        corpus=one_of(RECORDED),
    conda:
        PARSING_ENV
    threads: 1
    resources:
        beside_training=beside_training,
        mem_mb=memory(2000),
        runtime=minutes(120),
    params:
        entry=without_traceback(entry_settings),
        storing=SEED_AND_MAX_WORDS,
        fingerprint=without_traceback(fingerprint),
        code=code_of(f"{SCRIPTS}/parsing/parse_answers.py"),
    script:
        f"{SCRIPTS}/parsing/parse_answers.py"


use rule parse_answers as generate_by_api with:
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
        code=code_of(f"{SCRIPTS}/parsing/parsers.py"),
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
        code=code_of(f"{SCRIPTS}/parsing/generation.py"),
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
        code=code_of(f"{SCRIPTS}/parsing/estimate.py"),
    script:
        f"{SCRIPTS}/parsing/estimate.py"
