import job

from udshape.study.config import Config
from udshape.study.learning import embed_corpus
from udshape.study.runs import Run

inputs, outputs, params = job.start(snakemake)
device = Config.checked(snakemake.config).device
embed_corpus(Run(**params.run), inputs.model, inputs.trees, outputs[0], device)
