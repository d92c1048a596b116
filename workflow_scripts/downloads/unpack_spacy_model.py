import job

from udshape.sources.downloads import unpack_spacy_model

inputs, outputs, _ = job.start(snakemake)
unpack_spacy_model(inputs.wheel, outputs[0])
