import job

from udshape.study.learning import embed_corpus
from udshape.study.runs import Run

inputs, outputs, params = job.start(snakemake)
embed_corpus(Run(**params.run), inputs.model, inputs.trees, outputs[0])
