import job

from udshape.sources.downloads import download_language_model

_, outputs, params = job.start(snakemake)
download_language_model(snakemake.wildcards.model, outputs[0], params.where)
