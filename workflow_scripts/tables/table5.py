import job

from udshape.formats.tables import read_csvs, write_csv
from udshape.paper.table5 import pair_correlations, table5

inputs, outputs, params = job.start(snakemake)
pairs = pair_correlations(inputs.trees, inputs.embeddings, params.seed)
write_csv(outputs[0], table5(read_csvs(inputs.rows), read_csvs(inputs.table2), pairs))
