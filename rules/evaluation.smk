# Measurements of one trained model, which tables and figures then join.

ROWS = f"{RESULTS}/rows"


def members(groups):
    return each(TREES, dict.fromkeys(name for names in groups.values() for name in names))


rule accuracy:
    input:
        model=MODEL,
        trees=plainly(training_trees),
    output:
        f"{ROWS}/accuracy/{{run}}.csv",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(30),
    params:
        run=plainly(run_settings),
        protocol=plan.protocol("embedding"),
    script:
        f"{SCRIPTS}/accuracy.py"


rule class_distances:
    input:
        model=MODEL,
        trees=plainly(training_trees),
    output:
        f"{ROWS}/class_distances/{{run}}.csv",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(15),
    params:
        run=plainly(run_settings),
        protocol=plan.protocol("embedding"),
        sizes=[study.S],
    script:
        f"{SCRIPTS}/class_distances.py"


use rule class_distances as sample_sizes with:
    output:
        f"{ROWS}/sample_sizes/{{run}}.csv",
    params:
        run=plainly(run_settings),
        protocol=plan.protocol("embedding"),
        sizes=study.sweeps.S,


rule map_points:
    input:
        model=plainly(lambda w: MODEL.format(run=plan.runs.name(w.model))),
        trees=plainly(lambda w: members(targets.map_groups(w.subject))),
    output:
        f"{ROWS}/maps/{{model,[^./]+}}.{{subject,[^./]+}}.csv",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(30),
    params:
        run=lambda w: plan.runs[w.model].model_dump(),
        groups=lambda w: targets.map_groups(w.subject),
        n_trees=lambda w: targets.map_size(w.subject),
    script:
        f"{SCRIPTS}/map_points.py"


rule diameters:
    input:
        model=MODEL.format(run=COMMON),
        trees=plainly(lambda w: members(targets.diameter_groups)),
    output:
        f"{ROWS}/diameters.csv",
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(20),
    params:
        run=plan.runs[COMMON].model_dump(),
        groups=lambda w: targets.diameter_groups,
        protocol=plan.protocol("embedding"),
    script:
        f"{SCRIPTS}/diameters.py"
