import job

from udshape.study.tree_corpora import ingest

inputs, outputs, params = job.start(snakemake)
splits, encoding = params.entry.get("splits"), params.entry.get("encoding", "utf-8")
ingest(inputs.files, outputs[0], splits=splits, encoding=encoding, **params.storing)
