import job

from udshape.analysis.protocols import Protocol
from udshape.formats.tables import write_csv
from udshape.paper.table2 import table2_row
from udshape.study.pools import held_out_pool, tree_pool

inputs, outputs, params = job.start(snakemake)
trees = list(map(tree_pool, inputs.trees))
vectors = list(map(held_out_pool, trees, inputs.embeddings))
row = table2_row(
    trees, vectors, Protocol(**params.ted), Protocol(**params.embedding), snakemake.threads
)
write_csv(outputs[0], row)
