# Measurements of one trained model, which tables and figures then join.

ROWS = f"{RESULTS}/rows"


def corpora_in(groups):
    return list(dict.fromkeys(name for names in groups.values() for name in names))


def trees_of_groups(groups):
    return for_corpora(TREES, corpora_in(groups))


rule accuracy:
    input:
        model=MODEL,
        trees=without_traceback(training_trees),
    output:
        f"{ROWS}/accuracy/{{run}}.csv",
    log:
        f"{LOGS}/accuracy/{{run}}.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(30),
    params:
        run=without_traceback(run_settings),
        protocol=plan.protocol("embedding"),
        code=code_of(f"{SCRIPTS}/evaluation/accuracy.py"),
    script:
        f"{SCRIPTS}/evaluation/accuracy.py"


rule class_distances:
    input:
        model=MODEL,
        trees=without_traceback(training_trees),
    output:
        f"{ROWS}/class_distances/{{run}}.csv",
    log:
        f"{LOGS}/class_distances/{{run}}.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15),
    params:
        run=without_traceback(run_settings),
        protocol=plan.protocol("embedding"),
        sizes=[study.S],
        code=code_of(f"{SCRIPTS}/evaluation/class_distances.py"),
    script:
        f"{SCRIPTS}/evaluation/class_distances.py"


use rule class_distances as sample_sizes with:
    output:
        f"{ROWS}/sample_sizes/{{run}}.csv",
    log:
        f"{LOGS}/sample_sizes/{{run}}.log",
    params:
        run=without_traceback(run_settings),
        protocol=plan.protocol("embedding"),
        sizes=study.sweeps.S,
        code=code_of(f"{SCRIPTS}/evaluation/class_distances.py"),


rule map_points:
    input:
        model=without_traceback(lambda w: MODEL.format(run=plan.runs.name(w.model))),
        trees=without_traceback(lambda w: trees_of_groups(targets.map_groups(w.subject))),
    output:
        f"{ROWS}/maps/{{model,[^./]+}}.{{subject,[^./]+}}.csv",
    log:
        f"{LOGS}/map_points/{{model}}.{{subject}}.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(30),
    params:
        run=lambda w: plan.runs.settings(w.model, corpora_in(targets.map_groups(w.subject))),
        groups=lambda w: targets.map_groups(w.subject),
        n_trees=lambda w: targets.map_size(w.subject),
        code=code_of(f"{SCRIPTS}/evaluation/map_points.py"),
    script:
        f"{SCRIPTS}/evaluation/map_points.py"


rule diameters:
    input:
        model=MODEL.format(run=COMMON),
        trees=without_traceback(lambda w: trees_of_groups(targets.diameter_groups)),
    output:
        f"{ROWS}/diameters.csv",
    log:
        f"{LOGS}/diameters.log",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(20),
    params:
        run=lambda w: plan.runs.settings(COMMON, corpora_in(targets.diameter_groups)),
        groups=lambda w: targets.diameter_groups,
        protocol=plan.protocol("embedding"),
        code=code_of(f"{SCRIPTS}/evaluation/diameters.py"),
    script:
        f"{SCRIPTS}/evaluation/diameters.py"
