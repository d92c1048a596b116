"""Everything that needs the network. These rules run where Snakemake itself does."""


rule download:
    output:
        f"{CACHE}/downloads/{{file}}",
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(60),
    params:
        source=plainly(lambda w: plan.inputs.download(w.file).model_dump()),
    script:
        f"{SCRIPTS}/download.py"


rule unpack_treebank:
    input:
        archive=lambda w: plan.inputs.archive(w.release, f"UD_{w.treebank}"),
    output:
        directory(f"{CACHE}/ud/{{release,[^/]+}}/UD_{{treebank,[^/]+}}"),
    localrule: True
    conda:
        CORE_ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(10),
    script:
        f"{SCRIPTS}/unpack_treebank.py"
