import job

from udshape.study.entries import ContextFree
from udshape.study.tree_corpora import make_context_free

inputs, outputs, params = job.start(snakemake)
make_context_free(ContextFree(**params.entry), inputs.source[0], outputs[0], **params.storing)
