import job

from udshape.analysis.protocols import Protocol
from udshape.formats.tables import write_csv
from udshape.study.pairwise import pairwise_row
from udshape.study.pools import held_out_pool, tree_pool

inputs, outputs, params = job.start(snakemake)
pool = held_out_pool(tree_pool(inputs.trees), inputs.embeddings)
earlier = map(held_out_pool, map(tree_pool, inputs.earlier_trees), inputs.earlier_embeddings)
write_csv(outputs[0], pairwise_row(pool, earlier, Protocol(**params.protocol), snakemake.threads))
