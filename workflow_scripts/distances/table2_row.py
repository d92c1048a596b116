import job

from udshape.analysis.protocols import Protocol
from udshape.analysis.sampling import Pool
from udshape.formats.tables import write_csv
from udshape.paper.table2 import table2_row

inputs, outputs, params = job.start(snakemake)
trees = [Pool.of_trees(path) for path in inputs.trees]
vectors = [Pool.of_embeddings(path) for path in inputs.embeddings]
row = table2_row(
    trees, vectors, Protocol(**params.ted), Protocol(**params.embedding), snakemake.threads
)
write_csv(outputs[0], row)
