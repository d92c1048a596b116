import job

from udshape.study.entries import Synthetic
from udshape.study.tree_corpora import make_synthetic

_, outputs, params = job.start(snakemake)
make_synthetic(Synthetic(**params.entry), outputs[0], **params.storing)
