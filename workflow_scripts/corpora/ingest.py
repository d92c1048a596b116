import job

from udshape.study.tree_corpora import ingest

inputs, outputs, params = job.start(snakemake)
ingest(
    inputs.files,
    outputs[0],
    splits=params.entry.get("splits"),
    encoding=params.entry.get("encoding", "utf-8"),
    join_roots=params.entry.get("join_roots", False),
    named=params.entry.get("paths", []),
    comments=params.entry.get("comments", []),
    **params.storing,
)
