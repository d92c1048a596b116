import job

from udshape.study.entries import Random
from udshape.study.tree_corpora import make_random

inputs, outputs, params = job.start(snakemake)
make_random(Random(**params.entry), inputs.lengths_from, outputs[0], **params.storing)
